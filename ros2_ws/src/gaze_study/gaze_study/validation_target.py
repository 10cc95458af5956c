"""The target of the gaze check: a dot to look at, between markers that the scene camera finds."""

from functools import cache
from typing import Any

import cv2
import numpy as np

from gaze_core.camera import Camera
from gaze_core.records import Pixels

_WIDTH_PX, _HEIGHT_PX, _MARKER_PX, _MARGIN_PX = 1200, 840, 270, 50
_MIDDLE = _WIDTH_PX // 2, _HEIGHT_PX // 2
_CORNERS = [
    (x, y)
    for y in (_MARGIN_PX, _HEIGHT_PX - _MARGIN_PX - _MARKER_PX)
    for x in (_MARGIN_PX, _WIDTH_PX - _MARGIN_PX - _MARKER_PX)
]
_LEAST_MARKERS = 2


def target_picture() -> Pixels:
    grey = np.full((_HEIGHT_PX, _WIDTH_PX), 255, np.uint8)
    for number, (x, y) in enumerate(_CORNERS):
        marker = cv2.aruco.generateImageMarker(_detector().getDictionary(), number, _MARKER_PX)
        grey[y : y + _MARKER_PX, x : x + _MARKER_PX] = marker
    picture = np.dstack([grey] * 3)
    for radius_px, colour in [(46, (23, 92, 211)), (26, (255, 255, 255)), (8, (0, 0, 0))]:
        cv2.circle(picture, _MIDDLE, radius_px, colour, cv2.FILLED, cv2.LINE_AA)
    return picture


def find_target(pixels: Pixels, camera: Camera) -> tuple[float, float] | None:
    """Where its dot is, as fractions of the image. The markers are flat only once undistorted."""
    outlines, numbers, _ = _detector().detectMarkers(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
    seen = [] if numbers is None else zip(numbers.ravel().tolist(), outlines, strict=True)
    found = [(number, outline) for number, outline in seen if number < len(_CORNERS)]
    # A marker seen twice is a second target, such as a picture of it on the experimenter's screen.
    if not _LEAST_MARKERS <= len(found) == len(dict(found)):
        return None
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * _MARKER_PX
    drawn = np.vstack([square + _CORNERS[number] for number, _ in found]).astype(float)
    places = np.vstack([outline[0] + 0.5 for _, outline in found]) / pixels.shape[1::-1]
    rays = camera.rays(places)
    homography, _ = cv2.findHomography(drawn, rays[:, :2] / rays[:, 2:])
    if homography is None:
        return None
    ray = homography @ (*_MIDDLE, 1)
    ((x, y),) = camera.project((ray / np.linalg.norm(ray) * np.sign(ray[2]))[None])
    return (float(x), float(y)) if 0 <= x <= 1 and 0 <= y <= 1 else None


@cache
def _detector() -> Any:
    options = cv2.aruco.DetectorParameters()
    options.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    return cv2.aruco.ArucoDetector(markers, options)
