"""`askgaze live`: the graph on a rig, until Ctrl-C."""

from argparse import Namespace

from askgaze.bringup.start import start_graph
from askgaze.configuration import configured
from askgaze.graph import live_graph
from gaze_core.settings import Values


def run(values: Values, arguments: Namespace) -> int:
    values = configured([arguments.rig], values)
    return start_graph(live_graph(values), values)
