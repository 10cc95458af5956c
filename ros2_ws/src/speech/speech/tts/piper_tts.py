"""A synthetic voice, through Piper."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaze_core.errors import InputError
from gaze_core.inference.hub import model_folder
from gaze_core.records import AudioChunk

CLEAREST_VOICE = "en_GB-cori-high"
"""It asks the demo's questions. It is too slow to answer."""


def voice_file(name: str) -> Path:
    """Downloaded if need be. A voice's name spells its folder in Piper's collection."""
    path = Path(name).expanduser()
    if path.suffix != ".onnx":
        file = f"{name.partition('_')[0]}/{name.replace('-', '/')}/{name}.onnx"
        path = model_folder("rhasspy/piper-voices", [file, f"{file}.json"]) / file
    if not (path.is_file() and Path(f"{path}.json").is_file()):
        raise InputError(
            f"piper_voice is '{name}': not a name such as en_GB-cori-high, "
            "nor an .onnx file with its .onnx.json beside it."
        )
    return path


_AUDIBLE = 0.02


def audible_indices(samples: NDArray[Any]) -> NDArray[np.intp]:
    """The places of those that are not faint beside the loudest."""
    levels = np.abs(samples.astype(np.float32))
    return np.flatnonzero(levels > _AUDIBLE * levels.max(initial=0))


class PiperTts:
    def __init__(self, name: str = CLEAREST_VOICE) -> None:
        from piper import PiperVoice

        self._piper = PiperVoice.load(voice_file(name))

    def say(self, text: str, stamp_ns: int = 0) -> AudioChunk:
        """`text` spoken, the same way each time."""
        from piper import SynthesisConfig

        steady = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)
        sentences = [each.audio_int16_array for each in self._piper.synthesize(text, steady)]
        samples = np.concatenate([np.zeros(0, np.int16), *sentences])
        return AudioChunk(stamp_ns, self._piper.config.sample_rate, samples)
