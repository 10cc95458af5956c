"""Qwen2.5-Omni's ears and voice."""

from pathlib import Path
from typing import Any

import numpy as np
import soxr
import torch
import transformers
from numpy.typing import NDArray

from gaze_core.errors import InputError
from gaze_core.records import AudioChunk

VOICE_RATE_HZ = 24_000
_FULL_SCALE = 32767
_LEAST_S = 0.1
_CODES_A_TOKEN = 50
"""A second of speech: more than any word needs."""


class Ears:
    def __init__(self, folder: Path) -> None:
        self._extractor = transformers.WhisperFeatureExtractor.from_pretrained(folder)

    def hear(self, thinker: Any, sound: AudioChunk) -> tuple[dict[str, torch.Tensor], int]:
        """The thinker's inputs for a sound, and how many tokens stand for it."""
        rate_hz = self._extractor.sampling_rate
        samples = soxr.resample(sound.samples / np.float32(_FULL_SCALE), sound.rate_hz, rate_hz)
        samples = np.pad(samples, (0, max(0, round(_LEAST_S * rate_hz) - len(samples))))
        heard = self._extractor(
            samples, sampling_rate=rate_hz, return_attention_mask=True, return_tensors="pt"
        ).to(thinker.device)
        mask = heard["attention_mask"]
        _, tokens = thinker.model.audio_tower._get_feat_extract_output_lengths(mask.sum())
        features = heard["input_features"].to(thinker.dtype)
        return {"input_features": features, "feature_attention_mask": mask}, int(tokens)


class Talker:
    def __init__(self, omni: Any, voice: str) -> None:
        voices = {name.lower(): name for name in omni.speaker_map}
        if voice.lower() not in voices:
            raise InputError(
                f"voice is '{voice}', but must be one of {', '.join(omni.speaker_map)}."
            )
        self._omni, self._voice = omni, voices[voice.lower()]
        # transformers hides the visual tokens from the talker, as it must, only if it is told of
        # pixels. Ours are encoded already, so that word must not reach the thinker.
        think = omni.thinker.generate
        omni.thinker.generate = lambda pixel_values=None, **inputs: think(**inputs)

    def say(self, inputs: dict[str, Any], tokens: int) -> NDArray[np.int16]:
        """Speak the thinker's next tokens. It thinks them again, for the talker to follow."""
        _, wave = self._omni.generate(
            **{name: value for name, value in inputs.items() if name != "mm_encoder_outputs"},
            speaker=self._voice,
            thinker_mm_encoder_outputs=inputs["mm_encoder_outputs"],
            thinker_pixel_values=True,
            thinker_do_sample=False,
            thinker_max_new_tokens=tokens + 1,
            talker_max_new_tokens=_CODES_A_TOKEN * (tokens + 1),
        )
        return np.asarray(wave.clamp(-1, 1).cpu().numpy() * _FULL_SCALE, np.int16)
