"""Methods: each turns a query and its grounding into the views and the prompt that a model gets.

There is one file per method. `gaze_vlm.registries.METHODS` lists them, and `Method` describes how
to add one.
"""

from gaze_vlm.methods.base import Method
from gaze_vlm.methods.pipeline import ViewPlan, build_model_input, create_method, plan_views
from gaze_vlm.models.interface import ModelInput

__all__ = ["Method", "ModelInput", "ViewPlan", "build_model_input", "create_method", "plan_views"]
