"""The ways in which eye trackers' tables mark a lost sample."""

from gaze_tracker.recordings.tables import Row

_NO = {"false", "no", "n", "f", "invalid", "0", "0.0", "0,0"}
_NOT_A_BLINK = _NO | {"", "na", "nan"}
_VALID_COLUMNS = ("valid", "is_valid", "gaze_valid", "validity", "worn")
_BLINK_COLUMNS = ("blink", "is_blink", "in_blink", "blink_id")
_EYE_COLUMNS = ("validity_left", "validity_right")
_MIN_SENTINEL = 9999
"""Such as -9999, -32768 and EyeLink's 100,000,000."""


def is_placeholder(x: float, y: float) -> bool:
    """Whether a position is one that trackers write in place of none, as SMI writes 0,0."""
    return x == y and (x in (0, -1) or abs(x) >= _MIN_SENTINEL)


class LostSampleMarks:
    """Reads whichever of the usual columns a table has."""

    def __init__(self, header: list[str]) -> None:
        self._valid, self._blink, self._eyes = (
            [name for name in names if name in header]
            for names in (_VALID_COLUMNS, _BLINK_COLUMNS, _EYE_COLUMNS)
        )
        self._has_any = bool(self._valid or self._blink or self._eyes)

    def is_lost(self, row: Row) -> bool:
        # Each eye's 0 is not read: Tobii Studio means "valid" by it, and Tobii's SDK "invalid".
        return self._has_any and (
            any(row.text(name).lower() in _NO for name in self._valid)
            or any(row.text(name).lower() not in _NOT_A_BLINK for name in self._blink)
            or {row.text(name).lower() for name in self._eyes} in ({"invalid"}, {"4"})
        )
