"""The methods. Other packages add theirs to the `askgaze.methods` entry points."""

from typing import Any

from gaze_core.plugins import Registry

METHODS: Registry[Any] = Registry(
    "askgaze.methods",
    {
        name: f"gaze_vlm.methods.{name}:METHOD"
        for name in ("referent", "full", "roi", "two_scale", "glarify")
    },
)
