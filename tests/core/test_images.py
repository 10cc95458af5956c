"""Raw ROS encodings, and image files."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image

from gaze_core import images
from gaze_core.errors import InputError
from gaze_core.frame_motion import sharpness
from making import quadrants

RGB = quadrants(32, 24)


def bayer(pattern):
    mosaic = np.zeros((24, 32), np.uint8)
    for index, colour in enumerate(pattern):
        rows, columns = slice(index // 2, None, 2), slice(index % 2, None, 2)
        mosaic[rows, columns] = RGB[rows, columns, "rgb".index(colour)]
    return mosaic


def semi_planar(order):
    planes = cv2.cvtColor(RGB, cv2.COLOR_RGB2YUV_I420)
    chroma = planes[24:].reshape(2, -1)[order].T.reshape(12, 32)
    return np.vstack([planes[:24], chroma])


RAW = {
    "rgb8": RGB,
    "bgr8": RGB[..., ::-1],
    "8UC3": RGB[..., ::-1],
    "rgba8": cv2.cvtColor(RGB, cv2.COLOR_RGB2RGBA),
    "bgra8": cv2.cvtColor(RGB, cv2.COLOR_RGB2BGRA),
    "rgb16": RGB.astype("<u2") << 8,
    "bgr16": (RGB[..., ::-1].astype("<u2") << 8).astype(">u2"),
    "yuv422": cv2.cvtColor(RGB, cv2.COLOR_RGB2YUV_UYVY),
    "yuv422_yuy2": cv2.cvtColor(RGB, cv2.COLOR_RGB2YUV_YUY2),
    "nv12": semi_planar([0, 1]),
    "nv21": semi_planar([1, 0]),
    **{f"bayer_{pattern}8": bayer(pattern) for pattern in ("rggb", "bggr", "gbrg", "grbg")},
}


@pytest.mark.parametrize("padding", [0, 13])
@pytest.mark.parametrize("encoding", RAW)
def test_every_encoding_gives_the_same_colours(encoding, padding):
    rows = [row.tobytes() + b"\x77" * padding for row in RAW[encoding]]
    big_endian = RAW[encoding].dtype.byteorder == ">"
    pixels = images.raw_pixels(b"".join(rows), encoding, 32, 24, len(rows[0]), big_endian)
    assert pixels.shape == RGB.shape
    assert np.abs(pixels[6::12, 8::16].astype(int) - RGB[6::12, 8::16]).max() <= 3


def test_sixteen_bit_grey_keeps_its_brightness():
    grey = np.full((4, 4), 0x8001, "<u2")
    assert (images.raw_pixels(grey.tobytes(), "mono16", 4, 4, 8) == 128).all()
    assert (images.decode(cv2.imencode(".png", grey)[1].tobytes()) == 128).all()


@pytest.mark.parametrize(("encoding", "message"), [("32FC1", "32fc1"), ("rgb8", "does not fit")])
def test_an_unknown_encoding_or_a_wrong_size_is_reported(encoding, message):
    with pytest.raises(InputError, match=message):
        images.raw_pixels(b"123", encoding, 32, 24, 96)


def test_a_phone_photograph_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(quadrants()).save(tmp_path / "turned.jpg", exif=exif)
    frame = images.read_photograph(tmp_path / "turned.jpg")
    assert (frame.width_px, frame.height_px) == (240, 320)
    assert images.decode(frame.data)[20, 20] == pytest.approx([0, 0, 255], abs=8)


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    Image.new("1", (10_000, 9_000)).save(tmp_path / "huge.png")
    with pytest.raises(InputError, match="80 megapixels"):
        images.read_photograph(tmp_path / "huge.png")


@pytest.mark.parametrize("ink", [0, 255])
@pytest.mark.parametrize(("mode", "suffix"), [("RGBA", "png"), ("LA", "png"), ("RGBA", "tiff")])
def test_black_or_white_print_shows_on_a_transparent_image(tmp_path, ink, mode, suffix):
    pixels = np.full((32, 32, 4), ink, np.uint8)
    pixels[:, :16, 3], pixels[:, 16:, 3] = 255, 0
    Image.fromarray(pixels).convert(mode).save(path := tmp_path / f"sign.{suffix}")
    shown = images.decode(images.read_photograph(path).data).astype(int)
    assert shown[8, 4, 0] == pytest.approx(ink, abs=3)
    assert abs(shown[8, 28, 0] - ink) > 90


@pytest.mark.parametrize("bits", [10, 12, 16])
def test_a_cameras_few_bits_in_a_16_bit_image_fill_the_range(bits):
    deep = (np.array([[0, 0.4, 1]]) * (2**bits - 1)).astype(np.uint16)
    Image.fromarray(deep).save(png := io.BytesIO(), "PNG")
    raw = images.raw_pixels(deep.astype(">u2").tobytes(), "mono16", 3, 1, 6, big_endian=True)
    for pixels in (images.decode(png.getvalue()), raw):
        assert pixels[0, :, 0].tolist() == [0, 102, 255]


@pytest.mark.parametrize("bits", [10, 12, 16])
def test_a_deep_frame_has_the_thumbnail_and_the_sharpness_of_its_8_bit_twin(bits):
    grey = np.kron(np.array([[0, 100], [170, 255]]), np.ones((48, 64))).astype(np.uint8)
    plain, deep = (
        images.frame_from_compressed(0, images.to_png(pixels))
        for pixels in (grey, (grey / 255 * (2**bits - 1)).round().astype(np.uint16))
    )
    thumbnail = images.decode(images.thumbnail_frame(deep, 32, 95).data)
    assert thumbnail.shape == (24, 32, 3)
    assert thumbnail[6::12, 8::16, 0].ravel().tolist() == pytest.approx([0, 100, 170, 255], abs=3)
    assert sharpness(deep) == pytest.approx(sharpness(plain))


def test_a_phones_heic_photograph_is_read(data):
    if not (path := data.parent / "cases" / "heic" / "p.heic").exists():
        pytest.skip("the public cases are absent")
    red, green, blue = images.decode(images.read_photograph(path).data)[60, 80].tolist()
    assert red > 150 > 80 > max(green, blue)
