"""The gaze validation target: a fixation dot between four ArUco markers that locate it."""

from functools import cache
from typing import Any

import cv2
import numpy as np

from gaze_core.camera import Camera
from gaze_core.records import Pixels

_WIDTH_PX, _HEIGHT_PX = 1200, 840
_MARKER_PX, _MARGIN_PX = 270, 50
_CENTRE_PX = _WIDTH_PX // 2, _HEIGHT_PX // 2
_MARKER_ORIGINS_PX = [
    (x, y)
    for y in (_MARGIN_PX, _HEIGHT_PX - _MARGIN_PX - _MARKER_PX)
    for x in (_MARGIN_PX, _WIDTH_PX - _MARGIN_PX - _MARKER_PX)
]
"""The top left corner of each marker, indexed by its ArUco id."""
_MIN_MARKERS = 2


def target_picture() -> Pixels:
    """Draw the target as a 1200 × 840 RGB image, to be shown on a screen or printed."""
    grey = np.full((_HEIGHT_PX, _WIDTH_PX), 255, np.uint8)
    for marker_id, (x, y) in enumerate(_MARKER_ORIGINS_PX):
        marker = cv2.aruco.generateImageMarker(_detector().getDictionary(), marker_id, _MARKER_PX)
        grey[y : y + _MARKER_PX, x : x + _MARKER_PX] = marker
    picture = np.dstack([grey] * 3)
    for radius_px, colour in [(46, (23, 92, 211)), (26, (255, 255, 255)), (8, (0, 0, 0))]:
        cv2.circle(picture, _CENTRE_PX, radius_px, colour, cv2.FILLED, cv2.LINE_AA)
    return picture


def find_target(pixels: Pixels, camera: Camera) -> tuple[float, float] | None:
    """Return the dot's position in a scene image, as fractions from the top left.

    Return None if fewer than two markers are visible, if the dot is outside the image, or if a
    second target is in view, such as a picture of the first on the experimenter's screen.
    """
    corners, ids, _ = _detector().detectMarkers(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
    if ids is None:
        return None
    markers = [
        (marker_id, marker_corners[0])
        for marker_id, marker_corners in zip(ids.ravel().tolist(), corners, strict=True)
        if marker_id < len(_MARKER_ORIGINS_PX)
    ]
    has_duplicates = len(dict(markers)) < len(markers)
    if len(markers) < _MIN_MARKERS or has_duplicates:
        return None
    square_px = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * _MARKER_PX
    on_target_px = np.vstack([square_px + _MARKER_ORIGINS_PX[i] for i, _ in markers]).astype(float)
    in_image = np.vstack([corners_px + 0.5 for _, corners_px in markers]) / pixels.shape[1::-1]
    # A homography holds only without lens distortion, so it is fitted to rays, not to pixels.
    rays = camera.rays(in_image)
    homography, _ = cv2.findHomography(on_target_px, rays[:, :2] / rays[:, 2:])
    if homography is None:
        return None
    ray = homography @ (*_CENTRE_PX, 1)
    ((x, y),) = camera.project((ray / np.linalg.norm(ray) * np.sign(ray[2]))[None])
    return (float(x), float(y)) if 0 <= x <= 1 and 0 <= y <= 1 else None


@cache
def _detector() -> Any:
    parameters = cv2.aruco.DetectorParameters()
    parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    return cv2.aruco.ArucoDetector(dictionary, parameters)
