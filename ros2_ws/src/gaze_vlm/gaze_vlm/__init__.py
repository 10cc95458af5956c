"""Answering a query: grounding, methods, vision-language models and overlays."""

import gaze_core  # noqa: F401  (It switches off ONNX Runtime's telemetry, so it must come first.)
