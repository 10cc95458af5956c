"""The JSON form of an answer: one line of answers.jsonl, and the output of `ask --json`."""

import json

from gaze_core.records import Answer, Command, PointedObject

FORMAT_VERSION = 1


def answer_json(answer: Answer) -> str:
    def known(count: int) -> int | None:
        """A model that ran used some tokens, so 0 means that its back end did not count them."""
        return None if answer.input_sha256 and not count else count

    return json.dumps(
        {
            "format_version": FORMAT_VERSION,
            "id": answer.query_id,
            "stamp_ns": answer.stamp_ns,
            "question": answer.question,
            "answer": answer.text,
            "reasoning": answer.reasoning,
            "status": answer.status,
            "failure": answer.failure,
            "detail": answer.detail,
            "gaze_status": answer.gaze_status,
            "notices": answer.notices,
            "method": answer.method,
            "model": answer.model,
            "model_revision": answer.model_revision,
            "regions": answer.regions,
            "prompt": answer.prompt,
            "input_sha256": answer.input_sha256,
            "visual_tokens": known(answer.visual_tokens),
            "total_tokens": known(answer.total_tokens),
            "generated_tokens": known(answer.generated_tokens),
            "timings_ms": {stage: round(ms, 1) for stage, ms in answer.timings_ms.items()},
            "objects": [*map(_object_fields, answer.objects)],
            "turn": answer.turn,
            "frame_stamp_ns": answer.frame_stamp_ns,
            "command": answer.command and _command_fields(answer.command),
        }
    )


def _command_fields(command: Command) -> dict[str, object]:
    return {
        "id": command.id,
        "action": command.action,
        "state": command.state,
        "utterance": command.utterance,
        "object": command.object and _object_fields(command.object),
        "destination": command.destination and _object_fields(command.destination),
        "relation": command.relation,
        "replaces": command.replaces,
    }


def _object_fields(found: PointedObject) -> dict[str, object]:
    return {
        "id": found.id,
        "name": found.name,
        "word": found.word,
        "is_place": found.is_place,
        "box": found.box,
        "confidence": round(found.confidence, 3),
        "ray": [round(axis, 4) for axis in found.ray],
        "point_m": [round(axis, 3) for axis in found.point_m] or None,
        "runners_up": [
            {"box": box, "confidence": round(confidence, 3)} for box, confidence in found.runners_up
        ],
    }
