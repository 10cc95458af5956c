"""Sound in, questions out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from gaze_core.records import AudioChunk, Hearing, HearingState, Utterance
from speech.attention import Attention
from speech.segmenter import Segment, Segmenter
from speech.settings import SpeechSettings
from speech.turns import ending_silence_s, mended
from speech.whisper import Whisper


class Transcriber:
    """Whisper hears words in silence, so it is given only what Silero takes for speech.

    It is given that at each pause. So the words can say how long to wait, and are ready by then.
    """

    def __init__(
        self,
        settings: SpeechSettings,
        on_hearing: Callable[[Hearing], None] = lambda _: None,
        on_interruption: Callable[[], None] = lambda: None,
        on_fault: Callable[[str], None] | None = None,
    ) -> None:
        """Without `on_fault`, a failure of Whisper is raised."""
        self._settings, self._on_hearing = settings, on_hearing
        self._on_interruption, self._on_fault = on_interruption, on_fault
        self.segmenter = Segmenter(settings, self._at_pause)
        self.whisper = Whisper(settings)
        self.attention = Attention(settings)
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

    def drop_speech(self) -> None:
        """What is being said is no question."""
        self.segmenter.flush()
        self._take_back()

    def overhear(self, so_far: Segment) -> None:
        """Speech that still goes on, which may interrupt our own voice."""
        self._hear(so_far, self.attention.interrupts_so_far)

    def _hear(self, segment: Segment, interrupts: Callable[[Utterance], bool]) -> Utterance | None:
        if (heard := self._words_in(segment)) and interrupts(heard):
            self._on_interruption()
        return heard

    def _questions(self, segments: list[Segment]) -> list[Utterance]:
        heard = filter(None, (self._hear(each, self.attention.interrupts) for each in segments))
        questions = list(filter(None, map(self.attention.question_in, heard)))
        if questions:
            self._told = None
        return questions

    def _at_pause(self, segment: Segment) -> float:
        if not (heard := self._words_in(segment)):
            return self._settings.end_silence_s
        if draft := self.attention.would_ask(heard):
            self._tell(Hearing(HearingState.PAUSED, draft))
        return ending_silence_s((draft or heard).text, self._settings)

    def _take_back(self) -> None:
        if self._told:
            self._tell(replace(self._told, state=HearingState.NO_QUESTION))
            self._told = None

    def _tell(self, hearing: Hearing) -> None:
        if hearing != self._told:
            self._told = hearing
            self._on_hearing(hearing)

    def _transcribe(self, segment: Segment) -> Utterance | None:
        try:
            heard = self.whisper.transcribe(segment)
        except (RuntimeError, MemoryError) as error:
            if not self._on_fault:
                raise
            self._on_fault(f"Whisper failed on a stretch of speech: {error}")
            return None
        return mended(heard, self._settings) if heard else None
