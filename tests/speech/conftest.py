from functools import cache

import pytest

from speech.asr import transcriber
from speech.asr.int8_whisper import Int8Whisper
from speech.settings import SpeechSettings
from speech.tts.piper_tts import PiperTts


@pytest.fixture(scope="session")
def say():
    """Synthesise a text, once for all the tests."""
    return cache(PiperTts().say)


@pytest.fixture(scope="session")
def new_transcriber():
    """Make a fresh `Transcriber` from settings. Those for one language share their Whisper."""

    @cache
    def load_whisper(language):
        return Int8Whisper(SpeechSettings(language=language))

    def new(*callbacks, **settings):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(transcriber, "load_engine", lambda chosen: load_whisper(chosen.language))
            return transcriber.Transcriber(SpeechSettings(**settings), *callbacks)

    return new
