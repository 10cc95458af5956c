"""Qwen2.5-Omni's real classes, at toy size: a question as sound, and an answer aloud."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from gaze_core.errors import InputError
from gaze_core.records import AudioChunk
from gaze_vlm.answerer import answer
from gaze_vlm.methods import model_input
from gaze_vlm.models.loading import load_model
from gaze_vlm.settings import MethodSettings, ModelSettings
from making import quadrants, query_about, save_checkpoint


@pytest.fixture(scope="module")
def omni(tiny_omni):
    return load_model(ModelSettings(tiny_omni, "cpu", "float32", voice="chelsie"), warm=False)


def spoken(pitch_hz, seconds=1.0, rate_hz=8000):
    query = query_about(quadrants(112, 84))
    tone = 9000 * np.sin(2 * np.pi * pitch_hz * np.arange(0, seconds, 1 / rate_hz))
    sound = AudioChunk(0, rate_hz, tone.astype(np.int16))
    return replace(query, utterance=replace(query.utterance, sound=sound))


@torch.no_grad()
def test_the_sound_goes_in_instead_of_the_words(tiny_omni):
    thinker = load_model(ModelSettings(tiny_omni, "cpu", "float32"), warm=False)
    by_ear = MethodSettings("full", question_as="audio", max_new_tokens=1)
    low, high, longer = (
        answer(q, thinker, by_ear) for q in (spoken(200), spoken(3000), spoken(200, 2))
    )
    assert "What is this?" not in low.prompt and low.question == "What is this?"
    assert low.input_sha256 != high.input_sha256 and low.speech is None
    inputs = (model_input(spoken(hz), by_ear, thinker.preset) for hz in (200, 3000))
    logits = [
        thinker.network(**thinker.inputs(e, thinker.view_tokens.of(e.views)[0])).logits
        for e in inputs
    ]
    assert not torch.allclose(*(each[0, -20:] for each in logits), atol=1e-3)
    assert longer.total_tokens - low.total_tokens == 25
    assert "What is this?" in answer(query_about(quadrants()), thinker, by_ear).prompt


def test_the_talker_is_given_the_answer_and_neither_the_reasoning_nor_the_pictures(
    omni, tmp_path, monkeypatch
):
    talker, given = omni._talker._omni.talker, {}
    generate = talker.generate
    monkeypatch.setattr(
        talker, "generate", lambda **inputs: given.update(inputs) or generate(**inputs)
    )
    checkpoint = save_checkpoint(tmp_path, omni, reasons=True, scale=1000)
    method = MethodSettings(
        "glarify",
        checkpoint=checkpoint,
        question_as="audio",
        max_reasoning_tokens=30,
        max_new_tokens=2,
    )
    outcome = answer(spoken(200), omni, method)
    assert len(outcome.reasoning) > 10 and outcome.text, outcome.detail
    assert outcome.speech.rate_hz == 24000 and len(outcome.speech.samples)
    context = omni.tokenizer.decode(given["input_text_ids"][0, :-2])
    assert context.endswith("\nAnswer:") and given["thinker_reply_part"].shape[1] <= 10
    assert torch.abs(given["inputs_embeds"]).max() < 100


@pytest.mark.parametrize(
    ("family", "model", "method", "message"),
    [
        ("tiny_qwen", {"voice": "Chelsie"}, {}, "voice is set, which needs Qwen2.5-Omni"),
        ("tiny_qwen", {}, {"question_as": "audio"}, "'audio', which needs Qwen2.5-Omni"),
        ("tiny_omni", {"voice": "Nobody"}, {}, "must be one of Chelsie"),
    ],
)
def test_ears_or_a_voice_that_a_model_lacks_are_refused(request, family, model, method, message):
    settings = ModelSettings(request.getfixturevalue(family), **model)
    with pytest.raises(InputError, match=message):
        load_model(settings, method=MethodSettings("full", **method))
