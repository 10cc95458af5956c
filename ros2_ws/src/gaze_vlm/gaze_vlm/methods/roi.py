"""`roi`: a crop of the region where gaze is densest (GazeVLM, section 4.1)."""

from gaze_core.records import Box, Query
from gaze_vlm.grounding import Grounding
from gaze_vlm.methods.base import Method


class RoiMethod(Method):
    """Shows the query's heatmap region, which holds the fraction `rho` of the gaze."""

    def select_regions(self, query: Query, grounding: Grounding) -> tuple[Box, ...]:
        return query.regions
