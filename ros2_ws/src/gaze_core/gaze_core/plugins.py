"""Registries of named implementations, which other packages extend through entry points."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Generic, TypeVar

from gaze_core.errors import InputError, one_line

T = TypeVar("T")
_accepts_any_name = ContextVar("accepts_any_name", default=False)


class Registry(Collection[str], Generic[T]):
    """The names that a setting can choose from, and the object behind each name.

    `builtins` maps a name to `module:attribute`, which is imported only by `load`. A package adds
    a name with an entry point in `group`; it cannot replace a built-in one. `keywords` are further
    choices that the caller interprets itself, such as `auto`.
    """

    def __init__(
        self, group: str, builtins: Mapping[str, str], keywords: tuple[str, ...] = ()
    ) -> None:
        self.group, self._builtins, self._keywords = group, builtins, keywords

    def load(self, name: str) -> T:
        """Import the implementation. A missing or broken plugin raises `InputError`."""
        implementation: T
        if name in self._builtins:
            implementation = resolve_name(self._builtins[name])
        elif name not in self._plugins:
            raise InputError(f"'{name}' is not in {self.group}: choose from {', '.join(self)}.")
        else:
            try:
                implementation = resolve_name(self._plugins[name])
            except Exception as error:  # Importing another package can raise anything.
                raise InputError(
                    f"The plugin '{name}' ({self._plugins[name]}) cannot be loaded: "
                    f"{one_line(error)}"
                ) from None
        return implementation

    @cached_property
    def _plugins(self) -> dict[str, str]:
        return {point.name.lower(): point.value for point in entry_points(group=self.group)}

    def __contains__(self, name: object) -> bool:
        is_ours = name in self._builtins or name in self._keywords
        return is_ours or _accepts_any_name.get() or name in self._plugins

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self._keywords, *self._builtins, *sorted(self._plugins)]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True  # `__len__` would scan every installed package.


@contextmanager
def unchecked_plugin_names() -> Iterator[None]:
    """Let any name pass validation, for a process that cannot see the installed plugins.

    `ros2 launch` runs on the system's Python, and the nodes check the names in their own.
    """
    token = _accepts_any_name.set(True)
    try:
        yield
    finally:
        _accepts_any_name.reset(token)
