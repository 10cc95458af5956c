"""Qwen2.5-Omni's audio input and speech output.

Omni's language model is called the thinker, and its speech generator the talker.
"""

from pathlib import Path
from typing import Any

import numpy as np
import soxr
import torch
import transformers
from numpy.typing import NDArray

from gaze_core.errors import InputError
from gaze_core.records import AudioChunk

TALKER_RATE_HZ = 24_000
_INT16_MAX = 32767
_MIN_AUDIO_S = 0.1
_MAX_CODES_PER_TOKEN = 50
"""One second of speech codes for each text token, which is more than any word needs."""


class AudioFeatureExtractor:
    """Converts a spoken question to the thinker's log-mel input."""

    def __init__(self, folder: Path) -> None:
        self._extractor = transformers.WhisperFeatureExtractor.from_pretrained(folder)

    def extract(self, thinker: Any, audio: AudioChunk) -> tuple[dict[str, torch.Tensor], int]:
        """Return the thinker's keyword arguments, and the audio's number of prompt tokens."""
        rate_hz = self._extractor.sampling_rate
        samples = soxr.resample(audio.samples / np.float32(_INT16_MAX), audio.rate_hz, rate_hz)
        samples = np.pad(samples, (0, max(0, round(_MIN_AUDIO_S * rate_hz) - len(samples))))
        batch = self._extractor(
            samples, sampling_rate=rate_hz, return_attention_mask=True, return_tensors="pt"
        ).to(thinker.device)
        mask = batch["attention_mask"]
        _, tokens = thinker.model.audio_tower._get_feat_extract_output_lengths(mask.sum())
        features = batch["input_features"].to(thinker.model.audio_tower.dtype)
        return {"input_features": features, "feature_attention_mask": mask}, int(tokens)


class Talker:
    """Speaks the thinker's reply in one of Omni's voices. An unknown voice raises `InputError`."""

    def __init__(self, omni: Any, voice: str) -> None:
        voices = {name.lower(): name for name in omni.speaker_map}
        if voice.lower() not in voices:
            raise InputError(
                f"voice is '{voice}', but must be one of {', '.join(omni.speaker_map)}."
            )
        self._omni, self._voice = omni, voices[voice.lower()]
        # transformers hides the visual tokens from the talker only when `pixel_values` is passed.
        # Our views are encoded already, so `speak` passes a dummy value, which is removed here.
        thinker_generate = omni.thinker.generate
        omni.thinker.generate = lambda pixel_values=None, **inputs: thinker_generate(**inputs)

    def speak(self, inputs: dict[str, Any], reply_tokens: int) -> NDArray[np.int16]:
        """Speak the first `reply_tokens` of the reply to `inputs`, as mono at `TALKER_RATE_HZ`.

        The thinker generates those tokens again, because the talker needs its hidden states.
        """
        _, waveform = self._omni.generate(
            **{name: value for name, value in inputs.items() if name != "mm_encoder_outputs"},
            speaker=self._voice,
            thinker_mm_encoder_outputs=inputs["mm_encoder_outputs"],
            thinker_pixel_values=True,
            thinker_do_sample=False,
            thinker_max_new_tokens=reply_tokens + 1,
            talker_max_new_tokens=_MAX_CODES_PER_TOKEN * (reply_tokens + 1),
        )
        return np.asarray(waveform.clamp(-1, 1).cpu().numpy() * _INT16_MAX, np.int16)
