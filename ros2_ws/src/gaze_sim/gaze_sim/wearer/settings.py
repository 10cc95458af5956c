"""The wearer's dials. docs/laboratory.md gives the source of each default."""

from dataclasses import dataclass

from gaze_core.settings import Settings, setting


@dataclass(frozen=True)
class WearerSettings(Settings):
    """Simulated wearer"""

    noise: float = setting(
        1.0, "Scales glances, head motion, blinks and every error; 0 is clean gaze.", within=(0, 4)
    )
    glances: float = setting(
        1.0, "Share of irrelevant gaze, as a multiple of GLARIFY's study.", within=(0, 4)
    )
    word_link: float = setting(
        0.6, 'How much rarer glances are around "this"; 0 for no link.', within=(0, 1)
    )
    fixation_s: float = setting(0.22, "Median length of a fixation.", within=(0.05, 5))
    head_sway_deg_s: float = setting(6.0, "Typical speed of the head's own sway.", within=(0, 60))
    head_follow: float = setting(0.3, "Share of a gaze shift that the head makes.", within=(0, 1))
    exposure_s: float = setting(0.02, "Frames blur by the motion in this time.", within=(0, 0.1))
    blinks_hz: float = setting(0.12, "Blinks a second.", within=(0, 3))
    offset_deg: float = setting(1.5, "The tracker's mean constant error.", within=(0, 15))
    jitter_deg: float = setting(0.14, "The tracker's noise on each axis.", within=(0, 5))
    word_error_s: float = setting(
        0.175, "Word times are reported this early, give or take 60% of it.", within=(0, 1)
    )
    seed: int = setting(0, "The same seed gives the same recordings.", within=(0, 2**31))
