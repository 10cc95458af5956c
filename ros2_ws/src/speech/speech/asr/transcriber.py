"""Sound in, questions out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from gaze_core.records import AudioChunk, Hearing, HearingState, Utterance
from speech.asr.whisper import Whisper
from speech.settings import SpeechSettings
from speech.turns.addressee_filter import AddresseeFilter
from speech.turns.endpointer import Endpointer, SpeechSegment
from speech.turns.turn_completion import endpoint_silence_s, mended


class Transcriber:
    """Whisper hears words in silence, so it is given only what Silero takes for speech.

    It is given that at each pause. So the words can say how long to wait, and are ready by then.
    """

    def __init__(
        self,
        settings: SpeechSettings,
        on_hearing: Callable[[Hearing], None] = lambda _: None,
        on_barge_in: Callable[[], None] = lambda: None,
        on_error: Callable[[str], None] | None = None,
    ) -> None:
        """Without `on_error`, a failure of Whisper is raised."""
        self._settings, self._on_hearing = settings, on_hearing
        self._on_interruption, self._on_fault = on_barge_in, on_error
        self.segmenter = Endpointer(settings, self._at_pause)
        self.whisper = Whisper(settings)
        self.attention = AddresseeFilter(settings)
        self._words_in = lru_cache(1)(self._transcribe)
        self._told: Hearing | None = None

    def utterances(self, chunks: Iterable[AudioChunk]) -> Iterator[Utterance]:
        """Each question as soon as it has ended; the end of the sound ends one too."""
        for chunk in chunks:
            yield from self.add(chunk)
        yield from self._questions(self.segmenter.flush())

    def add(self, chunk: AudioChunk) -> list[Utterance]:
        questions = self._questions(self.segmenter.add(chunk))
        start_ns = self.segmenter.speaking_since_ns
        if start_ns is None:
            self._take_back()
        elif not self.segmenter.paused and self.attention.expects(start_ns):
            self._tell(Hearing(HearingState.SPEAKING, Utterance(start_ns, start_ns, "")))
        return questions

    def discard_speech(self) -> None:
        """What is being said is no question."""
        self.segmenter.flush()
        self._take_back()

    def check_barge_in(self, so_far: SpeechSegment) -> None:
        """Speech that still goes on, which may interrupt our own voice."""
        self._hear(so_far, self.attention.interrupts_so_far)

    def _hear(
        self, segment: SpeechSegment, interrupts: Callable[[Utterance], bool]
    ) -> Utterance | None:
        if (heard := self._words_in(segment)) and interrupts(heard):
            self._on_interruption()
        return heard

    def _questions(self, segments: list[SpeechSegment]) -> list[Utterance]:
        heard = filter(None, (self._hear(each, self.attention.interrupts) for each in segments))
        questions = list(filter(None, map(self.attention.question_in, heard)))
        if questions:
            self._told = None
        return questions

    def _at_pause(self, segment: SpeechSegment) -> float:
        if not (heard := self._words_in(segment)):
            return self._settings.end_silence_s
        if draft := self.attention.would_ask(heard):
            self._tell(Hearing(HearingState.PAUSED, draft))
        return endpoint_silence_s((draft or heard).text, self._settings)

    def _take_back(self) -> None:
        if self._told:
            self._tell(replace(self._told, state=HearingState.NO_QUESTION))
            self._told = None

    def _tell(self, hearing: Hearing) -> None:
        if hearing != self._told:
            self._told = hearing
            self._on_hearing(hearing)

    def _transcribe(self, segment: SpeechSegment) -> Utterance | None:
        try:
            heard = self.whisper.transcribe(segment)
        except (RuntimeError, MemoryError) as error:
            if not self._on_fault:
                raise
            self._on_fault(f"Whisper failed on a stretch of speech: {error}")
            return None
        return mended(heard, self._settings) if heard else None
