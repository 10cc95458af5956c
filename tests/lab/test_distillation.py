"""Training the mask ranker and the region adapter, at the smallest size."""

import shutil

import pytest
import torch
import transformers

from gaze_core.errors import InputError
from gaze_core.inference.hub import model_folder
from gaze_lab.distillation.distill import distill
from gaze_lab.distillation.photographs import read_photographs
from gaze_lab.distillation.ranker_training import train_ranker
from gaze_sim.coco import split_of
from gaze_vlm.answerer import answer
from gaze_vlm.models.loading import load_model
from gaze_vlm.settings import MethodSettings, ModelSettings
from making import query_about, save_coco, texture


def test_only_training_photographs_are_read(tmp_path):
    photographs = read_photographs([save_coco(tmp_path)])
    assert [split_of(each.id) for each in photographs] == ["train"] * 4


def test_a_folder_without_photographs_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"neither instances\.json nor images"):
        read_photographs([tmp_path])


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
    folders = [save_coco(tmp_path / "coco", 1)]
    distill(folders, tmp_path / "out", views=2, steps=20, batch=2, model_name=str(model))

    (adapter,) = (tmp_path / "out").glob("region_adapter.*")
    assert sum(path.stat().st_size for path in (tmp_path / "out").iterdir()) < 5 * 10**6
    preset = (
        f"source: {model}\nview_shape: square\ntoken_px: 64\nmin_view_px: 512\nmax_view_px: 512"
    )
    (tmp_path / "preset.yaml").write_text(
        f"{preset}\nselects_tokens: true\nregion_adapter: {adapter}\n"
    )
    settings = ModelSettings(str(tmp_path / "preset.yaml"), encoder="torch", decoder="torch")
    pixels = texture()
    pixels[200:280, 280:360] = 255, 0, 0
    outcome = answer(
        query_about(pixels, 0.5, 0.5),
        load_model(settings),
        MethodSettings("foveated", max_new_tokens=2),
    )
    assert outcome.status == "answered"
    assert outcome.visual_tokens == 64
