"""Judges what a rig sent in a few seconds. Each fault comes with its remedy."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple, Self

_LEAST_HZ = {"frames": 5, "gaze": 25}
_MOST_APART_S, _MOST_ROUND_TRIP_MS = 1.0, 20
_QUIETEST_DB, _LOUDEST_DB = -50, -0.1
_LEAST_ON_FRAME = 0.5


class Finding(NamedTuple):
    """Without a remedy, all is well."""

    subject: str
    found: str
    remedy: str = ""

    def __str__(self) -> str:
        verdict = "FAULT" if self.remedy else "ok"
        return f"{verdict:6}{self.subject:12}{self.found} {self.remedy}".rstrip()


class Arrivals(NamedTuple):
    stamps_s: list[float]
    ages_s: list[float]

    def add(self, stamp_s: float, now_s: float) -> None:
        self.stamps_s.append(stamp_s)
        self.ages_s.append(now_s - stamp_s)

    @property
    def rate_hz(self) -> float:
        span_s = max(self.stamps_s) - min(self.stamps_s)
        return (len(self.stamps_s) - 1) / span_s if span_s else 0


@dataclass
class Measured:
    streams: dict[str, Arrivals] = field(default_factory=dict)
    gaze_on_frame: int = 0
    peak: float = 0.0
    """The loudest sample, as a share of full scale."""
    calibrated: bool = False
    figures: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = json.loads(text)
        streams = {name: Arrivals(*each) for name, each in values.pop("streams").items()}
        return cls(streams, **values)

    def findings(self, has_sound: bool) -> Iterator[Finding]:
        for warning in self.warnings:
            yield Finding("rig", warning, "See docs/rigs.md.")
        yield from map(self._rate, _LEAST_HZ)
        if gaze := self.streams.get("gaze"):
            share = self.gaze_on_frame / len(gaze.stamps_s)
            remedy = "Put the glasses on, and calibrate them." * (share < _LEAST_ON_FRAME)
            yield Finding("tracking", f"{share:.0%} of the gaze is on the image.", remedy)
        if "frames" in self.streams:
            lens = "Calibrated." if self.calibrated else "Not calibrated: degrees assume fov_deg."
            yield Finding("lens", lens)
        yield from self._clock()
        if (battery := self.figures.get("battery percent")) is not None:
            yield Finding("battery", f"{battery}%.")
        yield self._level() if has_sound else Finding("microphone", "None: questions are typed.")

    def _rate(self, name: str) -> Finding:
        if not (stream := self.streams.get(name)):
            remedy = "Check the address or topic, the cable, and that both are on one network."
            return Finding(name, "None came.", remedy)
        slow = stream.rate_hz < _LEAST_HZ[name]
        remedy = (
            f"Under {_LEAST_HZ[name]} Hz: use a cable or 5 GHz Wi-Fi, and close other programs."
        )
        return Finding(name, f"{stream.rate_hz:.0f} Hz.", remedy * slow)

    def _clock(self) -> Iterator[Finding]:
        if (trip_ms := self.figures.get("clock round trip ms")) is not None:
            offset_s = -self.figures["clock offset ms"] / 1000
            found = (
                f"The headset's is {offset_s:+.3f} s from ours, to within {trip_ms / 2 + 1:g} ms."
            )
            remedy = "Use a cable, or a router of its own." * (trip_ms > _MOST_ROUND_TRIP_MS)
            yield Finding("clock", found, remedy)
        ages_s = {name: median(each.ages_s) for name, each in self.streams.items()}
        if len(ages_s) > 1:
            found = ", ".join(f"{name} {1000 * age:.0f} ms" for name, age in ages_s.items())
            apart = max(ages_s.values()) - min(ages_s.values()) > _MOST_APART_S
            yield Finding("delay", f"{found}.", "Stamp them at capture, on one clock." * apart)

    def _level(self) -> Finding:
        if "sound" not in self.streams:
            remedy = "Switch it on in the headset's app, or choose one with --microphone."
            return Finding("microphone", "No sound came.", remedy)
        level_db = 20 * math.log10(max(self.peak, 1e-5))
        remedy = "Unmute it or turn it up, and speak during the check." * (level_db < _QUIETEST_DB)
        remedy += "It clips: turn it down." * (level_db > _LOUDEST_DB)
        return Finding("microphone", f"It peaks at {level_db:.0f} dBFS.", remedy)
