"""Scripted dialogues with the simulated wearer, scored on the object chosen and on the answer.

The folder holds COCO's photographs. Each dialogue asks what an object is, then corrects askgaze or
thanks it, and ends with a follow-up. The first question is also grounded again, with the same gaze
but with words that give the object's kind or colour.
"""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import Any

import cv2
import numpy as np
import yaml

from benchmarks.result_files import ResultFile, parse_data_folder, print_table
from benchmarks.simulated_dialogues import ScriptedTurn, simulate_dialogue
from gaze_core import images
from gaze_core.records import Answer, Objects, Query, TurnKind, Utterance, Word
from gaze_core.scoring.ground_truth import GroundTruth, TargetOutlines, polygon_mask
from gaze_core.scoring.object_names import is_correct
from gaze_lab.offline import recording_queries
from gaze_sim.coco import CocoDataset, ObjectInstance, Photograph
from gaze_sim.wearer.colours import dominant_colour
from gaze_sim.wearer.scenarios import load_pixels
from gaze_sim.wearer.settings import WearerSettings
from gaze_tracker.queries import QueryBuilder
from gaze_vlm.answerer import answer
from gaze_vlm.dialogue import Conversation
from gaze_vlm.models.interface import Model, NoModel
from gaze_vlm.models.loading import load_model
from gaze_vlm.settings import MethodSettings, ModelSettings

TARGETS, WORKERS = slice(140, 280), 2
"""The test objects asked about. The first 140 were used to find faults."""
WORDINGS_FILE = Path(__file__).with_name("dialogue_wordings.yaml")
FOLLOW_UPS = ("stays", "wanders", "moves", "looks_back")
_METHOD = MethodSettings(max_new_tokens=8)
_MIN_IOU, _SURE_IOU = 0.1, 0.5
"""A mask is right if its IoU with the target is over the second, or is over the first and higher
than with any other outlined object."""
_MIN_OTHER_AREA, _MIN_OTHER_DISTANCE = 0.01, 0.2
"""A second object covers this share of the photograph, and is this share of its width away."""
_MIN_SIDE_DISTANCE = 0.05
_CONFIDENCE_EDGES = (0, 0.5, 0.7, 0.9, 2)


