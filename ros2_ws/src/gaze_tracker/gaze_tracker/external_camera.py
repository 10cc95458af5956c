"""Fits another driver's camera calibration to the images that it really sends."""

from dataclasses import replace

from gaze_core.camera import Camera


def fit_to_image(camera: Camera, width_px: int, height_px: int) -> tuple[Camera, str]:
    """Return the camera at the images' size, and a warning if it gave another."""
    if not (camera.width_px and camera.height_px):
        return replace(camera, width_px=width_px, height_px=height_px), ""
    if (camera.width_px, camera.height_px) == (width_px, height_px):
        return camera, ""
    return camera.resized(width_px, height_px), (
        f"camera_info is for {camera.width_px}×{camera.height_px} px, but the images are "
        f"{width_px}×{height_px}. The lens is scaled to them, and gaze is in their pixels."
    )
