"""`askgaze demo`: the whole graph on the built-in scene."""

from argparse import Namespace

from askgaze.bringup.start import start_graph
from askgaze.graph import demo_graph
from askgaze.results_folder import print_summary
from gaze_core.settings import Values


def run(values: Values, arguments: Namespace) -> int:
    values = {"out": "askgaze-demo"} | values
    return start_graph(demo_graph(values), values) or print_summary(str(values["out"]))
