"""A setting is one field of a frozen dataclass. Flags, YAML, parameters and docs derive from it.

Names are unique across all groups, so one flat mapping can fill any of them.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import Field, asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self, TypeVar

import yaml

from gaze_core.errors import InputError, suggestion
from gaze_core.text_files import read_text

Value = int | float | str
V = TypeVar("V", int, float, str)
FORMAT_VERSION = 1


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """PyYAML would keep the last of two equal names, and say nothing."""
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if str(key.value) in seen:
                problem = f"{key.value} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _as_typed(loader: yaml.SafeLoader, node: yaml.Node) -> int | str:
    """YAML 1.1 makes other things of `off`, `no`, `007`, `12:30`, `1.10` and `2026-12-26`."""
    text = str(node.value)
    return int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) else text


for _kind in ("bool", "int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", _as_typed)


def setting(
    default: V,
    description: str,
    *,
    within: tuple[float, float] | None = None,
    choices: Sequence[str] = (),
) -> V:
    metadata = {"description": description, "within": within, "choices": tuple(choices)}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Settings:
    """A group of settings, checked when it is made."""

    def __post_init__(self) -> None:
        for definition in fields(self):
            value = checked(definition, getattr(self, definition.name))
            object.__setattr__(self, definition.name, value)

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        """This group's settings out of a mapping that may hold other groups' too."""
        return cls(**{each.name: values[each.name] for each in fields(cls) if each.name in values})

    def values(self) -> dict[str, Value]:
        return asdict(self)


def definitions(groups: Iterable[type[Settings]]) -> dict[str, Field[Any]]:
    return {each.name: each for group in groups for each in fields(group)}


def allowed(definition: Field[Any]) -> str:
    """What a setting accepts, in words."""
    if definition.metadata["choices"]:
        return "one of " + ", ".join(definition.metadata["choices"])
    if definition.metadata["within"]:
        low, high = definition.metadata["within"]
        kind = "a whole number" if isinstance(definition.default, int) else "a number"
        return f"{kind} from {low:g} to {high:g}"
    return "text"


def checked(definition: Field[Any], given: object) -> Value:
    """`given` as the setting's type. Text is parsed, since flags and launch arguments are text."""
    shown = "empty" if given is None else repr(given)
    refusal = InputError(f"{definition.name} is {shown}, but must be {allowed(definition)}.")
    if isinstance(given, bool) or not isinstance(given, int | float | str | Path):
        raise refusal
    if isinstance(definition.default, str):
        choices = definition.metadata["choices"]
        text = str(given).strip().lower() if choices else str(given)
        if choices and text not in choices:
            raise refusal
        return text
    try:
        number = float(str(given))
    except ValueError:
        raise refusal from None
    low, high = definition.metadata["within"]
    whole = isinstance(definition.default, int)
    if not low <= number <= high or (whole and not number.is_integer()):
        raise refusal
    return int(number) if whole else number


def check_all(
    values: Mapping[Any, object], groups: Iterable[type[Settings]], origin: str = ""
) -> dict[str, Value]:
    """`values` with each one checked and each name known to one of `groups`."""
    known = definitions(groups)
    result: dict[str, Value] = {}
    try:
        for key, value in values.items():
            name = str(key).strip().lower().replace("-", "_")
            if name not in known:
                raise InputError(f"'{key}' is not a setting.{suggestion(name, known)}")
            result[name] = checked(known[name], value)
    except InputError as error:
        raise InputError(f"{origin}: {error}" if origin else str(error)) from None
    return result


def read_settings(path: Path, groups: Iterable[type[Settings]]) -> dict[str, Value]:
    """The checked settings of a YAML file of `name: value` lines."""
    return check_all(read_mapping(path), groups, str(path))


def mapping(content: object, where: str) -> dict[Any, Any]:
    """A section of a YAML file, which may be empty."""
    if not isinstance(content, dict | None):
        raise InputError(f"{where}: expected lines of 'name: value'.")
    return dict(content or {})


def read_mapping(path: Path) -> dict[Any, Any]:
    """A YAML file's top level, without its format_version, which is checked."""
    try:
        values = yaml.load(read_text(path), _Loader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        problem = "nested too deep" if isinstance(error, RecursionError) else "not text"
        raise InputError(f"{where}: not YAML ({getattr(error, 'problem', problem)}).") from None
    if not isinstance(values, dict):
        raise InputError(f"{path}: expected lines of 'name: value'.")
    version = values.pop("format_version", FORMAT_VERSION)
    if str(version) != str(FORMAT_VERSION):
        raise InputError(f"{path}: format_version {version!r} needs a newer askgaze.")
    return values
