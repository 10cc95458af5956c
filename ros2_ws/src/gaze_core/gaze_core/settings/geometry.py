"""Settings for the camera model and for gaze heatmaps, which several packages use."""

from dataclasses import dataclass

from gaze_core.settings.definitions import Settings, setting


@dataclass(frozen=True)
class CameraSettings(Settings):
    """Camera"""

    fov_deg: float = setting(
        70.0,
        "Field of view along the longer side, assumed if the camera is uncalibrated.",
        within=(5, 170),
    )


@dataclass(frozen=True)
class DepthSettings(Settings):
    """Depth"""

    depth_topic: str = setting(
        "",
        "A topic of depth images that are registered to the scene camera, live or in the bag "
        "that is replayed. With it, each object gets a 3D point.",
    )


@dataclass(frozen=True)
class RegionSettings(Settings):
    """Heatmaps and regions"""

    rho: float = setting(0.3, "Share of the gaze that the region holds (ρ).", within=(0.01, 1))
    sigma_deg: float = setting(
        3.0, "Width of the Gaussian at each gaze point (σ).", within=(0.1, 45)
    )
    min_region_deg: float = setting(20.0, "Minimum side of a region.", within=(0, 170))
    sigma_fraction: float = setting(
        0.0, "If above 0, σ as a share of each side, in place of sigma_deg.", within=(0, 1)
    )
    min_region_fraction: float = setting(
        0.0,
        "If above 0, a region's minimum side as a share of the frame's; replaces min_region_deg.",
        within=(0, 1),
    )
