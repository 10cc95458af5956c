from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askgaze.configuration import configured
from gaze_core import images
from gaze_core.language import first_sentences
from gaze_core.outcomes import answer_to
from gaze_core.records import Box, Status
from gaze_vlm import overlay
from gaze_vlm.methods import model_input
from gaze_vlm.preset import PRESETS, find_model, read_preset
from gaze_vlm.settings import MethodSettings, ModelSettings
from gaze_vlm.views import view_size
from making import quadrants, query_about

SMOL, QWEN = read_preset(PRESETS["smolvlm-256m"]), read_preset(PRESETS["qwen2.5-vl-3b"])
SCENE = quadrants(1600, 1200)


def colour(view):
    return view.reshape(-1, 3).mean(0)


def test_roi_shows_only_where_the_gaze_was():
    (view,) = model_input(query_about(SCENE, 0.8, 0.2), MethodSettings("roi"), SMOL).views
    assert view.shape == (512, 512, 3) and colour(view) == pytest.approx([0, 255, 0], abs=4)


def test_full_shows_everything_whatever_the_gaze():
    one, other = (
        model_input(query_about(SCENE, x), MethodSettings("full"), SMOL) for x in (0.1, 0.9)
    )
    assert one.sha256() == other.sha256() and one.regions == ()
    assert colour(one.views[0]) == pytest.approx([128, 128, 64], abs=4)


def test_the_papers_preset_gives_its_view_sizes_and_says_which_is_which():
    paper = configured(["paper"], {"rho": 0.05})
    query = query_about(SCENE, 0.2, 0.8, **paper)
    given = model_input(query, MethodSettings.pick(paper), QWEN)
    assert [view.shape[:2] for view in given.views] == [(28, 28), (56, 56)]
    assert colour(given.views[1]) == pytest.approx([0, 0, 255], abs=4) and "second" in given.prompt
    full = model_input(query, MethodSettings.pick(paper | {"method": "full"}), QWEN)
    assert full.views[0].shape == (224, 224, 3)


def test_without_gaze_the_whole_frame_is_shown_and_named_so():
    assert model_input(query_about(SCENE, None), MethodSettings("roi"), SMOL).method == "full"


def test_a_long_region_is_widened_not_stretched_for_a_square_model():
    query = replace(query_about(SCENE), regions=(Box(0, 0, 600, 100),))
    assert model_input(query, MethodSettings("roi"), SMOL).regions == ((0, 0, 600, 600),)
    assert model_input(query, MethodSettings("roi"), QWEN).regions == ((0, 0, 600, 100),)


@pytest.mark.parametrize(
    ("question", "begun"),
    [("what's that?", True), ("Hey, what is this thing?", True), ("What is this for?", False)],
)
def test_only_a_question_of_naming_has_its_reply_begun(question, begun):
    given = model_input(query_about(quadrants(), question=question), MethodSettings("roi"), SMOL)
    assert bool(given.reply_start) == begun


@given(st.integers(1, 9000), st.integers(1, 9000), st.sampled_from(list(PRESETS.values())))
def test_views_are_whole_tokens_within_the_presets_limits(width, height, path):
    preset = read_preset(path)
    across, down = view_size(width, height, preset)
    assert across % preset.token_px == down % preset.token_px == 0
    assert 0.7 * preset.min_view_px <= (across * down) ** 0.5 <= 1.1 * preset.max_view_px


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("A cup. It", "A cup."),
        ("A cup.", None),
        ("Dr. J. Smith of St. Ives, 2.5 km. So", "Dr. J. Smith of St. Ives, 2.5 km."),
        ("No. It is", "No."),
        ("This is a TV. It", "This is a TV."),
        ("It says 42. It", "It says 42."),
        ("1. A cup", None),
    ],
)
def test_an_answer_ends_at_a_sentence_not_at_any_full_stop(text, first):
    assert first_sentences(text, 1) == first


def test_a_smolvlm_of_another_size_gets_its_own_tile(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "smolvlm", "scale_factor": 3,'
        ' "vision_config": {"image_size": 384, "patch_size": 14}}'
    )
    preset, _ = find_model(ModelSettings(model=str(tmp_path)))
    assert view_size(1600, 1200, preset) == (27 * 14, 27 * 14)


def test_the_overlay_shows_heat_region_and_words():
    query = query_about(np.full((1200, 1600, 3), 128, np.uint8), 0.3, 0.3)
    picture = overlay.draw_question_overlay(query, answer_to(query, Status.ANSWERED, "A wall."))
    x0, y0, _, y1 = (round(edge * 0.6) for edge in query.regions[0])
    assert picture[216, 288, 0] > picture[216, 288, 2] + 30
    assert picture[(y0 + y1) // 2, x0 + 1].tolist() == [110, 255, 120]
    assert picture[50, 900].tolist() == [128, 128, 128]
    other = overlay.draw_question_overlay(query, answer_to(query, Status.ANSWERED, "A door."))
    assert (picture != other)[-60:].any() and (picture == other)[:-60].all()


def test_the_views_picture_is_exact():
    views = [quadrants(28, 28), quadrants(56, 84)]
    answer = replace(
        answer_to(query_about(SCENE), Status.ANSWERED), views=tuple(map(images.to_png, views))
    )
    picture = overlay.tile_views(answer)
    assert (picture[:28, :28] == views[0]).all() and (picture[:, 28:] == views[1]).all()
