"""Converts between RGB pixels, compressed images and the raw encodings of `sensor_msgs/Image`.

Data that cannot be decoded, or that exceeds `MAX_PIXELS`, raises `InputError`.
"""

import io
import math
import warnings
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pi_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from gaze_core.errors import InputError, one_line
from gaze_core.files.text import require_file
from gaze_core.records import Frame, Pixels

pi_heif.register_heif_opener()

MAX_PIXELS = 80_000_000
_BACKDROP = (160, 160, 160, 255)
"""What is behind a transparent image. Both black and white show on it."""
JPEG_QUALITY = 90
_END_MARKERS = (b"\xff\xd9", b"IEND\xaeB`\x82")
_DECODE_ERRORS = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)

# ROS names a Bayer pattern by its first row; OpenCV's two-letter codes by its second.
_BAYER = {
    "rggb": cv2.COLOR_BayerBG2RGB,
    "bggr": cv2.COLOR_BayerRG2RGB,
    "gbrg": cv2.COLOR_BayerGR2RGB,
    "grbg": cv2.COLOR_BayerGB2RGB,
}
# For each encoding: the number of channels, the bytes per channel, and OpenCV's conversion to RGB.
_RAW_LAYOUTS: dict[str, tuple[int, int, int | None]] = {
    **{
        f"{name}{8 * depth}": (channels, depth, conversion)
        for depth in (1, 2)
        for name, channels, conversion in [
            ("rgb", 3, None),
            ("bgr", 3, cv2.COLOR_BGR2RGB),
            ("rgba", 4, cv2.COLOR_RGBA2RGB),
            ("bgra", 4, cv2.COLOR_BGRA2RGB),
            ("mono", 1, cv2.COLOR_GRAY2RGB),
            *[(f"bayer_{pattern}", 1, code) for pattern, code in _BAYER.items()],
        ]
    },
    "8uc1": (1, 1, cv2.COLOR_GRAY2RGB),
    "8uc3": (3, 1, cv2.COLOR_BGR2RGB),
    "8uc4": (4, 1, cv2.COLOR_BGRA2RGB),
    "yuv422": (2, 1, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, 1, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, 1, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, 1, cv2.COLOR_YUV2RGB_YUY2),
    "nv12": (1, 1, cv2.COLOR_YUV2RGB_NV12),
    "nv21": (1, 1, cv2.COLOR_YUV2RGB_NV21),
}


def raw_pixels(
    data: bytes, encoding: str, width_px: int, height_px: int, step: int, big_endian: bool = False
) -> Pixels:
    """Convert a raw image, whose rows start `step` bytes apart, to RGB (height, width, 3)."""
    encoding = encoding.lower()
    if encoding not in _RAW_LAYOUTS:
        raise InputError(f"Image encoding '{encoding}' is not one of {', '.join(_RAW_LAYOUTS)}.")
    channels, depth, conversion = _RAW_LAYOUTS[encoding]
    rows = height_px * 3 // 2 if encoding.startswith("nv") else height_px
    row_bytes = width_px * channels * depth
    size_error = InputError(
        f"A {width_px}×{height_px} {encoding} image does not fit {len(data)} bytes "
        f"in rows of {step}."
    )
    if not (rows > 0 and 0 < row_bytes <= step and rows * step <= len(data)):
        raise size_error
    padded = np.frombuffer(data, np.uint8, rows * step).reshape(rows, step)
    pixels = np.ascontiguousarray(padded[:, :row_bytes])
    if depth > 1:
        pixels = to_8_bits(pixels.view(">u2" if big_endian else "<u2"))
    pixels = pixels.reshape(rows, width_px, channels)
    try:
        return pixels if conversion is None else np.asarray(cv2.cvtColor(pixels, conversion))
    except cv2.error:
        raise size_error from None


def frame_from_rgb(stamp_ns: int, pixels: Pixels) -> Frame:
    """Encode RGB pixels (height, width, 3) as a JPEG frame."""
    return frame_from_bgr(stamp_ns, cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))


def frame_from_bgr(stamp_ns: int, bgr: cv2.typing.MatLike) -> Frame:
    """Encode OpenCV's BGR pixels (height, width, 3) as a JPEG frame."""
    _, data = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    return Frame(stamp_ns, data.tobytes(), bgr.shape[1], bgr.shape[0])


def thumbnail_frame(frame: Frame, side_px: int, quality: int) -> Frame:
    """Re-encode a frame as a JPEG whose longer side is at most `side_px`."""
    scale = min(1, side_px / max(frame.width_px, frame.height_px))
    size_px = max(1, round(scale * frame.width_px)), max(1, round(scale * frame.height_px))
    small = Image.fromarray(decode_small(frame.data, *size_px))
    small.save(data := io.BytesIO(), "JPEG", quality=quality)
    return Frame(frame.stamp_ns, data.getvalue(), *size_px)


