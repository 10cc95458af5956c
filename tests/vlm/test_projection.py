"""The heatmap lands where the picture does, in every family."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.glarify_size import added_parameters
from gaze_core.records import Box, Frame
from gaze_vlm.glarify.gaze_views import GazeView, render_heatmap
from gaze_vlm.methods import model_input
from gaze_vlm.models.local import LocalModel
from gaze_vlm.models.projection import HeatmapProjection
from gaze_vlm.settings import MethodSettings, ModelSettings
from making import query_about, save_checkpoint, texture


def changed(before, after):
    """Among all the views' tokens."""
    return torch.nonzero((torch.cat(before) != torch.cat(after)).any(1)).flatten().tolist()


def token_hit_by_heat(shape, token_px, view, row, column):
    projection = HeatmapProjection(token_px, 1)
    torch.nn.init.ones_(projection.linear.weight)
    heatmaps = np.zeros((2, *shape), np.float32)
    heatmaps[view, row, column] = 1
    blank = [torch.zeros(shape[0] * shape[1] // token_px**2, 1)] * 2
    return changed(blank, projection(blank, heatmaps))


@torch.no_grad()
def check_spots(encode, shape, token_px):
    """With attention silenced, a token depends on its own pixels alone."""
    views = np.stack([texture(shape[1], shape[0])] * 2)
    plain = encode(views)
    edges = [(0, 0, 0), (1, shape[0] - 1, shape[1] - 1), (1, token_px - 1, token_px)]
    for spot in edges + np.random.default_rng(0).integers((2, *shape), size=(12, 3)).tolist():
        marked = views.copy()
        marked[*spot] ^= 128
        (token,) = changed(plain, encode(marked))
        assert token_hit_by_heat(shape, token_px, *spot) == [token]


@pytest.mark.parametrize("family", ["tiny_qwen", "tiny_omni"])
def test_a_hot_spot_changes_exactly_the_token_that_covers_it_in_qwen(request, family):
    """Six by nine tokens make several windows, whole and cut. Two frames must not be paired."""
    model = LocalModel(ModelSettings(request.getfixturevalue(family), "cpu", "float32"))
    for block in model.network.model.visual.blocks:
        torch.nn.init.zeros_(block.attn.proj.weight)
    check_spots(lambda views: model.view_tokens.of(views)[0], (168, 252), 28)


def test_a_hot_spot_changes_exactly_the_token_that_covers_it_in_smolvlm(plain_smolvlm, monkeypatch):
    network = plain_smolvlm.network
    monkeypatch.setitem(
        network.model.vision_model.encoder._modules, "layers", torch.nn.ModuleList()
    )
    processor = transformers.Idefics3ImageProcessorPil.from_pretrained(network.name_or_path)

    def encode(views):
        ours = [plain_smolvlm.family.encode(network, view) for view in views]
        batch = processor(
            [list(views)], do_image_splitting=False, do_resize=False, return_tensors="pt"
        )
        stock = network.model.get_image_features(batch["pixel_values"]).pooler_output
        assert torch.allclose(torch.cat(ours), torch.cat(list(stock)), atol=1e-2)
        return ours

    check_spots(encode, (512, 512), 64)


@pytest.mark.parametrize("family", ["tiny_qwen", "tiny_omni", "plain_smolvlm"])
@torch.no_grad()
def test_with_the_projection_at_zero_the_logits_are_the_bases(request, family, tmp_path):
    model = request.getfixturevalue(family)
    if family != "plain_smolvlm":
        model = LocalModel(ModelSettings(model, "cpu", "float32"))
    query = query_about(texture(224, 168))

    def glarify(scale):
        checkpoint = save_checkpoint(Path(tmp_path, str(scale)), model, scale=scale)
        return model_input(query, MethodSettings("glarify", checkpoint=checkpoint), model.preset)

    untrained = glarify(0)
    features = model.view_tokens.of(untrained.views)[0]
    zero, trained, base = (
        model.network(**model.inputs(each, features)).logits
        for each in (untrained, glarify(100), replace(untrained, heatmaps=(), checkpoint=None))
    )
    assert untrained.heatmaps[0].max() == 1
    assert torch.equal(zero, base) and not torch.allclose(trained, base, atol=0.1)


def test_omni_3b_gains_the_papers_share_of_parameters():
    added, thinker = added_parameters()
    assert added / thinker == pytest.approx(0.0341 / 100, rel=0.005)


@given(st.floats(0, 1), st.floats(0, 1), st.integers(0, 150), st.integers(0, 100))
def test_a_crops_heatmap_peaks_on_the_same_pixel_or_is_cold(x, y, left, top):
    sight = GazeView(
        Frame(0, b"", 400, 300), np.array([(x, y, 1)]), Box(left, top, left + 200, top + 100)
    )
    heatmap = render_heatmap(sight, 50, 100, 0.04)
    across, down = x * 400 - left, y * 300 - top
    if 0 <= across <= 200 and 0 <= down <= 100:
        row, column = np.unravel_index(heatmap.argmax(), heatmap.shape)
        assert heatmap.max() == 1
        assert (2 * column + 1, 2 * row + 1) == pytest.approx((across, down), abs=1.01)
    else:
        assert not heatmap.any()