class Dialogue:
    """One scripted dialogue. Its second utterance depends on askgaze's first answer."""

    def __init__(
        self, photograph: Photograph, target: ObjectInstance, follow_up: str, wordings: Path
    ) -> None:
        self._photograph, self._target, self._rng = photograph, target, Random(target.id)
        self._wordings, self._conversation = yaml.safe_load(wordings.read_text()), Conversation()
        other = _other_object(photograph, target)
        self._follow_up = follow_up if other or follow_up == "wanders" else "stays"
        self._last_target = other if other and self._follow_up in FOLLOW_UPS[2:] else target
        self._correction = self._say("correction")
        script = [ScriptedTurn(self._say("name"), target), ScriptedTurn(self._correction, target)]
        if self._follow_up == "looks_back":  # Nothing is said in the first of these turns.
            script += (
                ScriptedTurn("What is this?", other),
                ScriptedTurn(self._say("look_back"), target),
            )
        else:
            looked_at = None if self._follow_up == "wanders" else self._last_target
            script.append(ScriptedTurn(self._say("follow_up"), looked_at))
        self._recording = simulate_dialogue(photograph, script, WearerSettings(), target.id)
        first, second, *_, last = self._recording.utterances()
        self._utterances = [first, second, last]

    def play(self, model: Model) -> dict[str, Any]:
        """Return the dialogue's row of results."""
        query = next(recording_queries(self._recording, self._utterances, QueryBuilder()))
        row = self._take_turn("first", query, model, self._target)
        row |= self._with_descriptions(query)
        self._utterances[1] = _reworded(self._utterances[1], self._second_utterance(row))
        _, second, last = recording_queries(self._recording, self._utterances, QueryBuilder())
        row |= self._take_turn("second", second, model, self._target)
        row |= self._take_turn("last", last, model, self._last_target)
        return row | {"follow_up": self._follow_up}

    def _take_turn(
        self, name: str, query: Query, model: Model, target: ObjectInstance
    ) -> dict[str, Any]:
        published: list[Objects] = []
        reply = answer(
            query, model, _METHOD, on_objects=published.append, conversation=self._conversation
        )
        self._published = published[0]
        is_right, iou = self._score(published[0], target)
        return {
            name: {
                "said": query.utterance.text,
                "turn": reply.turn,
                "answer": reply.text,
                "object_right": is_right,
                "confidence": next((round(each.confidence, 2) for each in reply.objects), None),
                "iou": round(iou, 2),
                "answer_right": self._is_answered(reply, target, name),
            }
        }

    def _with_descriptions(self, query: Query) -> dict[str, Any]:
        target, colours = self._target, self._colours()
        kinds = [each.category for each in self._photograph.objects]
        row = {}
        for attribute, value, values in (
            ("kind", target.category, kinds),
            ("colour", colours[target], list(colours.values())),
        ):
            if value:
                text, published = self._say(attribute).format(**{attribute: value}), []
                described = replace(query, utterance=_reworded(query.utterance, text))
                answer(described, NoModel(), _METHOD, on_objects=published.append)
                row[attribute] = {
                    "said": text,
                    "object_right": self._score(published[0], target)[0],
                    "is_distinctive": values.count(value) == 1,
                }
        return row

    def _second_utterance(self, row: dict[str, Any]) -> str:
        """Thanks for the right object. Otherwise a correction, with a side half of the time."""
        first = row["first"]
        if first["turn"] == TurnKind.ASK_BACK:
            return self._reply(first["answer"])
        if first["object_right"]:
            return self._say("thanks")
        if self._published.objects and self._rng.random() < 0.5:
            x0, _, x1, _ = self._published.objects[0].box
            xs = np.vstack(self._outlines(self._published.stamp_ns)[self._target])[:, 0]
            distance = (xs.min() + xs.max() - x0 - x1) / 2 / self._photograph.width_px
            if abs(distance) >= _MIN_SIDE_DISTANCE:
                return self._say("correction_side").format(side="left" if distance < 0 else "right")
        return self._correction

    def _reply(self, question: str) -> str:
        """The wearer knows which of the options they meant, if any."""
        options = self._conversation.options
        for option, words in zip(options, question.rstrip("?").split(" or "), strict=True):
            if self._match(option.mask, self._published.stamp_ns, self._target)[0]:
                return f"{words.rstrip(',').capitalize()}."
        return self._correction

    def _score(self, published: Objects, target: ObjectInstance) -> tuple[bool, float]:
        mask = np.zeros((self._photograph.height_px, self._photograph.width_px), np.uint8)
        if published.objects and (found := published.objects[0]).mask_png:
            x0, y0, x1, y1 = found.box
            mask[y0:y1, x0:x1] = images.decode(found.mask_png)[..., 0] > 0
        return self._match(mask, published.stamp_ns, target)

    def _match(self, mask: Any, stamp_ns: int, target: ObjectInstance) -> tuple[bool, float]:
        ious = {}
        for instance, outlines in self._outlines(stamp_ns).items():
            truth = polygon_mask(outlines, *mask.shape[::-1])
            ious[instance] = float((mask & truth).sum() / max((mask | truth).sum(), 1))
        is_best = ious[target] >= max(_MIN_IOU, *ious.values())
        return is_best or ious[target] > _SURE_IOU, ious[target]

    def _is_answered(self, reply: Answer, target: ObjectInstance, turn: str) -> bool | None:
        if turn == "last" and self._follow_up != "looks_back":
            colour = self._colours()[target]
            return is_correct(reply.text, GroundTruth("words", colour)) if colour else None
        is_named = is_correct(reply.text, GroundTruth("object", target.category))
        return bool(is_named) and reply.turn is not TurnKind.ASK_BACK

    def _outlines(self, stamp_ns: int) -> dict[ObjectInstance, Any]:
        objects, recording = self._photograph.objects, self._recording
        scene = tuple(each.outlines for each in objects)
        targets = TargetOutlines(scene, recording.stamps_ns, recording.scene_to_frame)
        return dict(zip(objects, targets.at(stamp_ns, recording.camera), strict=True))

    def _colours(self) -> dict[ObjectInstance, str | None]:
        photograph, pixels = self._photograph, load_pixels(self._photograph)
        return {each: dominant_colour(photograph, pixels, each) for each in photograph.objects}

    def _say(self, kind: str) -> str:
        return str(self._rng.choice(self._wordings[kind]))


