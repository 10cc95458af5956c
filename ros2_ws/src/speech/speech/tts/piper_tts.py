"""Speech synthesis with Piper."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaze_core.errors import InputError
from gaze_core.inference.hub import model_folder
from gaze_core.records import AudioChunk

CLEAREST_VOICE = "en_GB-cori-high"
"""The voice of synthetic questions, as in the demo. It is too slow for speaking answers."""
_AUDIBLE_SHARE = 0.02


def voice_file(name: str) -> Path:
    """The .onnx file of a voice's name or path, downloaded if needed. Else raise `InputError`."""
    path = Path(name).expanduser()
    if path.suffix != ".onnx":
        # A voice's name spells out its folder in Piper's repository.
        file = f"{name.partition('_')[0]}/{name.replace('-', '/')}/{name}.onnx"
        path = model_folder("rhasspy/piper-voices", [file, f"{file}.json"]) / file
    if not (path.is_file() and Path(f"{path}.json").is_file()):
        raise InputError(
            f"piper_voice is '{name}': not a name such as en_GB-cori-high, "
            "nor an .onnx file with its .onnx.json beside it."
        )
    return path


def audible_indices(samples: NDArray[Any]) -> NDArray[np.intp]:
    """The indices of the samples that exceed 2% of the peak amplitude."""
    levels = np.abs(samples.astype(np.float32))
    return np.flatnonzero(levels > _AUDIBLE_SHARE * levels.max(initial=0))


class PiperTts:
    """A loaded Piper voice."""

    def __init__(self, name: str = CLEAREST_VOICE) -> None:
        # Most importers of this module never speak.
        from piper_tts import PiperVoice, SynthesisConfig

        self._piper = PiperVoice.load(voice_file(name))
        self._config = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)

    def say(self, text: str, stamp_ns: int = 0) -> AudioChunk:
        """Synthesise `text` as one chunk. Piper's noise is off, so the result is deterministic."""
        sentences = [part.audio_int16_array for part in self._piper.synthesize(text, self._config)]
        samples = np.concatenate([np.zeros(0, np.int16), *sentences])
        return AudioChunk(stamp_ns, self._piper.config.sample_rate, samples)
