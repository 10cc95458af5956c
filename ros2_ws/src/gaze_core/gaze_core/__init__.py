"""Records, cameras, heatmaps, settings and the ROS glue."""

import os

# Nothing leaves the machine unasked. These libraries read their switch when first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
