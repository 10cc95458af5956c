"""Publishes the overlay image, the model's views and markers, drawing only while someone looks."""

import time
from collections import deque
from functools import partial
from importlib.util import find_spec
from itertools import count
from typing import Any

from visualization_msgs.msg import MarkerArray

from gaze_core import images, topics
from gaze_core.camera import Camera, camera_for
from gaze_core.errors import InputError
from gaze_core.messages import from_messages
from gaze_core.outcomes import answer_to
from gaze_core.records import Answer, Fixation, Frame, GazeSample, Pixels, Query, Status
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_core.settings.geometry import CameraSettings
from gaze_vlm import overlay
from gaze_vlm.nodes import markers

_DRAW_PERIOD_S = 0.1
_JPEG_EVERY = 2
"""Draws. Its viewer is a browser, which usually shares the processor with the model."""
_HOLD_S = 4.0
"""How long a question's keyframe stays up after its answer, before the live view returns."""


class OverlayNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("overlay")
        self._lens = self.settings(CameraSettings)
        self._frame: Frame | None = None
        self._camera: Camera | None = None
        self._fixation: Fixation | None = None
        self._gaze: deque[GazeSample] = deque(maxlen=1000)
        self._queries: deque[Query] = deque(maxlen=32)
        self._answer: Answer | None = None
        self._answered_at = 0.0
        self._image = self.publisher(topics.OVERLAY)
        self._jpeg = self.publisher(topics.OVERLAY_JPEG)
        self._draws = count()
        self._held_picture: tuple[Answer, Pixels] | None = None
        self._views = self.publisher(topics.VIEWS)
        self._markers = self.publisher(topics.MARKERS)
        if_watched = partial(self.subscribe_while, self._is_watched)
        if_watched(
            topics.FRAMES, lambda m: setattr(self, "_frame", from_messages.frame(m)), "preview"
        )
        if_watched(topics.GAZE, lambda m: self._gaze.append(from_messages.gaze_sample(m)))
        self.subscribe(topics.CAMERA, lambda m: setattr(self, "_camera", from_messages.camera(m)))
        if_watched(
            topics.FIXATIONS, lambda m: setattr(self, "_fixation", from_messages.fixation(m))
        )
        self.subscribe(topics.QUERIES, self._on_query)
        self.subscribe(topics.PARTIAL_ANSWERS, self._on_answer)
        self.subscribe(topics.ANSWERS, self._on_answer)
        self.every(_DRAW_PERIOD_S, self._draw)
        if find_spec("tf2_msgs"):  # The pip wheels have neither it nor RViz.
            transforms = self.publisher(topics.STATIC_TRANSFORMS)
            transforms.publish(transforms.msg_type(transforms=[markers.camera_transform()]))

    def _is_watched(self) -> bool:
        outputs = self._image, self._jpeg, self._markers
        return any(each.get_subscription_count() for each in outputs)

    def _on_query(self, message: Any) -> None:
        query = from_messages.query(message)
        self._queries.append(query)
        if not self._answer or (
            self._answer.status is not Status.PARTIAL and self._answer.query_id != query.id
        ):
            self._answer = answer_to(query, Status.PARTIAL)

    def _on_answer(self, message: Any) -> None:
        answer, shown = from_messages.answer(message), self._answer
        if shown and shown.query_id == answer.query_id and shown.status is not Status.PARTIAL:
            return  # The two topics are not ordered against each other.
        self._answer, self._answered_at = answer, time.monotonic()
        if answer.views:
            self._views.publish(to_messages.image(answer.stamp_ns, overlay.tile_views(answer)))

    def _draw(self) -> None:
        if not self._frame:
            return
        if self._markers.get_subscription_count():
            self._markers.publish(MarkerArray(markers=self._marker_list(self._frame)))
        raw, jpeg = (each.get_subscription_count() for each in (self._image, self._jpeg))
        jpeg = jpeg and next(self._draws) % _JPEG_EVERY == 0
        if not (raw or jpeg):
            return
        try:
            picture, stamp_ns = self._picture(self._frame), self._frame.stamp_ns
        except InputError as error:
            self.warn(str(error))
            return
        if raw:
            self._image.publish(to_messages.image(stamp_ns, picture))
        if jpeg:
            self._jpeg.publish(to_messages.frame(images.frame_from_rgb(stamp_ns, picture)))

    def _picture(self, frame: Frame) -> Pixels:
        if (answer := self._answer) and (query := self._held_query(answer)):
            if not self._held_picture or self._held_picture[0] is not answer:
                self._held_picture = answer, overlay.draw_question_overlay(query, answer)
            return self._held_picture[1]
        trail = [s for s in self._gaze if 0 <= frame.stamp_ns - s.stamp_ns <= overlay.TRAIL_NS]
        fixation = self._fixation if self._fixation and not self._fixation.ended else None
        return overlay.draw_live_overlay(
            overlay.display_image(frame), trail, fixation, self._answer
        )

    def _marker_list(self, frame: Frame) -> list[Any]:
        query = self._held_query(self._answer) if self._answer else None
        camera = camera_for(self._lens, frame.width_px, frame.height_px, self._camera)
        regions = overlay.regions_to_draw(query, self._answer) if query and self._answer else ()
        found = [
            markers.field_of_view(camera),
            markers.regions(query.keyframe.camera if query else camera, regions),
            markers.answer_text(self._answer.text if self._answer else ""),
        ]
        if sample := next((each for each in reversed(self._gaze) if each.in_frame), None):
            found.append(markers.gaze_ray(camera, sample.x, sample.y))
        return found

    def _held_query(self, answer: Answer) -> Query | None:
        if answer.status is not Status.PARTIAL and time.monotonic() - self._answered_at > _HOLD_S:
            return None
        return next((q for q in self._queries if q.id == answer.query_id and q.keyframes), None)


def main() -> None:
    run(OverlayNode)


if __name__ == "__main__":
    main()
