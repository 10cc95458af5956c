"""Text as editors and spreadsheets save it. JSON's and YAML's parsers decode for themselves."""

from codecs import lookup
from os.path import commonprefix
from pathlib import Path

import chardet

from gaze_core.errors import InputError
from gaze_core.files.text import MAX_TEXT_MB, read_bytes

_LATIN_PAGES = "cp1250", "cp1252", "cp1254", "cp1257"
_OTHER_PAGES = "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030"
_ENCODINGS = "ascii", "utf-8", "utf-8-sig", "utf-16", *_LATIN_PAGES, *_OTHER_PAGES
"""Excel saves "Unicode text" as UTF-16, and a plain CSV in Windows' code page for the language."""
_MIN_RELATIVE_CONFIDENCE = 0.25
"""A guess with this share of the best one's confidence may be right too, as on short files."""
_QUOTED_CHARACTERS = 16


def read_text(path: Path, max_mb: int = MAX_TEXT_MB) -> str:
    """Line ends are kept. Raise InputError as `read_bytes` does, or if the encoding is in doubt."""
    data = read_bytes(path, max_mb)
    guesses = chardet.detect_all(
        data, ignore_threshold=True, include_encodings=_ENCODINGS, max_bytes=len(data) + 1
    )
    least = _MIN_RELATIVE_CONFIDENCE * guesses[0]["confidence"]
    pages = [lookup(g["encoding"] or "utf-8").name for g in guesses if g["confidence"] >= least]
    if pages[0] in _LATIN_PAGES:  # Other pages would mix two alphabets within a word.
        pages = [page for page in pages if page in _LATIN_PAGES]
    try:
        text, *others = dict.fromkeys(data.decode(page) for page in pages)
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    if others:
        same = len(commonprefix([text, others[0]]))  # noqa: RUF071
        start = max(0, same - _QUOTED_CHARACTERS // 2)
        one, other = (each[start : start + _QUOTED_CHARACTERS] for each in (text, others[0]))
        raise InputError(
            f"{path}: the file does not name its encoding, and may say {one!r} or "
            f"{other!r}. Save it as UTF-8 (in Excel, as 'CSV UTF-8')."
        )
    return text
