"""Groups RTP packets into H.264 frames (RFC 6184), and tells which can be decoded undamaged."""

from dataclasses import dataclass, field

_NON_IDR_SLICE, _IDR_SLICE, _FU_A = 1, 5, 28
_NAL_TYPE_MASK, _SEQUENCE_MODULUS = 31, 2**16


@dataclass
class CodedFrame:
    """The payloads that share one RTP timestamp."""

    timestamp: int
    stamp_ns: int
    is_complete: bool
    payloads: list[bytes] = field(default_factory=list)

    @property
    def is_keyframe(self) -> bool:
        return _IDR_SLICE in self._nal_types()

    @property
    def has_picture(self) -> bool:
        """False if it holds only parameter sets or the like."""
        return bool(self._nal_types() & {_NON_IDR_SLICE, _IDR_SLICE})

    def _nal_types(self) -> set[int]:
        return {
            payload[1 if payload[0] & _NAL_TYPE_MASK == _FU_A else 0] & _NAL_TYPE_MASK
            for payload in self.payloads
            if len(payload) > 1
        }


class FrameAssembler:
    """A gap in the sequence numbers makes every frame that it may touch incomplete."""

    def __init__(self) -> None:
        self._frame: CodedFrame | None = None
        self._next_sequence: int | None = None
        self._had_marker = False

    def add(
        self, sequence: int, timestamp: int, marker: bool, payload: bytes, stamp_ns: int
    ) -> CodedFrame | None:
        """Add a packet. If it starts a frame, return the previous one."""
        is_next = sequence == self._next_sequence
        self._next_sequence = (sequence + 1) % _SEQUENCE_MODULUS
        frame, ended = self._frame, None
        if not frame or frame.timestamp != timestamp:
            if ended := frame:
                ended.is_complete &= is_next or self._had_marker
            frame = self._frame = CodedFrame(timestamp, stamp_ns, True)
        frame.is_complete &= is_next
        frame.payloads.append(payload)
        self._had_marker = marker
        return ended
