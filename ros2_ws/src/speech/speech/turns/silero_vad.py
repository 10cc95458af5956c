"""Voice activity detection (VAD) with Silero's model."""

from importlib.metadata import distribution

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from speech.settings import RATE_HZ

WINDOW_SAMPLES = 512
_CONTEXT_SAMPLES = 64


class SileroVad:
    """Runs Silero's ONNX file directly, since its wrapper imports torch and sets it to 1 thread."""

    def __init__(self) -> None:
        graph = distribution("silero-vad").locate_file("silero_vad/data/silero_vad.onnx")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(graph), options, ["CPUExecutionProvider"])
        self.reset()

    def reset(self) -> None:
        """Clear the recurrent state, for a new stream."""
        self._state = np.zeros((2, 1, 128), np.float32)
        self._context: NDArray[np.float32] = np.zeros(_CONTEXT_SAMPLES, np.float32)

    def probability(self, window: NDArray[np.float32]) -> float:
        """The probability of speech in the next `WINDOW_SAMPLES` samples, at 16 kHz in [-1, 1]."""
        samples = np.concatenate([self._context, window])[None]
        inputs = {"input": samples, "state": self._state, "sr": np.array(RATE_HZ)}
        probability, self._state = self._session.run(None, inputs)
        self._context = window[-_CONTEXT_SAMPLES:]
        return float(probability.item())
