"""The synchronizer's CPU time and peak memory, with ten times the gaze or ten times the length.

Frames are 1600×1200 at 30 Hz, and a question comes every 10 s.
Its query is timed whole, with none of it drafted during the wait for silence.
"""

import heapq
import time
import tracemalloc
from dataclasses import replace

import numpy as np

from benchmarks.result_files import ResultFile, print_table
from gaze_core.clock import SECOND_NS
from gaze_core.records import Frame, GazeSample, Hearing, HearingState, Utterance
from gaze_lab.bench.spoken_questions import VIDEO_HZ, SpokenQuestion, make_spoken_question
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.sync.synchronizer import Synchronizer

CASES = {
    "usual": (70, 200, True),
    "ten times the gaze": (70, 2000, True),
    "ten times the length": (700, 200, True),
    "typed": (70, 200, False),
}
PERIOD_NS = 10 * SECOND_NS


def feed(turn: SpokenQuestion, seconds: int, gaze_hz: int, spoken: bool) -> list[float]:
    """The turn is played again and again. It gives each query's milliseconds of CPU."""

    def frame(stamp_ns: int) -> Frame:
        drawn = turn.frame_at(stamp_ns % PERIOD_NS)
        return replace(drawn, stamp_ns=stamp_ns, data=bytes(memoryview(drawn.data)))

    def sample(stamp_ns: int) -> GazeSample:
        near = turn.gaze[min(stamp_ns % PERIOD_NS * 200 // SECOND_NS, len(turn.gaze) - 1)]
        return GazeSample(stamp_ns, near.x + 0.0, near.y + 0.0, near.valid)

    core, took_ms, end_ns = Synchronizer(QueryBuilder()), [], turn.end_ns
    frames = map(frame, range(0, seconds * SECOND_NS, SECOND_NS // VIDEO_HZ))
    gaze = map(sample, range(0, seconds * SECOND_NS, SECOND_NS // gaze_hz))
    for record in heapq.merge(frames, gaze, key=lambda each: each.stamp_ns):
        core.add_frame(record) if isinstance(record, Frame) else core.add_gaze(record)
        start_ns = end_ns - SECOND_NS
        if spoken and start_ns < record.stamp_ns <= end_ns + SECOND_NS // 5:
            core.provisional_queries.hear(
                Hearing(HearingState.SPEAKING, Utterance(start_ns, 0, ""))
            )
        elif record.stamp_ns > end_ns + SECOND_NS // 5:
            started_s = time.process_time()
            core.add_utterance(Utterance(start_ns, end_ns, turn.question))
            took_ms.append(1000 * (time.process_time() - started_s))
            end_ns += PERIOD_NS
    return took_ms


def main() -> None:
    turn, rows = make_spoken_question(0), ResultFile("scaling")
    feed(turn, *CASES["usual"])
    for name, case in CASES.items():
        if not rows.where(case=name):
            started_s = time.process_time()
            query_ms = round(float(np.median(feed(turn, *case))), 1)
            cpu_s = round(time.process_time() - started_s, 2)
            tracemalloc.start()
            feed(turn, *case)
            peak_mb = round(tracemalloc.get_traced_memory()[1] / 1e6, 1)
            tracemalloc.stop()
            rows.add(case=name, cpu_s=cpu_s, query_ms=query_ms, peak_mb=peak_mb)
    print_table(list(rows.where()[0]), [list(row.values()) for row in rows.where()])


if __name__ == "__main__":
    main()
