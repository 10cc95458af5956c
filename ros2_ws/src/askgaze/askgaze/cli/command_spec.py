"""The records that declare a command's interface. `command_table` holds one for each command."""

from dataclasses import dataclass
from typing import Any

from gaze_core.settings import Groups


class Argument:
    """A positional argument or a flag that is not a setting. `options` go to `add_argument`."""

    def __init__(self, name: str, metavar: str, description: str, **options: Any) -> None:
        self.name = name
        self.options: dict[str, Any] = {"help": description, **options}
        if metavar:
            self.options["metavar"] = metavar


class Switch(Argument):
    """A flag that takes no value."""

    def __init__(self, name: str, description: str, **options: Any) -> None:
        super().__init__(name, "", description, action="store_true", **options)


class OneOf:
    """Mutually exclusive flags."""

    def __init__(self, *arguments: Argument, required: bool) -> None:
        self.arguments, self.required = arguments, required


@dataclass(frozen=True, kw_only=True)
class CommandSpec:
    """The interface of the command that `askgaze.commands.<name>.run` implements.

    Every setting in `settings` becomes a flag. `--help` shows only those in `main_settings`, in
    that order. `usage` and each of the `examples` leave out the leading `askgaze <name>`.
    """

    name: str
    summary: str
    usage: str
    examples: tuple[str, ...]
    arguments: tuple[Argument | OneOf, ...] = ()
    settings: Groups = ()
    main_settings: tuple[str, ...] = ()
