"""RTSP (RFC 2326) with RTP over UDP, and the sender reports that tie it to a clock (RFC 3550)."""

import asyncio
import re
import secrets
import socket
import struct
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field

from gaze_core.clock import SECOND_NS
from gaze_core.local_server import HOST
from gaze_tracker.devices.link import run_until_first_done

_NTP_EPOCH_S = 2_208_988_800
_PAYLOAD_TYPE = 96


@dataclass
class Track:
    """`stream` is what a URL must hold to get it. `captures` gives a device stamp and payloads."""

    stream: str
    media: str
    encoding: str
    rate_hz: int
    captures: AsyncIterator[tuple[int, list[bytes]]]
    parameters: str = ""
    ports: set[int] = field(default_factory=set)

    def description(self, url: str) -> str:
        lines = [
            f"m={self.media} 0 RTP/AVP {_PAYLOAD_TYPE}",
            f"a=rtpmap:{_PAYLOAD_TYPE} {self.encoding}/{self.rate_hz}",
            *([f"a=fmtp:{_PAYLOAD_TYPE} {self.parameters}"] if self.parameters else []),
            f"a=control:{url}",
        ]
        return "".join(f"{line}\r\n" for line in lines)


async def serve_rtsp(port: int, tracks: list[Track], listening: asyncio.Event) -> None:
    writers: list[asyncio.StreamWriter] = []

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writers.append(writer)
        session = _Session(f"rtsp://{HOST}:{port}", tracks)
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                writer.write(session.reply((await reader.readuntil(b"\r\n\r\n")).decode()))
        session.end()
        writer.close()
        writers.remove(writer)

    server = await asyncio.start_server(converse, HOST, port)
    listening.set()
    try:
        await run_until_first_done(*map(_send, tracks))
    finally:
        server.close()
        for writer in writers:
            writer.close()


class _Session:
    def __init__(self, root: str, tracks: list[Track]) -> None:
        self._root, self._tracks = root, tracks
        self._set_up: list[tuple[Track, int]] = []

    def reply(self, request: str) -> bytes:
        method, url, _ = request.split(maxsplit=2)
        found = dict(re.findall(r"(?im)^([\w-]+): *(.*?)\r$", request.lower()))
        headers, body = {"CSeq": found["cseq"], "Session": "1;timeout=60"}, ""
        if method == "OPTIONS":
            headers["Public"] = "OPTIONS, DESCRIBE, SETUP, PLAY, TEARDOWN, GET_PARAMETER"
        elif method == "DESCRIBE":
            headers["Content-Type"] = "application/sdp"
            body = f"v=0\r\no=- 0 0 IN IP4 {HOST}\r\ns=simulated\r\nt=0 0\r\n" + "".join(
                track.description(f"{self._root}/track/{number}")
                for number, track in enumerate(self._tracks)
                if track.stream in url
            )
        elif method == "SETUP":
            headers["Transport"] = found["transport"]
            port = int(re.findall(r"client_port=(\d+)", found["transport"])[0])
            self._set_up.append((self._track_at(url), port))
        elif method == "PLAY":
            for track, port in self._set_up:
                track.ports.add(port)
        elif method == "TEARDOWN":
            self.end()
        headers["Content-Length"] = str(len(body))
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        return f"RTSP/1.0 200 OK\r\n{lines}\r\n{body}".encode()

    def _track_at(self, url: str) -> Track:
        """Pupil Labs' gaze client sets up the stream's own URL, which stands for its one track."""
        if numbered := re.search(r"/track/(\d+)", url):
            return self._tracks[int(numbered[1])]
        return next(track for track in self._tracks if track.stream in url)

    def end(self) -> None:
        for track, port in self._set_up:
            track.ports.discard(port)


async def _send(track: Track) -> None:
    """Each track counts its ticks from a random start, so only its reports say when they were."""
    source, zero, sequence, reported_ns = secrets.randbits(32), None, 0, 0
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind((HOST, 0))
        async for stamp_ns, payloads in track.captures:
            ticks = stamp_ns * track.rate_hz // SECOND_NS
            zero = ticks - secrets.randbits(31) if zero is None else zero
            ticks, packets = (ticks - zero) % 2**32, []
            if stamp_ns - reported_ns > SECOND_NS // 2:
                reported_ns, ntp = stamp_ns, (stamp_ns << 32) // SECOND_NS + (_NTP_EPOCH_S << 32)
                packets.append((1, struct.pack("!BBHIQIII", 128, 200, 6, source, ntp, ticks, 0, 0)))
            for number, payload in enumerate(payloads, 1):
                sequence, kind = (
                    (sequence + 1) % 2**16,
                    _PAYLOAD_TYPE | (number == len(payloads)) << 7,
                )
                packets.append(
                    (0, struct.pack("!BBHII", 128, kind, sequence, ticks, source) + payload)
                )
            for port in track.ports:
                for above, packet in packets:
                    udp.sendto(packet, (HOST, port + above))
