"""Turns an audio stream into questions: endpointing, Whisper, and the addressee filter."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from gaze_core.clock import to_ns
from gaze_core.records import AudioChunk, Hearing, HearingState, Utterance
from speech.asr.engine_selection import load_engine
from speech.settings import SpeechSettings
from speech.turns.addressee_filter import AddresseeFilter
from speech.turns.endpointer import Endpointer, SpeechSegment
from speech.turns.turn_completion import endpoint_silence_s, strip_hesitation_marks

_MIN_PARTIAL_NS = to_ns(0.8)
"""From less, Whisper invents words: the first syllable of an echo can become "Thank you."."""


class Transcriber:
    """Transcribes only the audio that the VAD accepts, since Whisper hallucinates on silence.

    Whisper runs at each pause. The partial transcript then decides how much silence ends the turn,
    and is reused as the final transcript if the wearer says no more.
    """

    def __init__(
        self,
        settings: SpeechSettings,
        on_hearing: Callable[[Hearing], None] = lambda _: None,
        on_barge_in: Callable[[], None] = lambda: None,
        on_error: Callable[[str], None] | None = None,
    ) -> None:
        """Load the models.

        `on_hearing` gets updates on speech in progress. `on_barge_in` is called for speech that
        should stop playback. `on_error` gets Whisper's failures, which are otherwise raised.
        """
        self._settings, self._on_hearing = settings, on_hearing
        self._on_barge_in, self._on_error = on_barge_in, on_error
        self.endpointer = Endpointer(settings, self._on_pause, self._is_quiet)
        self.whisper = load_engine(settings)
        self.addressee_filter = AddresseeFilter(settings)
        self._transcribe_cached = lru_cache(1)(self._transcribe)
        self._last_hearing: Hearing | None = None
        self._last_transcript: Utterance | None = None

    def utterances(self, chunks: Iterable[AudioChunk]) -> Iterator[Utterance]:
        """Yield each question once it is whole. The end of the audio also ends a question."""

        def questions() -> Iterator[Utterance]:
            for chunk in chunks:
                yield from self.add(chunk)
            yield from self._questions_in(self.endpointer.flush())

        earlier = self._last_transcript = None
        for question in questions():
            if earlier and question.start_ns >= earlier.end_ns:
                yield earlier
            earlier = question
        yield from filter(None, [earlier])

    def add(self, chunk: AudioChunk) -> list[Utterance]:
        """Process a chunk of audio, and return the questions that ended in it.

        One that seemed complete but goes on after a pause is returned again, from its start.
        """
        questions = self._questions_in(self.endpointer.add(chunk))
        start_ns = self.endpointer.speaking_since_ns
        if start_ns is None:
            self._retract_hearing()
        elif not self.endpointer.paused and self.addressee_filter.expects_question(start_ns):
            self._announce(Hearing(HearingState.SPEAKING, Utterance(start_ns, start_ns, "")))
        return questions

    def discard_speech(self) -> None:
        """Drop the speech in progress, so that it never becomes a question."""
        self.endpointer.flush()
        self._retract_hearing()

    def check_barge_in(self, partial: SpeechSegment) -> None:
        """Transcribe speech in progress, and call `on_barge_in` if it should stop playback."""
        if partial.end_ns - partial.start_ns < _MIN_PARTIAL_NS:
            return
        transcript = self._transcribe_cached(partial)
        if transcript and self.addressee_filter.is_partial_barge_in(transcript):
            self._on_barge_in()

    def _questions_in(self, segments: list[SpeechSegment]) -> list[Utterance]:
        questions = []
        for transcript in filter(None, map(self._transcribe_cached, segments)):
            last, self._last_transcript = self._last_transcript, transcript
            is_resumed = (
                last and last.start_ns == transcript.start_ns and last.end_ns < transcript.end_ns
            )
            if last and is_resumed and len(transcript.words) <= len(last.words):
                continue  # Only a noise followed it.
            if self.addressee_filter.is_barge_in(transcript):
                self._on_barge_in()
            if question := self.addressee_filter.take_question(transcript):
                questions.append(question)
                self._last_hearing = None
        return questions

    def _on_pause(self, segment: SpeechSegment) -> float:
        """Announce the partial transcript, and return the seconds of silence that end the turn."""
        if not (transcript := self._transcribe_cached(segment)):
            return self._settings.end_silence_s
        if question := self.addressee_filter.peek_question(transcript):
            self._announce(Hearing(HearingState.PAUSED, question))
        return endpoint_silence_s((question or transcript).text, self._settings)

    def _is_quiet(self, stamp_ns: int) -> bool:
        return not self.addressee_filter.playback_text_during(stamp_ns, stamp_ns)

    def _retract_hearing(self) -> None:
        if self._last_hearing:
            self._announce(replace(self._last_hearing, state=HearingState.NO_QUESTION))
            self._last_hearing = None

    def _announce(self, hearing: Hearing) -> None:
        if hearing != self._last_hearing:
            self._last_hearing = hearing
            self._on_hearing(hearing)

    def _transcribe(self, segment: SpeechSegment) -> Utterance | None:
        try:
            transcript = self.whisper.transcribe(segment)
        except (RuntimeError, MemoryError) as error:
            if not self._on_error:
                raise
            self._on_error(f"Whisper failed on a stretch of speech: {error}")
            return None
        return strip_hesitation_marks(transcript, self._settings) if transcript else None
