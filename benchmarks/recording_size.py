"""A compact recording of a simulated Neon that shows real Neon video, with spoken questions."""

import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from mcap.reader import make_reader

from benchmarks.live_graph import LiveGraph
from benchmarks.result_files import ResultFile, parse_data_folder, print_table
from gaze_core import images
from gaze_core.clock import to_ns
from gaze_core.records import Pixels
from gaze_lab.bench import resource_usage
from gaze_lab.bench.spoken_questions import QUESTIONS
from gaze_sim.headsets.neon import NeonSimulator
from gaze_sim.headsets.scenes import PERIOD_S
from gaze_tracker.recordings.source import open_recording
from speech.tts.piper_tts import PiperTts

QUIET_S, ASKED, EVERY_S, VIDEO_HZ = 20, 6, 15, 30


class Footage:
    def __init__(self, folder: Path) -> None:
        frames = open_recording({"recording": str(folder / "neon_native")}).frames()
        self._frames = list(islice(frames, 2 * VIDEO_HZ, (2 + PERIOD_S) * VIDEO_HZ))

    def pixels(self, time_s: float) -> Pixels:
        return images.decode(self._frames[round(time_s * VIDEO_HZ)].data)

    def gaze(self, time_s: float) -> tuple[float, float]:
        return 0.5, 0.5


def gb_an_hour(bag: Path, start_ns: int, seconds: int) -> dict[str, float]:
    sizes = Counter[str]()
    with next(bag.glob("*.mcap")).open("rb") as file:
        span = {"start_time": start_ns, "end_time": start_ns + to_ns(seconds)}
        for _, channel, message in make_reader(file).iter_messages(**span):
            sizes[channel.topic.split("/")[2]] += len(message.data) + 47  # Its record, and index.
    return {name: round(size * 3600 / seconds / 1e9, 3) for name, size in sizes.most_common()}


def main() -> None:
    scene, voice, rows = (
        Footage(parse_data_folder(__doc__)),
        PiperTts(),
        ResultFile("recording_size"),
    )
    sounds = [voice.say(each) for each in QUESTIONS[:ASKED]]
    with tempfile.TemporaryDirectory() as folder, NeonSimulator(scene) as neon:
        bag = Path(folder, "bag")
        as_in_a_study = {"record_frames": "compact", "max_frame_hz": 10, "record": bag}
        voiced = {"speak": "earphones", "speaker": "none"}
        with LiveGraph(
            Path(folder), rig="neon", **neon.settings, **as_in_a_study, **voiced
        ) as graph:
            start_ns = time.time_ns()
            time.sleep(QUIET_S + 2)
            for sound in sounds:
                neon.say(sound)
                time.sleep(EVERY_S)
            nodes = [each.pid for each in graph.nodes().values()]
            peak_gb, shared_gb = (
                resource_usage.peak_gb(nodes),
                resource_usage.counted_twice_gb(nodes),
            )
            answered = len(graph.answers())
        quiet = gb_an_hour(bag, start_ns, QUIET_S)
        asking = gb_an_hour(bag, start_ns + to_ns(QUIET_S), ASKED * EVERY_S)
    rows.add(quiet=quiet, asking=asking, answered=answered, peak_gb=peak_gb, shared_gb=shared_gb)
    totals = [round(sum(each.values()), 2) for each in (quiet, asking)]
    header = ["GB an hour, quiet", f"With a question every {EVERY_S} s", "Answered", "Memory, GB"]
    print_table(header, [[*totals, answered, round(peak_gb - shared_gb, 2)]])


if __name__ == "__main__":
    main()
