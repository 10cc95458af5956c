"""What a headset would record of a flat scene: blurred frames, and gaze with a tracker's faults."""

from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from gaze_core.camera import Camera
from gaze_core.clock import to_ns
from gaze_core.images import frame_from_rgb
from gaze_core.records import AudioChunk, Frame, GazeSample, Pixels, Utterance
from gaze_core.scoring.ground_truth import apply_homography
from gaze_sim.wearer.settings import WearerSettings

GAZE_HZ, FRAME_HZ = 200, 10
_STEP = GAZE_HZ // FRAME_HZ
_WALL = (128, 128, 128)
_BLINK_S = 0.27


class SimulatedRecording:
    """The scene fills the frame when the head is straight. Beyond its edges is a grey wall."""

    start_ns = 0

    def __init__(
        self,
        scene: Pixels,
        camera: Camera,
        rays: NDArray[np.float64],
        poses: Rotation,
        question: Utterance,
        settings: WearerSettings,
        chance: np.random.Generator,
    ) -> None:
        self.camera, self.poses = camera, poses
        self._scene, self._question, self._exposure_s = scene, question, settings.exposure_s
        self._gaze = _tracked(
            camera.project(_misread(poses.inv().apply(rays), settings, chance)), settings, chance
        )
        matrices = camera.matrix @ poses.inv().as_matrix() @ np.linalg.inv(camera.matrix)
        self.stamps_ns = np.array([sample.stamp_ns for sample in self._gaze[:-1:_STEP]], np.int64)
        self.scene_to_frame, self._a_sample_later = matrices[:-1:_STEP], matrices[1::_STEP]

    def frames(self) -> Iterator[Frame]:
        return iter(self._frames)

    def gaze(self) -> Iterator[GazeSample]:
        return iter(self._gaze)

    def audio(self) -> Iterator[AudioChunk]:
        return iter(())

    def utterances(self) -> Iterator[Utterance]:
        return iter([self._question])

    @cached_property
    def _frames(self) -> list[Frame]:
        if np.allclose(self.scene_to_frame, np.eye(3)):
            still = frame_from_rgb(0, self._scene)
            size = still.width_px, still.height_px
            return [Frame(stamp_ns, still.data, *size) for stamp_ns in self.stamps_ns.tolist()]
        moments = zip(
            self.stamps_ns.tolist(), self.scene_to_frame, self._a_sample_later, strict=True
        )
        return [frame_from_rgb(t, self._seen(now, later)) for t, now, later in moments]

    def _seen(self, now: NDArray[np.float64], later: NDArray[np.float64]) -> Pixels:
        size = self.camera.width_px, self.camera.height_px
        pixels = cv2.warpPerspective(self._scene, now, size, borderValue=_WALL)
        centre = np.array([size]) / 2
        smear_px = (apply_homography(centre, later) - apply_homography(centre, now))[0]
        smear_px *= self._exposure_s * GAZE_HZ
        if np.hypot(*smear_px) >= 1:
            pixels = cv2.filter2D(pixels, -1, _streak(smear_px))
        return np.asarray(pixels, np.uint8)


def _streak(smear_px: NDArray[np.float64]) -> NDArray[np.float64]:
    reach = int(np.abs(smear_px).max() / 2) + 1
    xs, ys = np.linspace(-smear_px / 2, smear_px / 2, 16 * reach).T
    edges = np.arange(-reach - 0.5, reach + 1)
    counts = np.histogram2d(ys, xs, (edges, edges))[0]
    return np.asarray(counts / counts.sum())


def _misread(
    rays: NDArray[np.float64], settings: WearerSettings, chance: np.random.Generator
) -> NDArray[np.float64]:
    offset_deg = chance.normal(size=2) * settings.offset_deg / np.sqrt(np.pi / 2)
    error_deg = offset_deg + chance.normal(size=(len(rays), 2)) * settings.jitter_deg
    return np.asarray(Rotation.from_euler("yx", error_deg * settings.noise, True).apply(rays))


def _tracked(
    places: NDArray[np.float64], settings: WearerSettings, chance: np.random.Generator
) -> list[GazeSample]:
    blinks = chance.random(len(places)) < settings.blinks_hz * settings.noise / GAZE_HZ
    shut = np.convolve(blinks, np.ones(round(_BLINK_S * GAZE_HZ)))[: len(places)] > 0
    return [
        GazeSample(to_ns(i / GAZE_HZ), x, y, not lost)
        for i, ((x, y), lost) in enumerate(zip(places.tolist(), shut.tolist(), strict=True))
    ]
