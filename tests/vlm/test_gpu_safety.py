"""Faults that real weights cause on a GPU, each reproduced on a CPU with a tiny or a fake one."""

import os
import shutil

import numpy as np
import pytest
import torch
from skimage import data as photographs

from gaze_core.errors import InputError
from gaze_vlm.answerer import answer
from gaze_vlm.models.loading import load_model
from gaze_vlm.preset import find_preset
from gaze_vlm.settings import MethodSettings, ModelSettings
from making import query_about

BRIEF = MethodSettings(method="roi", max_new_tokens=8, max_sentences=0)
QUERY = query_about(photographs.coffee(), 0.5, 0.4, "Describe it.")
each_engine = pytest.mark.parametrize("engine", ["torch", "static"])


@pytest.fixture
def load(tiny_qwen):
    return lambda engine, precision="float32": load_model(
        ModelSettings(tiny_qwen, "cpu", precision, engine, engine), warm=False
    )


def lower_all_scores(query_bias, key_bias, head_size):
    """Opposed biases on each head's slowest rotary channel give scores of about -100,000."""
    query_bias[head_size // 2 - 1 :: head_size] = 640
    key_bias[head_size // 2 - 1 :: head_size] = -640


def test_empty_cache_slots_stay_masked_when_every_real_score_is_very_low(load):
    replies = []
    for model in map(load, ("torch", "static")):
        for layer in model.network.get_decoder().layers:
            attention = layer.self_attn
            lower_all_scores(attention.q_proj.bias.data, attention.k_proj.bias.data, 16)
        replies.append(answer(QUERY, model, BRIEF).text)
    assert replies[0]
    assert replies[1] == replies[0]


def test_a_views_padding_stays_masked_when_attention_scores_are_very_large(load):
    view = np.random.default_rng(0).integers(256, size=(84, 140, 3), dtype=np.uint8)
    tokens = []
    for model in map(load, ("torch", "static")):
        for block in model.network.model.visual.blocks:
            block.attn.qkv.weight.data[:64] *= 60  # The queries and the keys.
        tokens += model.token_cache.encode([view])[0]
    errors = (tokens[1] - tokens[0]).norm(dim=1) / tokens[0].norm(dim=1)
    assert errors.median() < 0.01


@each_engine
def test_activations_beyond_float16_do_not_overflow_the_vision_encoder(load, engine):
    view = np.random.default_rng(0).integers(256, size=(56, 56, 3), dtype=np.uint8)
    tokens = []
    for model in (load("torch"), load(engine, "float16")):
        model.network.model.visual.blocks[-1].mlp.down_proj.weight.data *= 5000
        tokens += model.token_cache.encode([view])[0]
    assert tokens[1].dtype == torch.float16
    assert (tokens[1] - tokens[0]).norm() / tokens[0].norm() < 0.05
    assert answer(QUERY, model, BRIEF).status == "answered"


@each_engine
def test_an_overflow_fails_its_own_question_and_no_later_one(load, engine):
    model = load(engine)
    expected = answer(QUERY, model, BRIEF).text
    model.network.get_input_embeddings().weight.data[ord("~") - ord("!")] = torch.inf
    overflowing = query_about(photographs.coffee(), 0.5, 0.4, "~" * 200)
    outcome = answer(overflowing, model, BRIEF)
    assert outcome.failure == "model_error"
    assert "not finite" in outcome.detail
    assert answer(QUERY, model, BRIEF).text == expected


def test_transformers_fetches_no_kernels_from_the_hub(load):
    assert not load("torch").network.use_kernels


@pytest.fixture
def gpu(monkeypatch):
    """Pretend that there is a GPU with this much free memory."""

    def pretend(free_gb, has_bfloat16=True):
        monkeypatch.setattr("gaze_core.inference.cuda._cuda_fault", lambda: "")
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (free_gb * 1e9, 80e9))
        monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: has_bfloat16)

    monkeypatch.setattr(os, "environ", os.environ.copy())  # The choice is kept there.
    return pretend


@pytest.mark.parametrize(
    ("free_gb", "has_bfloat16", "name"),
    [
        (79, True, "Qwen2.5-VL-3B"),
        (11, True, "Qwen2.5-VL-3B"),
        (11, False, "Qwen3-VL-2B"),
        (7.5, True, "Qwen3-VL-2B"),
        (5.5, True, "SmolVLM2-500M"),
        (1, True, "SmolVLM-256M"),
    ],
)
def test_auto_chooses_a_model_that_fits_and_keeps_to_it(gpu, capsys, free_gb, has_bfloat16, name):
    gpu(free_gb, has_bfloat16)
    assert name in find_preset(ModelSettings()).source
    assert f"has {free_gb:.1f} GB free, so model 'auto' is" in capsys.readouterr().err
    gpu(0.1)
    assert name in find_preset(ModelSettings()).source


@pytest.mark.parametrize("family", ["qwen", "gemma3"])
@pytest.mark.parametrize(
    ("free_gb", "advice"), [(5.5, "smolvlm-500m"), (1, "smolvlm-256m --device cpu")]
)
def test_running_out_of_memory_names_a_smaller_model(
    gpu, monkeypatch, tmp_path, tiny_qwen, tiny_model, family, free_gb, advice
):
    folder = shutil.copytree(tiny_qwen if family == "qwen" else tiny_model(family), tmp_path / "m")
    with (folder / "more.safetensors").open("wb") as sparse_file:
        sparse_file.truncate(8 * 10**9)

    def run_out(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB.\nSee the docs.")

    gpu(free_gb)
    monkeypatch.setattr(torch.nn.Module, "to", run_out)
    with pytest.raises(InputError, match=rf"^[^\n]* does not fit [^\n]* Use --model {advice}\.$"):
        load_model(ModelSettings(str(folder)))
