"""What a user chooses about a live headset."""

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
        "Its driver; neon serves Invisible too. With topics, another ROS driver publishes it.",
        choices=DRIVERS,
    )
    address: str = setting(
        "",
        "HOST or HOST:PORT; for a webcam, its number or URL. "
        "Without it, a Neon is looked for on the network, and Core and a webcam on this machine.",
    )
    rtsp_port: int = setting(8554, "tobii3: the port of its streams.", within=(1, 65535))
    pointer_port: int = setting(
        8765, "webcam: the port, on this machine only, of the page to point on.", within=(1, 65535)
    )
    backup: bool = setting(
        False, "The device records too, with our markers, until the graph stops."
    )
    max_frame_hz: float = setting(
        0.0,
        "Publish at most this many frames a second, to spare the CPU and the disk; 0 for all.",
        within=(0, 1000),
    )
    stall_s: float = setting(3.0, "Frames or gaze this late make it reconnect.", within=(0.2, 3600))
    clock_period_s: float = setting(
        10.0, "How often its clock is measured against ours.", within=(0.1, 3600)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.headset == "tobii3" and not self.address:
            raise InputError("Give --address: the glasses' serial number with .local, or their IP.")
        if self.headset != "webcam":
            self.host_and_port(0)

    def host_and_port(self, usual_port: int) -> tuple[str, int]:
        try:
            parts = urlsplit(self.address.strip() if "//" in self.address else f"//{self.address}")
            return (parts.hostname or "").strip(), parts.port or usual_port
        except ValueError:
            raise InputError(f"address is '{self.address}', not HOST or HOST:PORT.") from None
