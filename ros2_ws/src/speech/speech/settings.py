"""What a user chooses about hearing and speaking."""

from dataclasses import dataclass

from gaze_core.errors import InputError
from gaze_core.settings import Settings, setting

RATE_HZ = 16_000
"""What Silero and Whisper take."""


@dataclass(frozen=True)
class SpeechSettings(Settings):
    """Speech"""

    whisper: str = setting(
        "openai/whisper-base",
        "A name on huggingface.co or a folder, for transformers.",
    )
    whisper_padding_s: float = setting(
        7.0,
        "Silence that Whisper is given after the speech. It was trained with 30, which is slow.",
        within=(0, 30),
    )
    language: str = setting("en", "Whisper's code for the language spoken, or auto.")
    listen: str = setting(
        "open",
        "What counts as a question: all speech, speech while talk is pressed, "
        "or what follows the wake phrase.",
        choices=("open", "push_to_talk", "wake_phrase"),
    )
    wake_phrase: str = setting("hey glasses", "Ordinary words, spelt as Whisper would.")
    speech_threshold: float = setting(
        0.5, "Silero's probability above which sound is speech.", within=(0.05, 0.99)
    )
    end_silence_s: float = setting(0.5, "This much silence ends a question.", within=(0.1, 5))
    complete_silence_s: float = setting(
        0.2, "Or only this much, if its English is plainly complete.", within=(0.1, 5)
    )
    unfinished_silence_s: float = setting(
        1.5, 'Or this much, if it breaks off, as after "the" or "um".', within=(0.1, 5)
    )
    min_speech_s: float = setting(0.2, "Shorter speech is ignored.", within=(0.03, 5))
    max_utterance_s: float = setting(25.0, "Longer speech is cut here.", within=(1, 29))

    def __post_init__(self) -> None:
        super().__post_init__()
        if not any(character.isalnum() for character in self.wake_phrase):
            raise InputError("wake_phrase has no words in it.")


@dataclass(frozen=True)
class AudioSettings(Settings):
    """Microphone and loudspeaker"""

    microphone: str = setting(
        "",
        "One of this machine's: default, its number, or part of its name. "
        "Without it, a Neon's own is used. With off, questions are typed.",
    )
    speak: str = setting(
        "off",
        "Speak the answers: where the microphone cannot hear them, or where it can.",
        choices=("off", "earphones", "loudspeaker"),
    )
    speaker: str = setting(
        "default",
        "Where they play: default, a number, or part of a name. With none, only on answer_audio.",
    )
    piper_voice: str = setting(
        "en_US-ljspeech-medium", "The name of one of Piper's voices, or the path of its .onnx file."
    )
