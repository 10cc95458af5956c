"""Flat JSON schemas: how one is described in a prompt, and how a reply is parsed against it."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

Schema = Mapping[str, Sequence[str]]
"""The allowed values of each field, by name. A field with none listed accepts any text."""

Fields = dict[str, str]
"""A reply that matches a schema."""

Validator = Callable[[Fields], bool]

RETRY_TEMPERATURE_STEP = 0.2
"""Added on each retry, because greedy decoding would repeat the same invalid reply."""


class InvalidReplyError(Exception):
    """The model replied, but no attempt was valid. The message is the start of the last reply."""


class StructuredModel(Protocol):
    """A chat model whose replies follow a schema."""

    def generate(
        self, instructions: str, message: str, schema: Schema, validate: Validator = all
    ) -> Fields:
        """Reply to `message` with every field of `schema`, retrying until `validate` accepts.

        Raises `InvalidReplyError` when the attempts run out.
        """
        ...


def chat_messages(instructions: str, message: str, schema: Schema) -> list[dict[str, str]]:
    """Build a system turn from the instructions and the schema, and a user turn from `message`."""
    fields = "\n".join(
        f'"{name}": ' + (f"one of {', '.join(values)}" if values else "text")
        for name, values in schema.items()
    )
    system = f"{instructions}\nReply with one JSON object that has exactly these fields:\n{fields}"
    return [{"role": "system", "content": system}, {"role": "user", "content": message}]


def parse_reply(reply: str, schema: Schema) -> Fields | None:
    """Return the last JSON object in `reply` that matches the schema, or None.

    Text around the object is ignored. Field names and listed values are matched without case, and
    numbers are read as text.
    """
    for start in reversed([index for index, character in enumerate(reply) if character == "{"]):
        try:
            decoded, _ = json.JSONDecoder().raw_decode(reply, start)
        except (ValueError, RecursionError):
            continue
        scalars = {k.lower(): v for k, v in decoded.items() if isinstance(v, str | int | float)}
        fields = {name: " ".join(str(scalars.get(name, "")).split()) for name in schema}
        fields |= {name: fields[name].lower().removesuffix(".0") for name in schema if schema[name]}
        if all(
            fields[name] in allowed if allowed else fields[name] for name, allowed in schema.items()
        ):
            return fields
    return None
