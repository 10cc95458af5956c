"""Markdown tables, for printing results in a terminal."""

from collections.abc import Iterable, Sequence


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Format a table, escaping any `|` in its cells. There is no final newline."""
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |"
        for line in (header, ["---"] * len(header), *rows)
    )
