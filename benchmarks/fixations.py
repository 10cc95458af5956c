"""Fixation detection against the two human coders of Lund 2013, with pymovements and REMoDNaV.

The score is sample-level Cohen's kappa, for fixation against all other events, averaged over the
coders. Thresholds were tuned on `TUNING_PARTICIPANTS`, and the table reports the others.
"""

import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat

from benchmarks.result_files import ResultFile, parse_data_folder, print_table
from gaze_core.camera import Camera
from gaze_core.records import GazeSample
from gaze_tracker.fixations import detect_fixations
from gaze_tracker.settings import FixationSettings

Labels = NDArray[np.bool_]
# The threshold (°/s for I-VT, ° for I-DT), and the minimum duration in seconds.
PYMOVEMENTS = {
    "ivt": {"its defaults": (20.0, 0.1), "tuned": (35.0, 0.04)},
    "idt": {"its defaults": (1.0, 0.1), "tuned": (0.6, 0.04)},
}
TUNING_PARTICIPANTS = ("TH34", "TL20", "UH21", "UH29", "UL23", "UL39", "UL47")
FIXATION, PURSUIT = 1, 4


@dataclass(frozen=True)
class Trial:
    """One recording of gaze on a screen, with each coder's fixation labels."""

    rate_hz: float
    camera: Camera
    pixels: NDArray[np.float64]
    """NaN where the eye was lost."""
    coders: tuple[Labels, Labels]
    pursuit: bool
    """Whether smooth pursuit counts as fixation, as it should when the aim is the gaze target."""

    @property
    def degrees(self) -> NDArray[np.float64]:
        camera = self.camera
        plane = (self.pixels - [camera.cx_px, camera.cy_px]) / [camera.fx_px, camera.fy_px]
        return np.asarray(np.degrees(np.arctan(plane)))


def read_trials(
    folder: Path, target_hz: float = 500, pursuit: bool = False, tuning: bool = False
) -> list[Trial]:
    """Read the trials, decimated to about `target_hz`.

    The rate comes from the timestamps, because a few files say 500 Hz but were recorded at 200 Hz.
    """
    trials = []
    for path in sorted(folder.glob("*_MN.mat")):
        if path.name.startswith(TUNING_PARTICIPANTS) != tuning:
            continue
        one, other = (
            loadmat(coder_path, simplify_cells=True)["ETdata"]
            for coder_path in (path, path.with_name(path.name.replace("_MN", "_RA")))
        )
        rate_hz = 1e6 / np.nanmedian(np.diff(one["pos"][:, 0]))
        step = max(1, round(rate_hz / target_hz))
        selection = slice(0, min(len(one["pos"]), len(other["pos"])), step)
        pixels = one["pos"][selection, 3:5].copy()
        pixels[(pixels == 0).all(axis=1)] = np.nan
        width, height = (int(side) for side in one["screenRes"])
        fx, fy = one["viewDist"] * one["screenRes"] / one["screenDim"]
        camera = Camera(width, height, fx, fy, width / 2, height / 2)
        fixation_codes = [FIXATION, PURSUIT] if pursuit else [FIXATION]
        coders = (
            np.isin(one["pos"][selection, 5], fixation_codes),
            np.isin(other["pos"][selection, 5], fixation_codes),
        )
        trials.append(Trial(rate_hz / step, camera, pixels, coders, pursuit))
    return trials


def detect_askgaze(trial: Trial, settings: FixationSettings) -> Labels:
    stamps = np.round(np.arange(len(trial.pixels)) * 1e9 / trial.rate_hz).astype(int)
    points = trial.pixels / [trial.camera.width_px, trial.camera.height_px]
    samples = [
        GazeSample(t, x, y) for t, (x, y) in zip(stamps.tolist(), points.tolist(), strict=True)
    ]
    labels = np.zeros(len(samples), bool)
    for fixation in detect_fixations(samples, trial.camera, settings):
        labels |= (fixation.start_ns <= stamps) & (stamps <= fixation.end_ns)
    return labels


