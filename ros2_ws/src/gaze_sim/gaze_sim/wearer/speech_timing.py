"""What the wearer says, when each word falls, and when a recogniser would report it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_core.clock import to_ns, to_s
from gaze_core.language import pointing_words
from gaze_core.records import Utterance, Word

NAMING_QUESTIONS = (
    "What is this?",
    "What's that called?",
    "Can you tell me what this is?",
    "This thing here, what is it?",
    "What is that thing over there?",
    "That looks odd, what is it?",
)
SPEECH_START_S = 1.6
_WORD_S, _LETTER_S, _COMMA_S = 0.1, 0.045, 0.2


@dataclass(frozen=True, eq=False)
class Script:
    """`heard` has the true span of the speech, and word times with a recogniser's errors."""

    heard: Utterance
    pointing_s: tuple[float, ...]

    @property
    def end_s(self) -> float:
        return to_s(self.heard.end_ns)

    def course(self, times_s: NDArray[np.float64]) -> NDArray[np.float64]:
        """0 at the question's start and 1 at its end."""
        return (times_s - SPEECH_START_S) / (self.end_s - SPEECH_START_S)


def spoken(
    text: str, word_error_s: float, chance: np.random.Generator, speech_s: float = 0
) -> Script:
    """It takes `speech_s`, if that is given."""
    words = text.split()
    lengths_s = np.array([_WORD_S + _LETTER_S * len(w) + _COMMA_S * ("," in w) for w in words])
    pace = speech_s / lengths_s.sum() or chance.lognormal(0, 0.15)
    edges_s = SPEECH_START_S + np.r_[0, lengths_s.cumsum()] * pace
    heard_s = np.sort(edges_s - word_error_s * chance.normal(1, 0.6, len(edges_s)))

    def timed(times_s: NDArray[np.float64]) -> Utterance:
        stamps_ns = [to_ns(each) for each in times_s.round(3).tolist()]
        start_ns, end_ns = to_ns(SPEECH_START_S), to_ns(round(float(edges_s[-1]), 3))
        return Utterance(start_ns, end_ns, text, tuple(map(Word, words, stamps_ns, stamps_ns[1:])))

    return Script(timed(heard_s), tuple(to_s(w.start_ns) for w in pointing_words(timed(edges_s))))
