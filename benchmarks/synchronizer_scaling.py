"""The synchronizer's CPU time and peak memory, at ten times the gaze rate or the duration.

Frames are 1600×1200 at 30 Hz, with a question every 10 s. Each query is timed in full, with no part
of it prepared during the wait for silence.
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

# Duration in seconds, gaze rate in hertz, and whether the questions are spoken.
CASES = {
    "usual": (70, 200, True),
    "ten times the gaze": (70, 2000, True),
    "ten times the length": (700, 200, True),
    "typed": (70, 200, False),
}
PERIOD_NS = 10 * SECOND_NS


def feed(question: SpokenQuestion, seconds: int, gaze_hz: int, spoken: bool) -> list[float]:
    """Loop one question through a synchronizer, and return each query's CPU time in ms."""

    # Each record is a new copy, so that its memory is counted as it would be in a live run.
    def frame(stamp_ns: int) -> Frame:
        source = question.frame_at(stamp_ns % PERIOD_NS)
        return replace(source, stamp_ns=stamp_ns, data=bytes(memoryview(source.data)))

    def sample(stamp_ns: int) -> GazeSample:
        source = question.gaze[min(stamp_ns % PERIOD_NS * 200 // SECOND_NS, len(question.gaze) - 1)]
        return GazeSample(stamp_ns, source.x + 0.0, source.y + 0.0, source.valid)

    synchronizer, query_cpu_ms, end_ns = Synchronizer(QueryBuilder()), [], question.end_ns
    frames = map(frame, range(0, seconds * SECOND_NS, SECOND_NS // VIDEO_HZ))
    gaze = map(sample, range(0, seconds * SECOND_NS, SECOND_NS // gaze_hz))
    for record in heapq.merge(frames, gaze, key=lambda record: record.stamp_ns):
        if isinstance(record, Frame):
            synchronizer.add_frame(record)
        else:
            synchronizer.add_gaze(record)
        start_ns = end_ns - SECOND_NS
        if spoken and start_ns < record.stamp_ns <= end_ns + SECOND_NS // 5:
            synchronizer.provisional_queries.add_hearing(
                Hearing(HearingState.SPEAKING, Utterance(start_ns, 0, ""))
            )
        elif record.stamp_ns > end_ns + SECOND_NS // 5:
            started_s = time.process_time()
            synchronizer.add_utterance(Utterance(start_ns, end_ns, question.text))
            query_cpu_ms.append(1000 * (time.process_time() - started_s))
            end_ns += PERIOD_NS
    return query_cpu_ms


def main() -> None:
    question, results = make_spoken_question(0), ResultFile("scaling")
    feed(question, *CASES["usual"])
    for name, case in CASES.items():
        if not results.where(case=name):
            started_s = time.process_time()
            query_ms = round(float(np.median(feed(question, *case))), 1)
            cpu_s = round(time.process_time() - started_s, 2)
            tracemalloc.start()
            feed(question, *case)
            peak_mb = round(tracemalloc.get_traced_memory()[1] / 1e6, 1)
            tracemalloc.stop()
            results.add(case=name, cpu_s=cpu_s, query_ms=query_ms, peak_mb=peak_mb)
    header = ["Case", "Total CPU time, s", "CPU time per query, median, ms", "Peak memory, MB"]
    print_table(header, [list(row.values()) for row in results.where()])


if __name__ == "__main__":
    main()
