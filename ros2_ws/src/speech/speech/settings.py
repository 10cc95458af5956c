"""What a user chooses about hearing."""

from dataclasses import dataclass

from gaze_core.settings import Settings, setting

RATE_HZ = 16_000
"""What Silero and Whisper take."""


@dataclass(frozen=True)
class SpeechSettings(Settings):
    """Speech"""

    whisper: str = setting(
        "openai/whisper-base",
        "A name on huggingface.co or a folder, for transformers or CTranslate2.",
    )
    language: str = setting("en", "Whisper's code for the language spoken.")
    speech_threshold: float = setting(
        0.5, "Silero's probability above which sound is speech.", within=(0.05, 0.99)
    )
    end_silence_s: float = setting(0.5, "This much silence ends a question.", within=(0.1, 5))
    min_speech_s: float = setting(0.2, "Shorter speech is ignored.", within=(0.03, 5))
    max_utterance_s: float = setting(25.0, "Longer speech is cut here.", within=(1, 29))
