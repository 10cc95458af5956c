"""From a source's folder to a training set."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gaze_core.errors import InputError
from gaze_core.files.output_folders import lock_folder, require_same_settings
from gaze_core.settings import Value
from gaze_lab.synthesis.narrative_examples import narrative_examples
from gaze_lab.synthesis.photographs import photograph_examples
from gaze_lab.synthesis.settings import SynthesisSettings, WriterSettings
from gaze_lab.synthesis.training_set import DESCRIPTION_FILE, read_description, write_training_set


def synthesize(source: Path, folder: Path, values: Mapping[str, Value]) -> dict[str, Any]:
    """The training set's description. A finished set is never overwritten; another is resumed."""
    settings, writer = SynthesisSettings.pick(values), WriterSettings.pick(values)
    check_source(source)
    made_with = settings.values() | {"writer_model": writer.writer_model}
    made_with |= {"from": source.resolve().name}
    with lock_folder(folder, "synthesize"):
        if not (folder / DESCRIPTION_FILE).exists():
            if (source / "vidlns").is_dir():
                examples, about = narrative_examples(source, folder, settings, writer)
            else:
                examples, about = photograph_examples(source, folder, settings)
            if not examples:
                print(survival_table(about), file=sys.stderr)
                raise InputError(f"{source}: no example survived, so no training set was written.")
            write_training_set(folder, examples, about | {"settings": made_with})
    description = read_description(folder)
    require_same_settings(folder, description.get("settings", {}), made_with)
    return description


def check_source(source: Path, also: str = "") -> None:
    if not (
        source.is_file() or (source / "instances.json").exists() or (source / "vidlns").exists()
    ):
        raise InputError(
            f"{source}: expected {also}a folder with COCO's instances.json, "
            "or one with the vidlns/ of Video Localized Narratives."
        )


def survival_table(description: Mapping[str, Any]) -> str:
    counts = description["survival"]
    first = max(1, next(iter(counts.values())))
    rows = [f"| {step} | {count} | {count / first:.1%} |" for step, count in counts.items()]
    return "\n".join(["| Step | Questions | Survive |", "|---|---|---|", *rows])
