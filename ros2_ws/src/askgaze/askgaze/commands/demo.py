from argparse import Namespace

from askgaze.commands.in_graph import start
from askgaze.configuration import Values
from askgaze.graph import demo_graph
from askgaze.results import conclude


def run(values: Values, arguments: Namespace) -> int:
    values = {"out": "askgaze-demo"} | values
    return start(demo_graph(values), values) or conclude(str(values["out"]))
