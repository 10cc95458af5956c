"""Homographies: 3 × 3 matrices that map one image of a plane, or of a distant scene, to another."""

import cv2
import numpy as np
from numpy.typing import NDArray

Homography = NDArray[np.float64]
Points = NDArray[np.float64]
"""Of shape (n, 2), as x and y."""


def apply_homography(points: Points, homography: Homography) -> Points:
    return np.asarray(cv2.perspectiveTransform(points[None], homography)[0], np.float64)


def fit_homography(source: Points, target: Points) -> Homography:
    """The homography that takes four points to four others."""
    fitted = cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))
    return np.asarray(fitted, np.float64)
