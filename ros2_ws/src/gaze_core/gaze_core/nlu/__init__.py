"""Understanding utterances: a learned classifier, and each language's closed word classes."""

from gaze_core.nlu.intent import (
    Act,
    Action,
    Description,
    Intent,
    Kind,
    Mention,
    Reference,
    Relation,
    Use,
)
from gaze_core.nlu.parser import parse

__all__ = [
    "Act",
    "Action",
    "Description",
    "Intent",
    "Kind",
    "Mention",
    "Reference",
    "Relation",
    "Use",
    "parse",
]
