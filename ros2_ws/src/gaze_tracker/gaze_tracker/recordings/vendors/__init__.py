"""Each vendor's own folder of a recording, known by a file that only it has."""

from importlib import import_module
from pathlib import Path

from gaze_tracker.recordings.recording import Recording

# In this order: Pupil Player adds Core's files to the Neon and Invisible recordings that it opens.
_SIGNS = {
    "invisible": ("PI world v1 ps*", "PI left v1 ps*"),
    "neon": ("Neon Scene Camera*", "gaze*.raw"),
    "pupil_core": ("gaze.pldata", "gaze_positions.csv"),
    "pupil_cloud": ("world_timestamps.csv",),
    "tobii2": ("segments/*/livedata.json.gz", "recordings/*/segments/*/livedata.json.gz"),
    "tobii3": ("gazedata.gz", "recording.g3"),
    "aria": ("*.vrs",),
}


def detect_vendor(path: Path) -> str | None:
    if path.suffix == ".vrs":
        return "aria"
    return next((name for name, signs in _SIGNS.items() if _holds(path, signs)), None)


def open_vendors(path: Path, vendor: str) -> Recording:
    """A reader is imported only when it is needed: some vendors' libraries are slow, or extras."""
    recording: Recording = import_module(f"{__name__}.{vendor}").open_folder(path)
    return recording


def _holds(folder: Path, patterns: tuple[str, ...]) -> bool:
    return any(any(folder.glob(pattern)) for pattern in patterns)
