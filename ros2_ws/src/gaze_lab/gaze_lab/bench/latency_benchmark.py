"""The benchmark's course: an idle spell, then each question to the graph and to its rivals."""

import math
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from gaze_core.errors import InputError
from gaze_core.language import has_a_word
from gaze_core.records import Answer, Status, Utterance
from gaze_core.settings import Value
from gaze_lab.bench import baselines, resource_usage
from gaze_lab.bench.settings import BenchSettings
from gaze_lab.bench.spoken_questions import QUESTIONS, SpokenQuestion, make_spoken_question, voice
from gaze_vlm.preset import find_preset
from gaze_vlm.settings import ModelSettings
from gaze_vlm.work_ahead import TOKENS_AHEAD
from speech.settings import AudioSettings, SpeechSettings
from speech.turns.turn_completion import endpoint_silence_s

_IDLE_S, _PATIENCE_S = 8.0, 60.0


@dataclass
class GraphOutputs:
    """What came back from the graph, and when, in nanoseconds from `zero_ns`: the turn's start."""

    zero_ns: int
    heard: list[tuple[int, Utterance]] = field(default_factory=list)
    answers: list[tuple[int, Answer]] = field(default_factory=list)
    sounds: list[int] = field(default_factory=list)


class Stage(Protocol):
    """A running graph."""

    sent: dict[str, int]

    def play(
        self, turn: SpokenQuestion, is_over: Callable[[GraphOutputs, float], bool]
    ) -> GraphOutputs:
        """At real speed, until `is_over` says so of what has come and the seconds gone."""
        ...

    def process_ids(self) -> dict[str, int]: ...

    def reported(self, what: str) -> int:
        """One of the counts that the synchronizer reports, once it is up to date."""
        ...


