"""Time units. Stamps are integer nanoseconds; seconds appear only in settings and files."""

SECOND_NS = 1_000_000_000


def to_ns(seconds: float) -> int:
    return round(seconds * SECOND_NS)


def to_s(nanoseconds: int) -> float:
    return nanoseconds / SECOND_NS
