"""`askgaze code`: serve the page on which a coder annotates a study's trials."""

import signal
import sys
from argparse import Namespace
from pathlib import Path

from askgaze.configuration import ConsoleSettings, Values
from askgaze.console.coding_console import CodingConsole
from askgaze.console.routes import console_site
from gaze_core.errors import InputError
from gaze_study.storage import Study


def run(values: Values, arguments: Namespace) -> int:
    if not (port := ConsoleSettings.pick(values).console_port):
        raise InputError("Coding is done in the console, so console_port cannot be 0.")
    backend = CodingConsole(Study(Path(arguments.folder)), arguments.coder)
    with console_site(backend, port).on_a_thread() as site:
        print(
            f"Console: {site.url}\nEach trial is saved as you go. Ctrl-C ends it.", file=sys.stderr
        )
        signal.pause()
    return 0
