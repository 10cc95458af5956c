"""Training the mask ranker and the region adapter, at the smallest size."""

import re
import shutil

import pytest
import torch
import transformers

from gaze_core.errors import InputError
from gaze_core.inference.hub import model_folder
from gaze_lab.foveated.probe_training import ProbeSamples, cross_fitted_logits, fit_probe
from gaze_lab.foveated.ranker_training import train_ranker
from gaze_lab.foveated.train import train
from gaze_vlm.answerer import answer
from gaze_vlm.models.loading import load_model
from gaze_vlm.preset import PRESETS
from gaze_vlm.settings import MethodSettings, ModelSettings
from making import query_about, save_coco, texture


def test_a_folder_without_training_photographs_is_refused(tmp_path):
    with pytest.raises(InputError, match="no photograph of the training split"):
        train(save_coco(tmp_path, 0), tmp_path / "out", 1, 1, "smolvlm-256m")


def clusters(count=400, classes=6):
    """Features far from the origin, whose largest component is their class."""
    labels = torch.arange(count) % classes
    features = 50 + 8 * torch.eye(classes)[labels] + torch.randn(count, classes)
    return ProbeSamples(features, labels, torch.arange(count) // 7, classes)


def test_the_probe_works_on_features_as_they_come():
    torch.manual_seed(0)
    probe, unseen = fit_probe(clusters()), clusters()
    assert torch.equal(probe(unseen.features).argmax(1), unseen.labels)


def test_a_probe_that_never_saw_a_class_does_not_suggest_it():
    torch.manual_seed(0)
    samples = clusters()
    is_named = samples.labels < samples.classes - 1
    known, unknown = (
        (cross_fitted_logits(samples, by_class).argmax(1) == samples.labels)[is_named]
        for by_class in (False, True)
    )
    assert known.all()
    assert not unknown.any()


def test_the_ranker_learns_which_feature_marks_the_best_proposal():
    torch.manual_seed(0)
    features, unseen = torch.rand(2, 500, 6, 3)
    ranker = train_ranker(features, features[..., 1], 60)
    assert (ranker(unseen).argmax(1) == unseen[..., 1].argmax(1)).float().mean() > 0.8


@pytest.mark.long
def test_an_adapter_that_was_just_trained_answers_through_a_preset(tmp_path):
    source, model = model_folder("HuggingFaceTB/SmolVLM-256M-Instruct"), tmp_path / "model"
    shutil.copytree(source, model, ignore=shutil.ignore_patterns("*.safetensors", "onnx"))
    config = transformers.AutoConfig.from_pretrained(source)
    config.vision_config.num_hidden_layers = config.text_config.num_hidden_layers = 1
    network = transformers.AutoModelForImageTextToText.from_pretrained(source, config=config)
    network.save_pretrained(model)
    preset = PRESETS["smolvlm-256m"].read_text()
    preset = re.sub(
        r"(?m)^region_adapter: .*\n", "", re.sub(r"source: .*", f"source: {model}", preset)
    )
    (path := tmp_path / "preset.yaml").write_text(preset)
    photographs, out = save_coco(tmp_path / "coco"), tmp_path / "out"
    train(photographs, out, views=1, steps=25, model_name=str(path))

    # Only training photographs were seen, and a second run has nothing left to do.
    views = {each: each.stat().st_mtime_ns for each in sorted((out / "views").iterdir())}
    assert [each.stem for each in views] == ["0-0", "2-0", "3-0", "5-0"]
    weights = (out / "region_adapter.safetensors").read_bytes()
    train(photographs, out, views=1, steps=25, model_name=str(path))
    assert {each: each.stat().st_mtime_ns for each in views} == views
    assert (out / "region_adapter.safetensors").read_bytes() == weights

    path.write_text(f"{preset}region_adapter: out/region_adapter.safetensors\n")
    settings = ModelSettings(str(path), encoder="torch", decoder="torch")
    pixels = texture()
    pixels[200:280, 280:360] = 255, 0, 0
    outcome = answer(
        query_about(pixels, 0.5, 0.5),
        load_model(settings),
        MethodSettings("foveated", max_new_tokens=2),
    )
    assert outcome.status == "answered"
    assert outcome.visual_tokens == 22
