"""Records into rclpy messages."""

from array import array
from dataclasses import asdict

import numpy as np
from gaze_interfaces import msg
from sensor_msgs.msg import Image

from gaze_core import records
from gaze_core.messages.to_messages import StreamMessages
from gaze_core.ros.node import message_class

_streams = StreamMessages(message_class, lambda each: array(each.dtype.char, each.tobytes()))
time, header, camera = _streams.time, _streams.header, _streams.camera
frame, compressed, gaze_sample = _streams.frame, _streams.compressed, _streams.gaze_sample
audio_chunk, utterance = _streams.audio_chunk, _streams.utterance


def image(stamp_ns: int, pixels: records.Pixels) -> Image:
    return _raw(stamp_ns, pixels, "rgb8")


def controls(record: records.Controls) -> msg.Controls:
    return msg.Controls(**asdict(record))


def fixation(record: records.Fixation) -> msg.Fixation:
    return msg.Fixation(
        header=header(record.start_ns),
        end=time(record.end_ns),
        x=float(record.x),
        y=float(record.y),
        ended=record.ended,
    )


def hearing(record: records.Hearing) -> msg.Hearing:
    return msg.Hearing(state=record.state.value, utterance=utterance(record.utterance))


def query(record: records.Query) -> msg.Query:
    return msg.Query(
        id=record.id,
        headset=record.headset,
        parent_id=record.parent_id,
        parent_question=record.parent_question,
        parent_answer=record.parent_answer,
        referents=[_referent(each) for each in record.referents],
        focus=[_referent(record.focus)] if record.focus else [],
        utterance=utterance(record.utterance),
        keyframes=[_keyframe(each) for each in record.keyframes],
        primary=record.primary,
        fixations=[fixation(each) for each in record.fixations],
        heatmap=_heatmap(record.utterance.start_ns, record.heatmap),
        regions=_regions(record.regions),
        gaze_status=record.gaze_status.value,
        late_streams=list(record.late_streams),
        clock_stepped=record.clock_stepped,
    )


def answer(record: records.Answer) -> msg.Answer:
    return msg.Answer(
        header=header(record.stamp_ns),
        query_id=record.query_id,
        question=record.question,
        text=record.text,
        reasoning=record.reasoning,
        status=record.status.value,
        failure=record.failure.value,
        detail=record.detail,
        gaze_status=record.gaze_status.value,
        notices=list(record.notices),
        method=record.method,
        model=record.model,
        model_revision=record.model_revision,
        regions=_regions(record.regions),
        views=[compressed(record.stamp_ns, view) for view in record.views],
        prompt=record.prompt,
        input_sha256=record.input_sha256,
        visual_tokens=record.visual_tokens,
        total_tokens=record.total_tokens,
        generated_tokens=record.generated_tokens,
        timings=[msg.Timing(stage=s, duration_ms=float(ms)) for s, ms in record.timings_ms.items()],
    )


def _keyframe(record: records.Keyframe) -> msg.Keyframe:
    return msg.Keyframe(
        image=frame(record.frame),
        camera=camera(record.camera, record.frame.stamp_ns),
        span_start=time(record.span_start_ns),
        span_end=time(record.span_end_ns),
        gaze=_gaze_track(record.gaze),
        heatmap=_heatmap(record.frame.stamp_ns, record.heatmap),
    )


def _gaze_track(samples: tuple[records.GazeSample, ...]) -> msg.GazeTrack:
    return msg.GazeTrack(
        stamps_ns=array("q", [each.stamp_ns for each in samples]),
        x=array("d", [each.x for each in samples]),
        y=array("d", [each.y for each in samples]),
        valid=[bool(each.valid) for each in samples],
        confidence=array("d", [each.confidence for each in samples]),
    )


def _referent(record: records.Referent) -> msg.Referent:
    x, y = ([float(point[axis]) for point in record.points] for axis in (0, 1))
    return msg.Referent(
        word=record.word,
        x=x,
        y=y,
        weights=list(map(float, record.weights)),
        share=float(record.share),
    )


def _regions(boxes: tuple[records.Box, ...]) -> list[msg.Region]:
    return [msg.Region(**box._asdict()) for box in boxes]


def _heatmap(stamp_ns: int, heatmap: records.Heatmap) -> Image:
    return _raw(stamp_ns, heatmap.astype("<f4"), "32FC1")


def _raw(stamp_ns: int, values: np.ndarray, encoding: str) -> Image:
    height, width = values.shape[:2]
    return Image(
        header=header(stamp_ns),
        height=height,
        width=width,
        encoding=encoding,
        step=values.nbytes // max(height, 1),
        data=array("B", values.tobytes()),
    )