def detect_pymovements(
    trial: Trial, detector: str, threshold: float, min_duration_s: float
) -> Labels:
    from pymovements import events
    from pymovements.transforms.numpy import pos2vel

    steps = np.arange(len(trial.pixels))
    timing = {"timesteps": steps, "minimum_duration": max(2, round(min_duration_s * trial.rate_hz))}
    if detector == "ivt":
        velocities = pos2vel(trial.degrees, sampling_rate=trial.rate_hz)
        detected = events.ivt(velocities, velocity_threshold=threshold, **timing)
    else:
        detected = events.idt(trial.degrees, dispersion_threshold=threshold, **timing)
    labels = np.zeros(len(steps), bool)
    for onset, offset in detected.frame.select("onset", "offset").iter_rows():
        labels[int(onset) : int(offset) + 1] = True
    return labels


def detect_remodnav(trial: Trial) -> Labels:
    from remodnav import EyegazeClassifier

    logging.getLogger("remodnav").setLevel(logging.ERROR)
    classifier = EyegazeClassifier(np.degrees(1 / trial.camera.fx_px), trial.rate_hz)
    window = int(0.019 * trial.rate_hz) | 1
    pixels = trial.pixels.copy()
    # REMoDNaV's smoothing fails on lost samples near either end, so those are filled in.
    valid, margin = pixels[np.isfinite(pixels[:, 0])], 2 * window
    for end, nearest_valid in [(pixels[:margin], valid[0]), (pixels[-margin:], valid[-1])]:
        end[np.isnan(end[:, 0])] = nearest_valid
    data = np.rec.fromarrays(pixels.T, names="x,y")
    labels = np.zeros(len(data), bool)
    for event in classifier(classifier.preproc(data, savgol_length=(window + 0.1) / trial.rate_hz)):
        if event["label"] in (("FIXA", "PURS") if trial.pursuit else ("FIXA",)):
            start, end = (round(event[edge] * trial.rate_hz) for edge in ("start_time", "end_time"))
            labels[start:end] = True
    return labels


def cohens_kappa(one: Labels, other: Labels) -> float:
    expected = one.mean() * other.mean() + (1 - one.mean()) * (1 - other.mean())
    return float(((one == other).mean() - expected) / (1 - expected))


def mean_kappa(trials: list[Trial], detect: Callable[[Trial], Labels]) -> float:
    with warnings.catch_warnings(action="ignore"):
        labels = np.concatenate([detect(trial) for trial in trials])
    return sum(cohens_kappa(labels, _coder_labels(trials, index)) for index in (0, 1)) / 2


def _coder_labels(trials: list[Trial], index: int) -> Labels:
    return np.concatenate([trial.coders[index] for trial in trials])


def main() -> None:
    folder, results = parse_data_folder(__doc__), ResultFile("fixations")
    sets = {f"Pictures, {hz} Hz": read_trials(folder / "img", hz) for hz in (500, 100, 30)}
    sets["Videos with pursuit, 500 Hz"] = read_trials(folder / "video", pursuit=True)
    sets["Videos without pursuit, 500 Hz"] = read_trials(folder / "video")
    detectors: dict[str, Callable[[Trial], Labels]] = {}
    for kind in ("ivt", "idt"):
        detectors[f"askgaze {kind}"] = partial(
            detect_askgaze, settings=FixationSettings(detector=kind)
        )
        for variant, (threshold, min_duration_s) in PYMOVEMENTS[kind].items():
            detect = partial(
                detect_pymovements,
                detector=kind,
                threshold=threshold,
                min_duration_s=min_duration_s,
            )
            detectors[f"pymovements {kind}, {variant}"] = detect
    detectors["REMoDNaV"] = detect_remodnav
    table: list[list[object]] = []
    for name, detector in detectors.items():
        for title, trials in sets.items():
            # REMoDNaV's filters need more samples than slow trackers give.
            if not results.where(detector=name, data=title) and (
                name != "REMoDNaV" or "500" in title
            ):
                results.add(detector=name, data=title, kappa=round(mean_kappa(trials, detector), 3))
        kappas = {row["data"]: f"{row['kappa']:.3f}" for row in results.where(detector=name)}
        table.append([name, *(kappas.get(title, "–") for title in sets)])
    between_coders = [
        f"{cohens_kappa(_coder_labels(trials, 0), _coder_labels(trials, 1)):.3f}"
        for trials in sets.values()
    ]
    print_table(["Detector", *sets], [*table, ["One coder against the other", *between_coders]])


if __name__ == "__main__":
    main()
