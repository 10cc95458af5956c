"""Small scenes for the tests."""

import subprocess
import sys

import numpy as np

from gaze_core.clock import to_ns
from gaze_core.images import frame_of_pixels
from gaze_core.records import GazeSample, Utterance
from gaze_lab.offline import photograph_query
from gaze_tracker.queries import QueryBuilder

ASKGAZE = [sys.executable, "-m", "askgaze"]


def askgaze(*arguments, **options):
    command = [*ASKGAZE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def quadrants(width=320, height=240):
    """Red, green above; blue, yellow below."""
    colours = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)
    return colours.repeat(height // 2, 0).repeat(width // 2, 1)


def frames(start_s, end_s, rate_hz=30):
    return [frame_of_pixels(to_ns(t), quadrants()) for t in np.arange(start_s, end_s, 1 / rate_hz)]


def stare(start_s, end_s, x, y, rate_hz=200, valid=True):
    count = round((end_s - start_s) * rate_hz)
    return [GazeSample(to_ns(start_s + i / rate_hz), x, y, valid) for i in range(count)]


def asked(start_s, end_s, text="What is this?"):
    return Utterance(to_ns(start_s), to_ns(end_s), text)


def query_about(pixels, x=0.25, y=0.25, question="What is this?", **settings):
    gaze = [] if x is None else [GazeSample(0, x, y)]
    return photograph_query(frame_of_pixels(0, pixels), gaze, question, QueryBuilder.pick(settings))


def holds(box, x_px, y_px):
    return box[0] <= x_px <= box[2] and box[1] <= y_px <= box[3]
