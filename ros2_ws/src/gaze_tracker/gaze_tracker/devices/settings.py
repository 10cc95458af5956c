"""Settings for a live headset."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from gaze_core.errors import InputError
from gaze_core.settings import Settings, setting
from gaze_tracker.devices.registry import DRIVERS


@dataclass(frozen=True)
class DeviceSettings(Settings):
    """Headset"""

    headset: str = setting(
        "topics",
        "The headset's driver; neon also serves Pupil Invisible. "
        "Use topics if another ROS driver publishes the streams.",
        choices=DRIVERS,
    )
    address: str = setting(
        "",
        "HOST or HOST:PORT; for a webcam, its number or URL. "
        "If empty, a Neon is discovered on the network, and Pupil Core or a webcam is local.",
    )
    rtsp_port: int = setting(8554, "tobii3: the port of its RTSP streams.", within=(1, 65535))
    pointer_port: int = setting(
        8765,
        "webcam: the localhost port of the page for pointing with the mouse.",
        within=(1, 65535),
    )
    backup: bool = setting(
        False, "Also record on the device, with event markers, until the graph stops."
    )
    max_frame_hz: float = setting(
        0.0,
        "Publish at most this many frames a second, to spare the CPU and the disk; 0 for all.",
        within=(0, 1000),
    )
    stall_s: float = setting(
        3.0, "Reconnect if frames or gaze stop, or lag, for this long.", within=(0.2, 3600)
    )
    clock_period_s: float = setting(
        10.0, "How often the offset of the device's clock is measured.", within=(0.1, 3600)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.headset == "tobii3" and not self.address:
            raise InputError("Give --address: the glasses' serial number with .local, or their IP.")
        # A webcam or a plugin's headset may have another kind of address, such as a serial port.
        if self.headset in ("topics", "neon", "core", "tobii3"):
            self.host_and_port(0)

    def host_and_port(self, default_port: int) -> tuple[str, int]:
        """Parse `address`, or raise `InputError`. The host is empty if there is no address."""
        try:
            parts = urlsplit(self.address.strip() if "//" in self.address else f"//{self.address}")
            return (parts.hostname or "").strip(), parts.port or default_port
        except ValueError:
            raise InputError(f"address is '{self.address}', not HOST or HOST:PORT.") from None
