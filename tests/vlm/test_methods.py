"""The views and prompts that each method builds. No model is loaded."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askgaze.configuration import configured
from benchmarks.model_inputs import model_input_for
from gaze_core.records import Box, Referent
from gaze_vlm.preset import PRESETS, find_model, read_preset
from gaze_vlm.settings import MethodSettings, ModelSettings
from gaze_vlm.views import view_size
from making import quadrants, query_about

SMOLVLM, QWEN = read_preset(PRESETS["smolvlm-256m"]), read_preset(PRESETS["qwen2.5-vl-3b"])
FULL, ROI = MethodSettings("full"), MethodSettings("roi")
REFERENT = MethodSettings("referent", fit="gaze")
SCENE = quadrants(1600, 1200)


def mean_colour(view):
    return view.reshape(-1, 3).mean(0)


def test_roi_shows_only_where_the_gaze_was():
    (view,) = model_input_for(query_about(SCENE, 0.8, 0.2), ROI, SMOLVLM).views
    assert view.shape == (512, 512, 3)
    assert mean_colour(view) == pytest.approx([0, 255, 0], abs=4)


def test_full_shows_everything_whatever_the_gaze():
    left, right = (model_input_for(query_about(SCENE, x), FULL, SMOLVLM) for x in (0.1, 0.9))
    assert left.sha256() == right.sha256()
    assert left.regions == ()
    assert mean_colour(left.views[0]) == pytest.approx([128, 128, 64], abs=4)


def test_the_papers_config_gives_its_view_sizes_and_says_which_view_is_which():
    paper = configured(["paper"], {"rho": 0.05})
    query = query_about(SCENE, 0.2, 0.8, **paper)
    two_scale = model_input_for(query, MethodSettings.pick(paper), QWEN)
    assert [view.shape[:2] for view in two_scale.views] == [(28, 28), (56, 56)]
    assert mean_colour(two_scale.views[1]) == pytest.approx([0, 0, 255], abs=4)
    assert "second" in two_scale.prompt.split()
    full = model_input_for(query, MethodSettings.pick(paper | {"method": "full"}), QWEN)
    assert full.views[0].shape == (224, 224, 3)


def test_without_gaze_the_whole_frame_is_shown_and_reported_as_full():
    assert model_input_for(query_about(SCENE, None), ROI, SMOLVLM).method == "full"


def test_a_long_region_is_widened_not_stretched_for_a_model_that_takes_squares():
    query = replace(query_about(SCENE), regions=(Box(0, 0, 600, 100),))
    assert model_input_for(query, ROI, SMOLVLM).regions == ((0, 0, 600, 600),)
    assert model_input_for(query, ROI, QWEN).regions == ((0, 0, 600, 100),)


def test_two_objects_get_a_view_each_and_the_prompt_says_which_is_which():
    query = query_about(quadrants(800, 600), question="Is this bigger than that?")
    referents = (Referent("this", ((0.2, 0.2),), (1,), 1), Referent("that", ((0.8, 0.2),), (1,), 1))
    model_input = model_input_for(replace(query, referents=referents), REFERENT, SMOLVLM)
    assert [view[256, 256].argmax() for view in model_input.views] == [0, 1]
    assert model_input.prompt.startswith(
        'Image 1 shows "this". Image 2 shows "that". Is this bigger'
    )


def test_a_question_about_the_scene_is_shown_the_whole_frame():
    query = query_about(quadrants(), question="Where am I?")
    assert model_input_for(query, MethodSettings("referent"), SMOLVLM).method == "full"
    follows_gaze = replace(REFERENT, scene_questions="gaze")
    assert model_input_for(query, follows_gaze, SMOLVLM).method == "referent"


@pytest.mark.parametrize("method", ["foveated", "referent", "roi", "two_scale"])
@pytest.mark.parametrize("question", ["Where am I?", "What's next to this?"])
def test_every_method_shows_the_whole_frame_for_the_same_questions(method, question):
    query, settings = query_about(SCENE, question=question), MethodSettings(method, fit="gaze")
    shown, full = (model_input_for(query, each, SMOLVLM) for each in (settings, FULL))
    assert shown.sha256() == full.sha256()


def test_a_stock_naming_prompt_replaces_only_words_that_say_nothing_else():
    bare, more = "Hey, what's this?", "I found it in the garden, what is this?"
    prompts = (model_input_for(query_about(SCENE, question=q), ROI, SMOLVLM) for q in (bare, more))
    assert [each.prompt for each in prompts] == [
        SMOLVLM.naming_prompt,
        f"{more} {SMOLVLM.naming_prompt}",
    ]


@pytest.mark.parametrize(
    ("question", "is_naming"),
    [("what's that?", True), ("Hey, what is this thing?", True), ("What is this for?", False)],
)
def test_only_a_naming_question_has_its_reply_started(question, is_naming):
    model_input = model_input_for(query_about(quadrants(), question=question), ROI, SMOLVLM)
    assert bool(model_input.reply_start) == is_naming


@given(
    st.integers(1, 9000),
    st.integers(1, 9000),
    st.sampled_from([read_preset(path) for path in PRESETS.values()]),
)
def test_views_are_whole_tokens_within_the_presets_limits(width_px, height_px, preset):
    width, height = view_size(width_px, height_px, preset)
    assert width % preset.token_px == 0
    assert height % preset.token_px == 0
    assert 0.7 * preset.min_view_px <= (width * height) ** 0.5 <= 1.1 * preset.max_view_px


def test_a_smolvlm_of_another_size_gets_its_own_tile_size(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "smolvlm", "scale_factor": 3,'
        ' "vision_config": {"image_size": 384, "patch_size": 14}}'
    )
    preset = find_model(ModelSettings(model=str(tmp_path))).preset
    assert view_size(1600, 1200, preset) == (27 * 14, 27 * 14)


def test_prompt_settings_replace_only_their_own_wording_of_the_preset():
    settings = ModelSettings("smolvlm-256m", system_prompt="Be a pirate.", prompt="Arr! {question}")
    preset = find_model(settings).preset
    query = query_about(quadrants(), question="Is it red?")
    assert model_input_for(query, MethodSettings("full"), preset).prompt == "Arr! Is it red?"
    assert preset.system_prompt == "Be a pirate."
    assert preset.naming_reply_start == "The main object is a"
