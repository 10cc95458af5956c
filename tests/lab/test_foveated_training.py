"""Training the mask ranker and the name probe, at the smallest size."""

import re
import shutil

import pytest
import torch
import transformers

from gaze_core.errors import InputError
from gaze_core.inference.hub import model_folder
from gaze_lab.foveated.probe_training import fit_classifier
from gaze_lab.foveated.ranker_training import train_ranker
from gaze_lab.foveated.train import train
from gaze_vlm.answerer import answer
from gaze_vlm.models.loading import load_model
from gaze_vlm.preset import PRESETS
from gaze_vlm.settings import MethodSettings, ModelSettings
from making import query_about, save_coco, texture


@pytest.mark.parametrize(
    ("model", "cause"),
    [("smolvlm-256m", "no photograph of the training split"), ("qwen2.5-vl-3b", "selects_tokens")],
)
def test_what_cannot_be_trained_is_refused(tmp_path, model, cause):
    with pytest.raises(InputError, match=cause):
        train(save_coco(tmp_path, 0), tmp_path / "out", 1, model)


def test_the_classifier_works_on_features_that_are_far_from_the_origin():
    torch.manual_seed(0)
    labels = torch.arange(400) % 6
    features, unseen = 50 + 9 * torch.eye(6)[labels] + torch.randn(2, 400, 6)
    assert torch.equal(fit_classifier(features, labels, 6)(unseen).argmax(1), labels)


def test_the_ranker_learns_which_feature_marks_the_best_proposal():
    torch.manual_seed(0)
    features, unseen = torch.rand(2, 500, 6, 3)
    ranker = train_ranker(features, features[..., 1], 60)
    assert (ranker(unseen).argmax(1) == unseen[..., 1].argmax(1)).float().mean() > 0.8


@pytest.mark.long
def test_a_probe_that_was_just_trained_names_its_objects_through_a_preset(tmp_path):
    source, model = model_folder("HuggingFaceTB/SmolVLM-256M-Instruct"), tmp_path / "model"
    shutil.copytree(source, model, ignore=shutil.ignore_patterns("*.safetensors", "onnx"))
    config = transformers.AutoConfig.from_pretrained(source)
    config.vision_config.num_hidden_layers = 1
    network = transformers.AutoModelForImageTextToText.from_pretrained(source, config=config)
    network.save_pretrained(model)
    preset = re.sub("source: .*", f"source: {model}", PRESETS["smolvlm-256m"].read_text())
    preset = re.sub("name_probe: .*", "name_probe: out/name_probe.safetensors", preset)
    (path := tmp_path / "preset.yaml").write_text(preset)

    # A view that an earlier run saved is not encoded again, and no test photograph is read.
    photographs, views = save_coco(tmp_path / "coco"), tmp_path / "out" / "views"
    train(photographs, views.parent, 1, str(path))
    saved = {each: each.stat().st_mtime_ns for each in views.iterdir()}
    train(photographs, views.parent, 3, str(path))
    assert {each: each.stat().st_mtime_ns for each in saved} == saved
    assert {each.name[0] for each in views.iterdir()} == set("0235")

    pixels = texture()
    pixels[190:290, 260:380] = 0, 0, 255
    loaded = load_model(ModelSettings(str(path), encoder="torch", decoder="torch"))
    settings = MethodSettings("foveated", max_new_tokens=1)
    assert answer(query_about(pixels, 0.5, 0.5), loaded, settings).text == "That's a clock"
