"""What all askgaze packages share: records, time, cameras, heatmaps, settings and ROS glue."""

import os

# These libraries send telemetry by default, and read these variables when first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# The hub client would warn on every download that it has no token, which public models do not need.
os.environ.setdefault("HF_HUB_VERBOSITY", "error")
# On a GPU, transformers would download compiled kernels from the hub, and run them.
os.environ.setdefault("USE_HUB_KERNELS", "NO")
