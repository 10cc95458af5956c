"""Sound in, questions out."""

from collections.abc import Iterable, Iterator

from gaze_core.records import AudioChunk, Utterance
from speech.attention import Attention
from speech.segmenter import Segment, Segmenter
from speech.settings import SpeechSettings
from speech.whisper import Whisper


class Transcriber:
    """Whisper hears words in silence, so it is given only what Silero takes for speech."""

    def __init__(self, settings: SpeechSettings) -> None:
        self.segmenter = Segmenter(settings)
        self.whisper = Whisper(settings)
        self.attention = Attention(settings)

    def utterances(self, chunks: Iterable[AudioChunk]) -> Iterator[Utterance]:
        """Each question as soon as it has ended; the end of the sound ends one too."""
        heard = filter(None, map(self.whisper.transcribe, self._segments(chunks)))
        return filter(None, map(self.attention.question_in, heard))

    def _segments(self, chunks: Iterable[AudioChunk]) -> Iterator[Segment]:
        for chunk in chunks:
            yield from self.segmenter.add(chunk)
        yield from self.segmenter.flush()
