"""A form, how it is put to a model, and how a reply is read."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

Form = Mapping[str, Sequence[str]]
"""Each field's name, and the values that it may take. With none listed, it takes any text."""

Filled = dict[str, str]
Check = Callable[[Filled], bool]
WARMER_EACH_TRY = 0.2
"""The same request would only bring the same mistake again."""


class UnfilledError(Exception):
    """The model answered, but never with a valid form."""


class FormFiller(Protocol):
    def fill(self, instructions: str, case: str, form: Form, check: Check = all) -> Filled:
        """A form with every field filled, which has passed `check`."""
        ...


def chat(instructions: str, case: str, form: Form) -> list[dict[str, str]]:
    fields = "\n".join(
        f'"{name}": ' + (f"one of {', '.join(values)}" if values else "text")
        for name, values in form.items()
    )
    system = f"{instructions}\nReply with one JSON object that has exactly these fields:\n{fields}"
    return [{"role": "system", "content": system}, {"role": "user", "content": case}]


def read_reply(reply: str, form: Form) -> Filled | None:
    """The last JSON object in a reply that fills the form, whatever is written around it."""
    for start in reversed([place for place, letter in enumerate(reply) if letter == "{"]):
        try:
            given, _ = json.JSONDecoder().raw_decode(reply, start)
        except (ValueError, RecursionError):
            continue
        plain = {k.lower(): v for k, v in given.items() if isinstance(v, str | int | float)}
        filled = {name: " ".join(str(plain.get(name, "")).split()) for name in form}
        filled |= {name: filled[name].lower().removesuffix(".0") for name in form if form[name]}
        if all(
            filled[name] in allowed if allowed else filled[name] for name, allowed in form.items()
        ):
            return filled
    return None
