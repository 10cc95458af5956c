"""The quick encoders and decoders, against transformers' own. With a GPU, they also run there."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from gaze_core.errors import InputError
from gaze_vlm.cancellation import WorkCancelledError, never
from gaze_vlm.engines.prefix_cache import CAPACITY
from gaze_vlm.methods import ModelInput
from gaze_vlm.models.local import LocalModel
from gaze_vlm.settings import ModelSettings

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")


def noise(height, width, seed=0):
    return np.random.default_rng(seed).integers(256, size=(height, width, 3), dtype=np.uint8)


def said(model, given, most=12):
    texts = []
    usage = model.generate(given, most, lambda text: texts.append(text) or True)
    return texts, usage


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=NO_GPU)])
def pair(request, tiny_qwen, tmp_path_factory):
    """With the penalty on repeated tokens that the real Qwen2.5-VL ships with."""
    folder = shutil.copytree(tiny_qwen, tmp_path_factory.mktemp("qwen") / "penalised")
    (folder / "generation_config.json").write_text(json.dumps({"repetition_penalty": 1.5}))
    torch.backends.cudnn.allow_tf32 = False
    return [
        LocalModel(ModelSettings(str(folder), request.param, "float32", engine, engine))
        for engine in ("torch", "static")
    ]


@pytest.mark.parametrize("size", [(28, 28), (112, 112), (140, 308), (588, 84), (1148, 1148)])
def test_a_padded_view_gives_its_own_tokens(pair, size):
    (exact,), (ours,) = (model.view_tokens.of([noise(*size)])[0] for model in pair)
    assert (ours - exact).norm() / exact.norm() < 0.01


@pytest.mark.parametrize(
    ("sizes", "words"),
    [([(56, 84)], 5), ([(28, 28), (168, 112)], 90), ([(56, 56)], 1500), ([(56, 56)], CAPACITY)],
)
def test_the_static_decoder_says_what_transformers_says(pair, sizes, words):
    given = ModelInput("full", tuple(noise(*size) for size in sizes), (), "?" * words, "It is")
    exact, ours = (said(model, given)[0] for model in pair)
    assert ours == exact and len(set(ours)) > 4


def test_working_ahead_changes_no_bit_of_the_int8_models_logits(smolvlm, monkeypatch):
    one, other = (ModelInput("full", (noise(512, 512, n),), (), "What is it?") for n in (1, 2))
    decoder, logits = smolvlm._reading()._decoder, []
    read = decoder.read

    def noted(*piece):
        logits.append(read(*piece).clone())
        return logits[-1]

    monkeypatch.setattr(decoder, "read", noted)
    afresh, cold = said(smolvlm, one, 6)
    expected = logits[-1]
    smolvlm.prepare(other, 3, never)
    smolvlm.prepare(replace(one, prompt="A wrong guess at a much longer question?"), 3, never)
    logits.clear()
    ahead, warm = said(smolvlm, one, 6)
    assert ahead == afresh and torch.equal(logits[-1], expected)
    assert len(logits) == len(ahead), "the views were read again"
    assert warm.ahead_ms > cold.ahead_ms == 0


def test_the_int8_decoder_stays_close_to_the_original(smolvlm, plain_smolvlm):
    ids = torch.tensor(plain_smolvlm.chat.plain_ids("A cat sat on a warm mat, and looked at the"))
    with torch.inference_mode():
        embeddings = plain_smolvlm.network.get_input_embeddings()(ids)
        exact = plain_smolvlm.network(inputs_embeds=embeddings[None]).logits[0, -1].log_softmax(0)
        decoder = smolvlm.engines.new_decoder(smolvlm.revision, 1)
        decoder.read(embeddings[:-1], 0, None)
        ours = decoder.read(embeddings[-1:], len(ids) - 1, None).log_softmax(0)
    assert 0 < (exact.exp() * (exact - ours)).sum() < 0.05


@pytest.mark.parametrize("model", ["smolvlm", "plain_smolvlm"])
def test_dropped_encoding_stops_and_leaves_nothing_behind(request, model):
    model, view = request.getfixturevalue(model), noise(512, 512, 3)
    with pytest.raises(WorkCancelledError):
        model.view_tokens.of([view], lambda: True)
    with pytest.raises(WorkCancelledError):
        model.view_tokens.of([view], lambda: True)


def test_a_view_dropped_for_a_glance_goes_on_where_it_was_left_to_the_same_bits(smolvlm):
    encoder, view, asked = smolvlm.view_tokens.encoder, noise(512, 512, 4), []
    with torch.inference_mode():
        whole = encoder(view, never)
        for each, most in [(view, 10), (noise(512, 512, 5), 11)]:
            with pytest.raises(WorkCancelledError):
                encoder(each, lambda most=most: asked.append(1) or len(asked) > most)
        asked.clear()
        assert torch.equal(encoder(view, lambda: asked.append(1)), whole)
    assert len(asked) == 2, "of its twelve layers"


@pytest.mark.parametrize("part", ["encoder", "decoder"])
def test_int8_is_refused_for_a_model_that_has_none(tiny_qwen, part):
    with pytest.raises(InputError, match=f"{part} is 'int8', which is only for SmolVLM"):
        LocalModel(ModelSettings(tiny_qwen, "cpu", **{part: "int8"}))
