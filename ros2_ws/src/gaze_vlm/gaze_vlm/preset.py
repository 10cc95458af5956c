"""What askgaze knows about one model: where it is, the views it can read, and how to ask it."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gaze_core.errors import InputError, suggestion
from gaze_core.files.text import read_text
from gaze_core.inference.hub import model_folder
from gaze_core.settings import Settings, read_settings, setting
from gaze_vlm.settings import ModelSettings

PRESETS = {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.yaml"))}
_BY_MODEL_TYPE = {
    "idefics3": "smolvlm-256m",
    "smolvlm": "smolvlm-500m",
    "qwen2_5_vl": "qwen2.5-vl-3b",
    "qwen2_5_omni": "qwen2.5-omni-3b",
}


@dataclass(frozen=True)
class Preset(Settings):
    """Model preset"""

    source: str = setting("", "A name on huggingface.co, or a folder.")
    view_shape: str = setting("any", "Which views the model takes.", choices=("any", "square"))
    token_px: int = setting(28, "Side of the patch that one visual token covers.", within=(1, 512))
    min_view_px: int = setting(224, "Smaller views are enlarged to this side.", within=(1, 8192))
    max_view_px: int = setting(
        896, "Larger views shrink to this side's square area.", within=(1, 8192)
    )
    default_thumbnail_px: int = setting(28, "Side of two_scale's thumbnail.", within=(1, 2048))
    system_prompt: str = setting("", "If given, the system's turn.")
    prompt: str = setting("{question}", "The user's turn, after the views.")
    two_scale_preface: str = setting(
        "The first image is the whole scene. The second is where I am looking: answer about it. ",
        "Put before the prompt by two_scale.",
    )
    naming_prompt: str = setting("", 'If given, the prompt for questions like "what is this?".')
    naming_reply_start: str = setting("", "Begins the model's reply to such a question.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if "{question}" not in self.prompt:
            raise InputError("A preset's prompt must contain {question}.")


def find_model(settings: ModelSettings) -> tuple[Preset, Path]:
    """The preset and the folder of a model, which is downloaded if need be."""
    preset = find_preset(settings)
    _config(preset.source)
    return preset, model_folder(preset.source)


def find_preset(settings: ModelSettings) -> Preset:
    name = settings.model
    if name == "auto":
        from gaze_vlm.models.hardware import choose_device  # Only this case needs torch.

        name = "qwen2.5-vl-3b" if choose_device(settings) == "cuda" else "smolvlm-256m"
    if name.lower() in PRESETS or name.endswith((".yaml", ".yml")):
        return read_preset(PRESETS.get(name.lower(), Path(name)))
    if "/" in name or Path(name).is_dir():
        shipped = (read_preset(path) for path in PRESETS.values())
        return next((each for each in shipped if each.source == name), None) or _of_family(name)
    raise InputError(
        f"Model '{name}' is not a preset ({', '.join(PRESETS)}), a folder, "
        f"or an owner/name on huggingface.co.{suggestion(name, PRESETS)}"
    )


def read_preset(path: Path) -> Preset:
    preset = Preset.pick(read_settings(path, [Preset]))
    if not preset.source:
        raise InputError(f"{path}: a model's preset needs a source.")
    return preset


def model_type(source: str) -> str:
    return str(_config(source)["model_type"])


def _of_family(source: str) -> Preset:
    """The preset of a model's family. SmolVLM's tile differs between its sizes."""
    config = _config(source)
    preset = replace(read_preset(PRESETS[_BY_MODEL_TYPE[config["model_type"]]]), source=source)
    vision = config.get("vision_config", {})
    if "scale_factor" in config and {"image_size", "patch_size"} <= vision.keys():
        tile_px, token_px = vision["image_size"], vision["patch_size"] * config["scale_factor"]
        return replace(preset, token_px=token_px, min_view_px=tile_px, max_view_px=tile_px)
    return preset


def _config(source: str) -> Any:
    """A supported model's configuration, found without downloading any weights."""
    path = model_folder(source, ["config.json"]) / "config.json"
    try:
        config = json.loads(read_text(path))
        kind = str(config["model_type"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path}: not the configuration of a transformers model.") from None
    if kind not in _BY_MODEL_TYPE:
        raise InputError(
            f"Model '{source}' is a {kind}; askgaze runs SmolVLM, Qwen2.5-VL and Qwen2.5-Omni."
        )
    return config
