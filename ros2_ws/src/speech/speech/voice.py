"""A synthetic voice, through Piper."""

import numpy as np

from gaze_core.hub import model_folder
from gaze_core.records import AudioChunk

_VOICE = "en/en_GB/cori/high/en_GB-cori-high.onnx"


class Voice:
    def __init__(self) -> None:
        from piper import PiperVoice

        folder = model_folder("rhasspy/piper-voices", [_VOICE, f"{_VOICE}.json"])
        self._piper = PiperVoice.load(folder / _VOICE)

    def say(self, text: str, stamp_ns: int = 0) -> AudioChunk:
        """`text` spoken, the same way each time."""
        from piper import SynthesisConfig

        steady = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)
        sentences = [each.audio_int16_array for each in self._piper.synthesize(text, steady)]
        return AudioChunk(stamp_ns, self._piper.config.sample_rate, np.concatenate(sentences))
