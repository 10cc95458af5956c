"""Sound in, utterances out."""

from collections.abc import Iterable, Iterator

from gaze_core.records import AudioChunk, Utterance
from speech.segmenter import Segmenter
from speech.settings import SpeechSettings
from speech.whisper import Whisper


class Transcriber:
    """Whisper hears words in silence, so it is given only what Silero takes for speech."""

    def __init__(self, settings: SpeechSettings) -> None:
        self.segmenter = Segmenter(settings)
        self.whisper = Whisper(settings)

    def utterances(self, chunks: Iterable[AudioChunk]) -> Iterator[Utterance]:
        """Each utterance as soon as it has ended; the end of the sound ends one too."""
        for chunk in chunks:
            yield from filter(None, map(self.whisper.transcribe, self.segmenter.add(chunk)))
        yield from filter(None, map(self.whisper.transcribe, self.segmenter.flush()))
