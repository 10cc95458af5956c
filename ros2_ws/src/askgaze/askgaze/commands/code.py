"""`askgaze code`: serve the page on which a coder annotates a study's trials."""

import signal
import sys
from argparse import Namespace
from pathlib import Path

from askgaze.console.coding_console import CodingConsole
from askgaze.console.routes import console_server
from askgaze.settings import ConsoleSettings
from gaze_core.errors import InputError
from gaze_core.settings import Values
from gaze_study.storage import Study


def run(values: Values, arguments: Namespace) -> int:
    if not (port := ConsoleSettings.pick(values).console_port):
        raise InputError("Coding is done in the console, so console_port cannot be 0.")
    backend = CodingConsole(Study(Path(arguments.folder)), arguments.coder)
    with console_server(backend, port).in_background() as server:
        print(
            f"Console: {server.url}\nEach trial is saved as you go. Ctrl-C ends it.",
            file=sys.stderr,
        )
        signal.pause()
    return 0
