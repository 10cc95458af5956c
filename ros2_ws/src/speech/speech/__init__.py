"""Speech recognition, turn taking and speech synthesis."""

import gaze_core  # noqa: F401  (Must load before ONNX Runtime, to switch off its telemetry.)
