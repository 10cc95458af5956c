from argparse import Namespace

from askgaze.commands.in_graph import start
from askgaze.configuration import Values, configured
from askgaze.graph import live_graph


def run(values: Values, arguments: Namespace) -> int:
    values = configured([arguments.rig], values)
    return start(live_graph(values), values)
