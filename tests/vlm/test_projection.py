"""In every model family, a heatmap cell lands on the token that covers the same pixels."""

from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.glarify_size import count_parameters
from benchmarks.model_inputs import model_input_for
from gaze_core.records import Box, Frame
from gaze_vlm.glarify.gaze_views import GazeView, render_heatmap
from gaze_vlm.models.local import LocalModel
from gaze_vlm.models.projection import HeatmapProjection
from gaze_vlm.settings import MethodSettings, ModelSettings
from making import query_about, save_checkpoint, texture


def changed_tokens(before, after):
    """The indices, counted across all views, of the tokens that differ."""
    return torch.nonzero((torch.cat(before) != torch.cat(after)).any(1)).flatten().tolist()


def tokens_changed_by_heat(shape, token_px, view, row, column):
    projection = HeatmapProjection(token_px, 1)
    torch.nn.init.ones_(projection.linear.weight)
    heatmaps = np.zeros((2, *shape), np.float32)
    heatmaps[view, row, column] = 1
    blank = [torch.zeros(shape[0] * shape[1] // token_px**2, 1)] * 2
    return changed_tokens(blank, projection(blank, heatmaps))


@torch.no_grad()
def assert_heat_and_pixels_change_the_same_token(encode, shape, token_px):
    """`encode` must have its attention disabled, so that a token depends only on its own pixels."""
    views = np.stack([texture(shape[1], shape[0])] * 2)
    original = encode(views)
    edges = [(0, 0, 0), (1, shape[0] - 1, shape[1] - 1), (1, token_px - 1, token_px)]
    for pixel in edges + np.random.default_rng(0).integers((2, *shape), size=(12, 3)).tolist():
        marked = views.copy()
        marked[*pixel] ^= 128
        (token,) = changed_tokens(original, encode(marked))
        assert tokens_changed_by_heat(shape, token_px, *pixel) == [token]


@pytest.mark.parametrize("fixture", ["tiny_qwen", "tiny_omni"])
def test_a_hot_spot_changes_exactly_the_token_that_covers_it_in_qwen(request, fixture):
    """6 × 9 tokens span full and partial windows. The two views must not merge, as video would."""
    model = LocalModel(ModelSettings(request.getfixturevalue(fixture), "cpu", "float32"))
    for block in model.network.model.visual.blocks:
        torch.nn.init.zeros_(block.attn.proj.weight)
    assert_heat_and_pixels_change_the_same_token(
        lambda views: model.token_cache.encode(views)[0], (168, 252), 28
    )


def test_a_hot_spot_changes_exactly_the_token_that_covers_it_in_smolvlm(plain_smolvlm, monkeypatch):
    network = plain_smolvlm.network
    monkeypatch.setitem(
        network.model.vision_model.encoder._modules, "layers", torch.nn.ModuleList()
    )
    processor = transformers.Idefics3ImageProcessorPil.from_pretrained(network.name_or_path)

    def encode(views):
        return [plain_smolvlm.family.encode(network, view) for view in views]

    views = [texture(512, 512, seed) for seed in (0, 1)]
    batch = processor([views], do_image_splitting=False, do_resize=False, return_tensors="pt")
    with torch.no_grad():
        stock = network.model.get_image_features(batch["pixel_values"]).pooler_output
        assert torch.allclose(torch.cat(encode(views)), torch.cat(list(stock)), atol=1e-2)
    assert_heat_and_pixels_change_the_same_token(encode, (512, 512), 64)


@pytest.mark.parametrize("fixture", ["qwen", "omni_thinker", "plain_smolvlm"])
@torch.no_grad()
def test_an_untrained_projection_leaves_the_base_models_logits_unchanged(
    request, fixture, tmp_path
):
    model, query = request.getfixturevalue(fixture), query_about(texture(224, 168))

    def glarify_input(scale):
        checkpoint = save_checkpoint(tmp_path / str(scale), model, scale=scale)
        method = MethodSettings("glarify", checkpoint=checkpoint, ask_back=False)
        return model_input_for(query, method, model.preset)

    untrained = glarify_input(0)
    features, _ = model.token_cache.encode(untrained.views)
    inputs = untrained, glarify_input(100), replace(untrained, heatmaps=(), checkpoint=None)
    zero, trained, base = (
        model.network(**model.network_inputs(model_input, features)).logits
        for model_input in inputs
    )
    assert untrained.heatmaps[0].max() == 1
    assert torch.equal(zero, base)
    assert not torch.allclose(trained, base, atol=0.1)


def test_omni_3b_gains_the_fraction_of_parameters_that_the_paper_reports():
    projection, thinker = count_parameters()
    assert projection / thinker == pytest.approx(0.0341 / 100, rel=0.005)


@given(st.floats(0, 1), st.floats(0, 1), st.integers(0, 150), st.integers(0, 100))
def test_a_crops_heatmap_peaks_at_the_gaze_or_is_empty_if_the_gaze_is_outside(x, y, left, top):
    crop = Box(left, top, left + 200, top + 100)
    view = GazeView(Frame(0, b"", 400, 300), np.array([(x, y, 1)]), crop)
    heatmap = render_heatmap(view, 50, 100, 0.04)
    x_px, y_px = x * 400 - left, y * 300 - top
    if 0 <= x_px <= 200 and 0 <= y_px <= 100:
        row, column = np.unravel_index(heatmap.argmax(), heatmap.shape)
        assert heatmap.max() == 1
        assert (2 * column + 1, 2 * row + 1) == pytest.approx((x_px, y_px), abs=1.01)
    else:
        assert not heatmap.any()