def frame_from_compressed(stamp_ns: int, data: bytes) -> Frame:
    """Wrap a JPEG or PNG as a frame. It is decoded only if its end is missing."""
    image = _open(data)
    if not data.rstrip(b"\0").endswith(_END_MARKERS):
        _decoded(image)
    return Frame(stamp_ns, data, *image.size)


def is_photograph(path: Path) -> bool:
    """Whether a file holds one still image, whatever its name says."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            is_animation = image.format == "GIF" and getattr(image, "is_animated", False)
            return not (is_animation or image.format == "MPEG")
    except _DECODE_ERRORS as error:
        return isinstance(error, Image.DecompressionBombError)


def compressed_format(data: bytes) -> str:
    """The `format` field of a `sensor_msgs/CompressedImage` that holds `data`."""
    return "png" if data.startswith(b"\x89PNG") else "jpeg"


def read_photograph(path: Path) -> Frame:
    """Read an image as a frame at time 0, applying its EXIF rotation, or raise `InputError`."""
    require_file(path)
    try:
        data = path.read_bytes()
        image = _open(data)
        image.load()
        if (
            image.format in ("JPEG", "PNG")
            and not (image.mode.startswith("I") or image.has_transparency_data)
            and image.getexif().get(ExifTags.Base.Orientation, 1) == 1
        ):
            return Frame(0, data, *image.size)
        return frame_from_rgb(0, _to_rgb(ImageOps.exif_transpose(image)))
    except (InputError, *_DECODE_ERRORS) as error:
        raise InputError(f"{path}: cannot be read as an image: {one_line(error)}") from None


def decode_with_opacity(data: bytes, side_px: int) -> tuple[Pixels, Pixels]:
    """Decode to RGB and to alpha, upright and squeezed into a square.

    The colours under transparent pixels are kept, as a taught picture has its surroundings there.
    """
    image = _open(data)
    try:
        image.draft("RGB", (2 * side_px,) * 2)
        image = ImageOps.exif_transpose(image)
        alpha = image.convert("RGBA").getchannel("A").resize((side_px, side_px))
    except _DECODE_ERRORS as error:
        raise InputError(f"The image is broken: {one_line(error)}") from None
    return resize(_to_rgb(image, keeps_hidden=True), side_px, side_px), np.asarray(alpha)


def decode(data: bytes) -> Pixels:
    """Decode a compressed image to RGB (height, width, 3)."""
    return _decoded(_open(data))


def decode_small(data: bytes, width_px: int, height_px: int) -> Pixels:
    """Decode to a small size, which for a JPEG is several times faster than decoding it whole."""
    image = _open(data)
    image.draft("RGB", (width_px, height_px))
    small = cv2.resize(_decoded(image), (width_px, height_px), interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.uint8)


def to_png(pixels: Pixels) -> bytes:
    """Encode RGB pixels (height, width, 3), or grey ones (height, width), without loss."""
    native = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    return cv2.imencode(".png", native)[1].tobytes()


def resize(pixels: Pixels, width_px: int, height_px: int) -> Pixels:
    """Resize with antialiased bicubic interpolation."""
    image = Image.fromarray(pixels).resize((width_px, height_px), Image.Resampling.BICUBIC)
    return np.asarray(image)


def to_8_bits(deep: NDArray[Any]) -> Pixels:
    """Cameras put 10, 12 or 14 bits in a 16-bit image, so only the bits in use count."""
    brightest = float(np.nan_to_num(deep).max())
    bits = max(8, 2 * math.ceil(math.log2(max(brightest, 1) + 1) / 2))
    white = 1 if deep.dtype.kind == "f" and brightest <= 1 else 2**bits - 1
    return np.asarray(cv2.convertScaleAbs(deep.astype(np.float32), alpha=255 / white), np.uint8)


def _open(data: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data))
        if image.width * image.height <= MAX_PIXELS:
            return image
    except Image.DecompressionBombError:
        pass
    except _DECODE_ERRORS:
        raise InputError("The data is not JPEG, PNG or another known image format.") from None
    raise InputError(f"The image is over the limit of {MAX_PIXELS // 10**6} megapixels.")


def _decoded(image: Image.Image) -> Pixels:
    try:
        return _to_rgb(image)
    except _DECODE_ERRORS as error:
        raise InputError(f"The image is broken: {one_line(error).partition(' (')[0]}") from None


def _to_rgb(image: Image.Image, keeps_hidden: bool = False) -> Pixels:
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep grey instead of scaling it.
        image = Image.fromarray(to_8_bits(np.asarray(image)))
    elif image.has_transparency_data and not keeps_hidden:
        backdrop = Image.new("RGBA", image.size, _BACKDROP)
        image = Image.alpha_composite(backdrop, image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))
