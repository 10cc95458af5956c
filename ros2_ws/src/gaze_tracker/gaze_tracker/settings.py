"""Settings for building queries and queueing questions."""

from dataclasses import dataclass

from gaze_core.settings import Settings, setting
from gaze_core.settings.geometry import CameraSettings, RegionSettings


@dataclass(frozen=True)
class WindowSettings(Settings):
    """Synchronizer"""

    lead_s: float = setting(1.0, "Gaze counts from this long before a question.", within=(0, 10))
    trim_s: float = setting(
        0.0, "The heatmap leaves out the gaze of this much of a question's end.", within=(0, 10)
    )
    head_motion: str = setting(
        "frames",
        "Carry gaze through the head's turns, as seen in the frames, or leave it where it fell.",
        choices=("frames", "ignore"),
    )
    keyframe_choice: str = setting(
        "sharpest",
        "Of the frames taken while looking at the thing: the sharpest, or that of the main look.",
        choices=("sharpest", "main_look"),
    )
    hold_deg: float = setting(
        0.0,
        "Above 0, a thing is shown as gaze first settled on it, if the question's looks centre "
        "within this of it, beyond their own spread. The model can then begin sooner, "
        "but is less often right. Try 2.",
        within=(0, 180),
    )
    follow_up_s: float = setting(
        30.0, 'For this long after a question, "it" means the same thing.', within=(0, 3600)
    )
    keyframes: int = setting(3, "Most keyframes in a query.", within=(1, 16))
    stale_s: float = setting(
        1.0,
        "Gaze that stops this long before a question ends is called stale; "
        "a frame this much older than the window is not used.",
        within=(0.05, 3600),
    )
    history_s: float = setting(60.0, "Frames and gaze are kept this long.", within=(1, 3600))
    reorder_s: float = setting(0.05, "How far out of order a stream may arrive.", within=(0, 5))
    patience_s: float = setting(
        1.0, "How long a question waits for a stream that has gone quiet.", within=(0.05, 600)
    )
    typed_s: float = setting(
        1.0, "A typed question counts as having taken this long.", within=(0.05, 30)
    )


@dataclass(frozen=True)
class ReferentSettings(Settings):
    """Referents"""

    word_weight: float = setting(
        0.8, 'How far gaze near "this" outweighs other gaze; 0 for not at all.', within=(0, 1)
    )
    word_lead_s: float = setting(
        -0.25,
        "Gaze counts most this long before the word begins; negative for after.",
        within=(-1, 2),
    )
    word_span_s: float = setting(0.4, "Spread in time of that emphasis.", within=(0.05, 5))
    cluster_deg: float = setting(
        8.0, "Looks about this close support one another as the thing meant.", within=(0.5, 180)
    )
    reach_deg: float = setting(
        22.0, "Looks this close to the best one may be on the same thing.", within=(0.5, 180)
    )
    max_referents: int = setting(3, "Most things that one question can point at.", within=(1, 8))
    scattered_share: float = setting(
        0.45, "Gaze is called scattered if a smaller share is near the best look.", within=(0, 1)
    )


@dataclass(frozen=True)
class FixationSettings(Settings):
    """Fixations"""

    detector: str = setting("ivt", "By velocity or by dispersion.", choices=("ivt", "idt"))
    velocity_deg_s: float = setting(35.0, "I-VT: fastest steady gaze.", within=(1, 1000))
    velocity_span_s: float = setting(0.02, "I-VT: speed is taken across this.", within=(0.001, 0.2))
    dispersion_deg: float = setting(0.8, "I-DT: width plus height of a fixation.", within=(0.1, 30))
    min_fixation_s: float = setting(0.04, "Shortest fixation.", within=(0.01, 2))
    settle_s: float = setting(
        0.01,
        "The eye wobbles this long after a saccade, which is no fixation yet.",
        within=(0, 0.2),
    )
    max_gap_s: float = setting(
        0.075, "Longest loss of gaze that a fixation survives.", within=(0.035, 2)
    )


@dataclass(frozen=True)
class QueueSettings(Settings):
    """Questions in the graph"""

    deadline_s: float = setting(
        120.0,
        "A question fails if not answered this long after its turn comes.",
        within=(0.1, 86400),
    )
    max_waiting: int = setting(
        8, "A question fails as busy when this many are unanswered.", within=(1, 100_000)
    )
    vlm_namespace: str = setting(
        "", "Start no VLM node, and ask that of the graph in this namespace."
    )


QUERY_GROUPS = (WindowSettings, RegionSettings, ReferentSettings, FixationSettings, CameraSettings)
