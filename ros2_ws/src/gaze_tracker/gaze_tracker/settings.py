"""Settings for building queries and queueing questions."""

from dataclasses import dataclass

from gaze_core.settings import Settings, setting
from gaze_core.settings.geometry import CameraSettings, RegionSettings

MAX_LEAD_S = 10


@dataclass(frozen=True)
class WindowSettings(Settings):
    """Synchronizer"""

    lead_s: float = setting(
        1.0, "A question's window starts this long before its first word.", within=(0, MAX_LEAD_S)
    )
    trim_s: float = setting(
        0.0, "The heatmap omits the gaze in this last part of a question.", within=(0, 10)
    )
    head_motion: str = setting(
        "frames",
        "Compensate gaze for head rotation measured from the frames, or ignore head rotation.",
        choices=("frames", "ignore"),
    )
    keyframe_choice: str = setting(
        "sharpest",
        "The primary keyframe: the sharpest frame taken while fixating the object, "
        "or the frame at the middle of the main fixation.",
        choices=("sharpest", "main_look"),
    )
    follow_up_s: float = setting(
        30.0,
        'A conversation ends after this long without a question. Until then, "it" and corrections '
        "refer back.",
        within=(0, 3600),
    )
    keyframes: int = setting(3, "Maximum number of keyframes in a query.", within=(1, 16))
    stale_s: float = setting(
        1.0,
        "Gaze is stale if it stops this long before a question ends. "
        "Also the furthest before its window that a question may take a frame from.",
        within=(0.05, 3600),
    )
    history_s: float = setting(
        60.0,
        "How long frames and gaze are buffered, and so how far a question can look back.",
        within=(1, 3600),
    )
    reorder_s: float = setting(
        0.05, "How far out of order a stream's messages may arrive.", within=(0, 5)
    )
    patience_s: float = setting(
        1.0, "How long a question waits for a stream that has stalled.", within=(0.05, 600)
    )
    typed_s: float = setting(1.0, "The duration assumed for a typed question.", within=(0.05, 30))
    intent_classifier: str = setting(
        "", "A file from python -m gaze_lab.intent, in place of the classifier that ships."
    )


@dataclass(frozen=True)
class ReferentSettings(Settings):
    """Referents"""

    word_weight: float = setting(
        0.8,
        'How strongly gaze near a word such as "this" outweighs other gaze; 0 for not at all.',
        within=(0, 1),
    )
    word_lead_s: float = setting(
        -0.25,
        "That weighting peaks this long before the word starts; negative for after.",
        within=(-1, 2),
    )
    word_span_s: float = setting(
        0.4, "Standard deviation in time of that weighting.", within=(0.05, 5)
    )
    cluster_deg: float = setting(
        8.0, "Standard deviation of the kernel that clusters fixations.", within=(0.5, 180)
    )
    reach_deg: float = setting(
        22.0, "Fixations this close to a cluster's central one belong to it.", within=(0.5, 180)
    )
    max_referents: int = setting(
        3, "Maximum number of objects that one question can refer to.", within=(1, 8)
    )
    scattered_share: float = setting(
        0.45,
        "Gaze is scattered if less than this share of it is near the central fixation.",
        within=(0, 1),
    )


@dataclass(frozen=True)
class FixationSettings(Settings):
    """Fixations"""

    detector: str = setting(
        "ivt",
        "Detect fixations by a velocity threshold (I-VT) or a dispersion threshold (I-DT).",
        choices=("ivt", "idt"),
    )
    velocity_deg_s: float = setting(35.0, "I-VT: the velocity threshold.", within=(1, 1000))
    velocity_span_s: float = setting(
        0.02, "I-VT: the window over which velocity is measured.", within=(0.001, 0.2)
    )
    dispersion_deg: float = setting(
        0.8, "I-DT: the maximum width plus height of a fixation.", within=(0.1, 30)
    )
    min_fixation_s: float = setting(0.04, "Minimum duration of a fixation.", within=(0.01, 2))
    settle_s: float = setting(
        0.01, "Time skipped after a saccade, for post-saccadic oscillation.", within=(0, 0.2)
    )
    max_gap_s: float = setting(
        0.075, "Longest gap in the gaze that does not end a fixation.", within=(0.035, 2)
    )


@dataclass(frozen=True)
class QueueSettings(Settings):
    """Questions in the graph"""

    deadline_s: float = setting(
        120.0,
        "A question fails if not answered this long after it reaches the head of the queue.",
        within=(0.1, 86400),
    )
    max_waiting: int = setting(
        8, "A new question fails as busy when this many are unanswered.", within=(1, 100_000)
    )
    vlm_namespace: str = setting(
        "", "Use the VLM node of the graph in this namespace, instead of starting one."
    )


QUERY_GROUPS = (WindowSettings, RegionSettings, ReferentSettings, FixationSettings, CameraSettings)