def _other_object(photograph: Photograph, target: ObjectInstance) -> ObjectInstance | None:
    def distance(instance: ObjectInstance) -> float:
        centres = [np.vstack(each.outlines).mean(0) for each in (instance, target)]
        return float(np.linalg.norm(centres[0] - centres[1])) / photograph.width_px

    area_px = photograph.width_px * photograph.height_px
    sized = (
        each for each in photograph.objects if _MIN_OTHER_AREA <= each.area_px / area_px <= 0.3
    )
    return next((each for each in sized if distance(each) >= _MIN_OTHER_DISTANCE), None)


def _reworded(utterance: Utterance, text: str) -> Utterance:
    """Other words in the same time, evenly spaced."""
    if text == utterance.text:
        return utterance
    edges_ns = np.linspace(utterance.start_ns, utterance.end_ns, len(text.split()) + 1)
    edges_ns = edges_ns.astype(int).tolist()
    return replace(
        utterance, text=text, words=tuple(map(Word, text.split(), edges_ns, edges_ns[1:]))
    )


@cache
def _model() -> Model:
    cv2.setNumThreads(1)
    return load_model(ModelSettings("smolvlm-256m", threads=1), warm=False)


def _play(number: int, photograph: Photograph, target: ObjectInstance) -> dict[str, Any]:
    dialogue = Dialogue(photograph, target, FOLLOW_UPS[number % len(FOLLOW_UPS)], WORDINGS_FILE)
    return {"number": number, **dialogue.play(_model())}


def summary(rows: list[dict[str, Any]]) -> Iterator[list[object]]:
    """Each measure's name, its number of turns, and the share of right objects and answers."""

    def line(name: str, turns: list[dict[str, Any]]) -> list[object]:
        def percent(key: str) -> str:
            scores = [turn[key] for turn in turns if turn.get(key) is not None]
            return f"{100 * np.mean(scores):.0f} ({sum(scores)} of {len(scores)})" if scores else ""

        return [name, percent("object_right"), percent("answer_right")]

    thanked = [r for r in rows if r["first"]["object_right"] and r["first"]["turn"] != "ask_back"]
    settled = {row["number"]: row["first" if row in thanked else "second"] for row in rows}
    yield line("First choice", [row["first"] for row in rows])
    yield line(
        "The same, with IoU over 0.5", [{"object_right": r["first"]["iou"] > 0.5} for r in rows]
    )
    for low, high in pairwise(_CONFIDENCE_EDGES):
        within = [r["first"] for r in rows if low <= (r["first"]["confidence"] or 0) < high]
        yield line(f"The same, with a confidence from {low}", within)
    yield line("After at most one correction or reply", list(settled.values()))
    yield line("After asking back", [r["second"] for r in rows if r["first"]["turn"] == "ask_back"])
    for attribute in ("kind", "colour"):
        described = [row for row in rows if attribute in row]
        distinctive = [row for row in described if row[attribute]["is_distinctive"]]
        for name, group in ((attribute, described), (f"distinctive {attribute}", distinctive)):
            yield line(
                f"Without the {name}", [{"object_right": r["first"]["object_right"]} for r in group]
            )
            yield line(f"With the {name}", [row[attribute] for row in group])
    on_track = [row for row in rows if settled[row["number"]]["object_right"]]
    for kind in FOLLOW_UPS:
        yield line(f"Follow-up: {kind}", [r["last"] for r in on_track if r["follow_up"] == kind])
    silent = [{"answer_right": row["second"]["turn"] == "acknowledgement"} for row in thanked]
    yield line("Thanks get no answer", silent)


def main() -> None:
    targets = CocoDataset(parse_data_folder(__doc__)).targets("test")[TARGETS]
    results = ResultFile("dialogues")
    missing = [(n, *each) for n, each in enumerate(targets) if not results.where(number=n)]
    with ProcessPoolExecutor(WORKERS, get_context("spawn")) as pool:
        for row in pool.map(_play, *zip(*missing, strict=True)):
            results.add(**row)
    print_table(["Turn", "Right object, %", "Right answer, %"], list(summary(results.where())))


if __name__ == "__main__":
    main()
