"""What flows through the graph. Each record has a message in `gaze_interfaces` or ROS itself."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaze_core.camera import Camera
from gaze_core.clock import SECOND_NS

Pixels = NDArray[np.uint8]
"""Rows × columns × RGB."""

Heatmap = NDArray[np.float32]
"""A coarse grid over a whole frame. It sums to 1, or is all zero when there is no gaze."""


class Box(NamedTuple):
    """In frame pixels; `x1` and `y1` are just outside it."""

    x0: int
    y0: int
    x1: int
    y1: int


@dataclass(frozen=True, slots=True)
class Frame:
    """A scene frame, kept as JPEG or PNG until its pixels are needed."""

    stamp_ns: int
    data: bytes = field(repr=False)
    width_px: int
    height_px: int


@dataclass(frozen=True, slots=True)
class GazeSample:
    """`x` and `y` are fractions of the scene image, from its top left corner."""

    stamp_ns: int
    x: float
    y: float
    valid: bool = True
    confidence: float = 1.0

    @property
    def in_frame(self) -> bool:
        """Valid and on the image, which NaN never is."""
        return self.valid and 0 <= self.x <= 1 and 0 <= self.y <= 1


@dataclass(frozen=True, slots=True)
class Fixation:
    start_ns: int
    end_ns: int
    x: float
    y: float
    ended: bool = True


@dataclass(frozen=True, slots=True, eq=False)
class AudioChunk:
    """Mono sound; `last` says that nothing follows."""

    stamp_ns: int
    rate_hz: int
    samples: NDArray[np.int16]
    last: bool = False

    @property
    def end_ns(self) -> int:
        return self.stamp_ns + len(self.samples) * SECOND_NS // self.rate_hz


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start_ns: int
    end_ns: int


@dataclass(frozen=True, slots=True)
class Utterance:
    """A question. A typed one has no timed words, and no sound."""

    start_ns: int
    end_ns: int
    text: str
    words: tuple[Word, ...] = ()
    sound: AudioChunk | None = field(default=None, repr=False, compare=False)


class HearingState(StrEnum):
    SPEAKING = "speaking"
    PAUSED = "paused"
    NO_QUESTION = "no_question"


@dataclass(frozen=True, slots=True)
class Hearing:
    """Speech that has not ended. At a pause, `utterance` is the question if no more is said."""

    state: HearingState
    utterance: Utterance


@dataclass(frozen=True, slots=True, eq=False)
class Keyframe:
    """A frame that stands for one span of a question.

    `gaze` is the whole question's, in this frame's coordinates; `heatmap` is the span's alone.
    """

    frame: Frame
    camera: Camera
    span_start_ns: int
    span_end_ns: int
    gaze: tuple[GazeSample, ...]
    heatmap: Heatmap


@dataclass(frozen=True, slots=True)
class Referent:
    """The looks at the thing that a word meant, as fractions of the primary keyframe.

    The most central is first. A look's weight is its duration, stressed by its nearness in time
    to the word. `share` is how much of all the weight lies close to the first.
    """

    word: str
    points: tuple[tuple[float, float], ...]
    weights: tuple[float, ...]
    share: float


class GazeStatus(StrEnum):
    OK = "ok"
    STALE = "stale"
    SCATTERED = "scattered"
    MISSING = "missing"


@dataclass(frozen=True, slots=True, eq=False)
class Query:
    """Everything needed to answer one question; its places are on the primary keyframe.

    `focus` is its one referent as first seen, if gaze had settled on it by the question's end.
    """

    id: str
    utterance: Utterance
    keyframes: tuple[Keyframe, ...]
    primary: int
    fixations: tuple[Fixation, ...]
    heatmap: Heatmap
    regions: tuple[Box, ...]
    gaze_status: GazeStatus
    late_streams: tuple[str, ...] = ()
    headset: str = ""
    parent_id: str = ""
    parent_question: str = ""
    parent_answer: str = ""
    referents: tuple[Referent, ...] = ()
    clock_stepped: bool = False
    focus: Referent | None = None

    @property
    def keyframe(self) -> Keyframe:
        """The keyframe that shows best what was looked at."""
        return self.keyframes[self.primary]


class Status(StrEnum):
    PARTIAL = "partial"
    ANSWERED = "answered"
    CANCELLED = "cancelled"
    FAILED = "failed"


class Failure(StrEnum):
    NONE = ""
    NO_FRAME = "no_frame"
    BAD_QUERY = "bad_query"
    BUSY = "busy"
    VLM_UNAVAILABLE = "vlm_unavailable"
    TIMEOUT = "timeout"
    MODEL_ERROR = "model_error"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True, slots=True)
class Answer:
    """How a question ended. `views` are PNG files of exactly what the model saw.

    `speech` is the answer in the model's own voice. It has a topic, and no field in the message.
    """

    query_id: str
    stamp_ns: int
    question: str
    status: Status
    text: str = ""
    reasoning: str = ""
    failure: Failure = Failure.NONE
    detail: str = ""
    gaze_status: GazeStatus = GazeStatus.OK
    notices: tuple[str, ...] = ()
    method: str = ""
    model: str = ""
    model_revision: str = ""
    regions: tuple[Box, ...] = ()
    views: tuple[bytes, ...] = field(default=(), repr=False)
    prompt: str = ""
    input_sha256: str = ""
    visual_tokens: int = 0
    total_tokens: int = 0
    generated_tokens: int = 0
    timings_ms: dict[str, float] = field(default_factory=dict)
    speech: AudioChunk | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Controls:
    """What the console has set for the whole graph. `Controls.msg` explains each."""

    paused: bool = False
    deaf: bool = False
    gaze_shift_x: float = 0.0
    gaze_shift_y: float = 0.0
    trial: str = ""
    settings: str = ""

    def corrected(self, sample: GazeSample) -> GazeSample:
        if not (self.gaze_shift_x or self.gaze_shift_y):
            return sample
        return replace(sample, x=sample.x + self.gaze_shift_x, y=sample.y + self.gaze_shift_y)
