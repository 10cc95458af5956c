"""Reads a user's own example sentences."""

from pathlib import Path

from gaze_core.errors import InputError
from gaze_core.language import has_a_word
from gaze_core.nlu.labels import LABELS
from gaze_core.settings.yaml_files import read_mapping
from gaze_lab.intent.corpora import COMMAND, QUESTION
from gaze_lab.intent.patterns import Example

MAX_SENTENCES = 10_000
_NAMES = {label: (label,) for label in LABELS} | {"question": QUESTION, "command": COMMAND}


def read_own_examples(path: Path) -> list[Example]:
    """Each key is a label. Its value is a list of sentences, or text with one on each line."""
    examples = []
    for key, value in read_mapping(path).items():
        if not (labels := _NAMES.get("_".join(str(key).lower().split()))):
            raise InputError(f"{path}: '{key}' is not one of {', '.join(_NAMES)}.")
        for sentence in value if isinstance(value, list | dict) else str(value or "").splitlines():
            if isinstance(value, dict) or isinstance(sentence, dict | list):
                raise InputError(
                    f"{path}: {key} must be a list. Quote a sentence that has a colon."
                )
            if sentence is not None and has_a_word(str(sentence)):
                examples.append(Example(" ".join(str(sentence).split()), labels))
    if not 0 < len(examples) <= MAX_SENTENCES:
        raise InputError(f"{path}: it has {len(examples)} sentences. Give 1 to {MAX_SENTENCES}.")
    return examples