@dataclass(frozen=True)
class LatencyBenchmark:
    settings: BenchSettings
    model: ModelSettings
    speech: SpeechSettings
    sound: AudioSettings

    GROUPS = (BenchSettings, ModelSettings, SpeechSettings, AudioSettings)

    @classmethod
    def pick(cls, values: Mapping[str, Value]) -> "LatencyBenchmark":
        return cls(
            BenchSettings.pick(values),
            ModelSettings.pick(values),
            SpeechSettings.pick(values),
            AudioSettings.pick(values),
        )

    def run(self, stage: Stage) -> dict[str, Any]:
        practice = make_spoken_question(len(QUESTIONS) * 100)
        idle = self._idle_cores(stage, practice.silent())
        rows: dict[str, list[Any]] = {"ours": []}
        speaker = voice(self.sound.piper_voice)
        with ExitStack() as running:
            others, notes = self._rivals(running)
            self._ours(stage, practice)
            for rival in others.values():
                rival.take(practice, self.speech, speaker)
            for number in range(self.settings.questions):
                print(f"Question {number + 1} of {self.settings.questions}…", file=sys.stderr)
                turn = make_spoken_question(number, self.settings.bench_seed)
                rows["ours"].append(self._ours(stage, turn))
                for name, rival in others.items():
                    if name != "stock" or number < self.settings.stock_questions:
                        rows.setdefault(name, []).append(rival.take(turn, self.speech, speaker))
            peak_gb = {
                name: resource_usage.peak_gb(each.process_ids) for name, each in others.items()
            }
        with baselines.worker() as process:
            about, floor = process.submit(_floor, self.model).result()
        return {
            "about": {"ours": about} | {name: each.about for name, each in others.items()} | notes,
            "peak_gb": {"ours": resource_usage.peak_gb(stage.process_ids().values())} | peak_gb,
            "idle_cores": idle,
            "sent": stage.sent,
            "lost": {what: sent - stage.reported(what) for what, sent in stage.sent.items()},
            "floor": floor,
            "rows": rows,
        }

    def _rivals(self, running: ExitStack) -> tuple[dict[str, baselines.Rival], dict[str, str]]:
        if self.settings.rivals == "none":
            return {}, {}
        print("Starting the baselines…", file=sys.stderr)
        precisions = baselines.faster_precisions(self.model, self.speech)
        starts = {"stock_shrunken": baselines.stock(self.model, self.speech, precisions, True)}
        if self.settings.stock_questions:
            starts["stock"] = baselines.stock(self.model, self.speech, precisions, False)
        if not (why := baselines.why_no_peer(self.model)):
            starts["peer"] = baselines.cpp(self.model, self.speech)
        started = {name: running.enter_context(each) for name, each in starts.items()}
        return started, {"peer": f"not run: {why}"} if why else {}

    def _idle_cores(self, stage: Stage, turn: SpokenQuestion) -> dict[str, float]:
        stage.play(turn, lambda _, gone_s: gone_s > 1)
        before = {name: resource_usage.cpu_s(each) for name, each in stage.process_ids().items()}
        stage.play(turn, lambda _, gone_s: gone_s > _IDLE_S)
        return {
            name: round((resource_usage.cpu_s(each) - before[name]) / _IDLE_S, 3)
            for name, each in stage.process_ids().items()
        }

    def _ours(self, stage: Stage, turn: SpokenQuestion) -> dict[str, Any]:
        def last_answer(seen: GraphOutputs) -> list[tuple[int, Answer]]:
            """A question that was cut in two is timed by its second half."""
            whole = seen.heard and seen.heard[-1][0] > turn.end_ns
            return [
                e for e in seen.answers if whole and e[1].stamp_ns == seen.heard[-1][1].start_ns
            ]

        def is_over(seen: GraphOutputs, gone_s: float) -> bool:
            ended = [at for at, each in last_answer(seen) if each.status is not Status.PARTIAL]
            return gone_s > _PATIENCE_S or bool(ended and max(seen.sounds, default=0) > ended[0])

        seen = stage.play(turn, is_over)
        answers = last_answer(seen)
        outcome = next((each for _, each in answers if each.status is not Status.PARTIAL), None)
        if not (outcome and outcome.status is Status.ANSWERED and seen.sounds):
            why = outcome.detail if outcome else "it was not heard, or took too long"
            raise InputError(f"'{turn.question}' was not answered aloud: {why}")

        def since_ms(at_ns: float) -> float:
            return (at_ns - turn.end_ns) / 1e6

        (heard_ns, heard), took_ms = seen.heard[-1], outcome.timings_ms
        begun = find_preset(self.model).naming_reply_start
        said = (at for at, each in answers if has_a_word(each.text.removeprefix(begun)))
        first_word_ms = since_ms(next(said, answers[-1][0]))
        waits_ms = 1000 * endpoint_silence_s(heard.text, self.speech)
        silence_ms = min(since_ms(heard.end_ns - seen.zero_ns) + waits_ms, since_ms(heard_ns))
        model_ms = took_ms["waited"] + took_ms["first_token"]
        # Tokens that were worked out ahead are left out of the rate.
        later_ns = [at for at, each in answers if each.status is Status.PARTIAL][TOKENS_AHEAD - 1 :]
        rate = (len(later_ns) - 1) * 1e9 / np.ptp(later_ns) if len(later_ns) > 3 else math.nan
        return {
            "question": turn.question,
            "speech_s": turn.speech_s,
            "parts": len(seen.heard),
            "heard": heard.text,
            "answer": outcome.text,
            "silence": silence_ms,
            "words": since_ms(heard_ns) - silence_ms,
            "query": first_word_ms - since_ms(heard_ns) - model_ms,
            "model": model_ms,
            "first_word": first_word_ms,
            "audible": since_ms(next(at for at in seen.sounds if at > heard_ns)),
            "tokens_a_second": rate,
            "query_cpu": stage.reported("last utterance µs") / 1000,
            "model_work": took_ms["first_token"] - took_ms["prepare"] + took_ms["ahead_used"],
            "ahead_used": took_ms["ahead_used"],
            "ahead_wasted": max(0.0, took_ms["ahead_spent"] - took_ms["ahead_used"]),
        }


def _floor(settings: ModelSettings) -> tuple[str, dict[str, float]]:
    from gaze_lab.bench.roofline import floor_of_a_question
    from gaze_vlm.models.local import LocalModel

    model = LocalModel(settings)
    return model.describe(), floor_of_a_question(model)
