"""For `askgaze doctor`: turns measurements of a rig into findings, each fault with its remedy."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple, Self

from gaze_core.node_state import DeviceStatus

_MIN_RATE_HZ = {"frames": 5, "gaze": 25}
_MAX_DELAY_DIFFERENCE_S, _MAX_ROUND_TRIP_MS = 1.0, 20
_MIN_PEAK_DB, _MAX_PEAK_DB = -50, -0.1
_MIN_SHARE_IN_FRAME = 0.5


class Finding(NamedTuple):
    """One line of the doctor's report. A finding with a remedy is a fault."""

    subject: str
    observation: str
    remedy: str = ""

    def __str__(self) -> str:
        verdict = "FAULT" if self.remedy else "ok"
        return f"{verdict:6}{self.subject:12}{f'{self.observation} {self.remedy}'.strip()}"


class StreamTimes(NamedTuple):
    """Each message's stamp, and its delay from that stamp to its arrival."""

    stamps_s: list[float]
    delays_s: list[float]

    def add(self, stamp_s: float, now_s: float) -> None:
        self.stamps_s.append(stamp_s)
        self.delays_s.append(now_s - stamp_s)

    @property
    def rate_hz(self) -> float:
        span_s = max(self.stamps_s) - min(self.stamps_s)
        return (len(self.stamps_s) - 1) / span_s if span_s else 0


@dataclass
class RigMeasurements:
    """What a rig sent in a few seconds. `streams` may hold "frames", "gaze" and "audio"."""

    streams: dict[str, StreamTimes] = field(default_factory=dict)
    gaze_samples_in_frame: int = 0
    audio_peak: float = 0.0
    """The loudest sample, as a fraction of full scale."""
    calibrated: bool = False
    device: DeviceStatus = field(default_factory=DeviceStatus)
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = json.loads(text)
        streams = {name: StreamTimes(*times) for name, times in values.pop("streams").items()}
        return cls(streams, device=DeviceStatus(**values.pop("device")), **values)

    def findings(self, has_audio: bool) -> Iterator[Finding]:
        for warning in self.warnings:
            yield Finding("rig", warning, "See docs/rigs.md.")
        yield from map(self._rate, _MIN_RATE_HZ)
        if gaze := self.streams.get("gaze"):
            share = self.gaze_samples_in_frame / len(gaze.stamps_s)
            remedy = "Put the glasses on, and calibrate them." * (share < _MIN_SHARE_IN_FRAME)
            yield Finding("tracking", f"{share:.0%} of the gaze is on the image.", remedy)
        if "frames" in self.streams:
            lens = "Calibrated." if self.calibrated else "Not calibrated: degrees assume fov_deg."
            yield Finding("lens", lens)
        yield from self._timing()
        if self.device.battery_percent is not None:
            yield Finding("battery", f"{self.device.battery_percent}%.")
        yield self._audio() if has_audio else Finding("microphone", "None: questions are typed.")

    def _rate(self, name: str) -> Finding:
        if not (stream := self.streams.get(name)):
            remedy = "Check the address or topic, the cable, and that both are on one network."
            return Finding(name, "None arrived.", remedy)
        min_hz = _MIN_RATE_HZ[name]
        remedy = f"Under {min_hz} Hz: use a cable or 5 GHz Wi-Fi, and close other programs."
        return Finding(name, f"{stream.rate_hz:.0f} Hz.", remedy * (stream.rate_hz < min_hz))

    def _timing(self) -> Iterator[Finding]:
        offset_ms, round_trip_ms = self.device.clock_offset_ms, self.device.clock_round_trip_ms
        if offset_ms is not None and round_trip_ms is not None:
            observation = (
                f"The headset's is {-offset_ms / 1000:+.3f} s from ours, "
                f"to within {round_trip_ms / 2 + 1:g} ms."
            )
            remedy = "Use a cable, or a dedicated router." * (round_trip_ms > _MAX_ROUND_TRIP_MS)
            yield Finding("clock", observation, remedy)
        delays_s = {name: median(times.delays_s) for name, times in self.streams.items()}
        if len(delays_s) > 1:
            listing = ", ".join(f"{name} {1000 * delay:.0f} ms" for name, delay in delays_s.items())
            differ = max(delays_s.values()) - min(delays_s.values()) > _MAX_DELAY_DIFFERENCE_S
            remedy = "Stamp every stream at capture, on one clock." * differ
            yield Finding("delay", f"{listing}.", remedy)

    def _audio(self) -> Finding:
        if "audio" not in self.streams:
            remedy = "Switch it on in the headset's app, or choose one with --microphone."
            return Finding("microphone", "No audio arrived.", remedy)
        peak_db = 20 * math.log10(max(self.audio_peak, 1e-5))
        remedy = "Unmute it or turn it up, and speak during the check." * (peak_db < _MIN_PEAK_DB)
        remedy += "It clips: turn it down." * (peak_db > _MAX_PEAK_DB)
        return Finding("microphone", f"It peaks at {peak_db:.0f} dBFS.", remedy)
