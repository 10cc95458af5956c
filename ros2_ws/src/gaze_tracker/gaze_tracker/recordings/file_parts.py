"""Finds the numbered files of a recording that is split into parts."""

import re
from pathlib import Path


def numbered_parts(folder: Path, pattern: str) -> list[Path]:
    """The paths matching a glob, sorted by the numbers in them, so that part 10 follows part 9."""
    return sorted(
        folder.glob(pattern),
        key=lambda path: [int(n) for n in re.findall(r"\d+", str(path.relative_to(folder)))],
    )
