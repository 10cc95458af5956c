"""The command line. Results go to stdout, progress to stderr, and bad input exits 2."""

import argparse
import re
import signal
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from importlib import import_module
from typing import Any, NoReturn

from askgaze import configuration
from askgaze.configuration import (
    ALL_GROUPS,
    ANSWERING,
    SIMULATING,
    SYNTHESIZING,
    TRAINING,
    ConsoleSettings,
    Groups,
    OutputSettings,
    configured,
)
from gaze_core.errors import InputError, suggestion
from gaze_core.settings import definitions
from gaze_tracker.recordings.settings import SOURCE_GROUPS, GazeTableSettings
from gaze_vlm.settings import ModelSettings

_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # Else "-4,5" is taken for a flag.

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def main(argv: Sequence[str] | None = None) -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        sys.exit(_run(argv))
    except InputError as error:
        print("askgaze:", *str(error).splitlines(), file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _run(argv: Sequence[str] | None) -> int:
    arguments, unknown = parser().parse_known_args(argv)
    settings = definitions(arguments.groups)
    if unknown:
        hint = suggestion(unknown[0].partition("=")[0], map(_flag, settings))
        raise InputError(f"'{unknown[0]}' is not an option of {arguments.command}.{hint}")
    flags = {name: value for name in settings if (value := getattr(arguments, name)) is not None}
    values = configured(arguments.config, flags, (*ALL_GROUPS, *TRAINING, *arguments.groups))
    status: int = import_module(f"askgaze.commands.{arguments.command}").run(values, arguments)
    return status


def parser() -> argparse.ArgumentParser:
    root = _Parser(prog="askgaze", description="Look at something and ask what it is.")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, groups: Groups) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        added.set_defaults(config=[])
        if groups:
            added.add_argument(
                "--config", action="append", default=[], metavar="FILE",
                help="a YAML file of settings, or a shipped one's name; flags override it",
            )  # fmt: skip
        _add_settings(added, groups)
        return added

    command("demo", "Run the whole graph on a built-in scene.", configuration.DEMO)

    ask = command(
        "ask",
        "Answer one question about a photograph, without ROS.",
        (OutputSettings, *ANSWERING, GazeTableSettings),
    )
    ask.add_argument("image")
    ask.add_argument("--gaze", dest="looked_at", metavar="X,Y|FILE", help="pixels, or a gaze table")
    question = ask.add_mutually_exclusive_group(required=True)
    question.add_argument("--question", metavar="TEXT")
    question.add_argument("--audio", dest="spoken", metavar="FILE", help="the question, spoken")
    ask.add_argument("--json", action="store_true", help="print the answer as JSON")

    replay = command("replay", "Answer the questions in a recording.", configuration.REPLAY)
    replay.add_argument("--offline", action="store_true", help="without ROS, and without waiting")

    convert = command("convert", "Write any recording as a bag.", SOURCE_GROUPS)
    convert.add_argument("--out", dest="folder", required=True, metavar="DIR")

    rigs = "neon, invisible, core, tobii3, webcam, ros, or a rig's YAML file"
    live = command("live", "Run the graph on a rig.", configuration.LIVE)
    live.add_argument("--rig", required=True, metavar="NAME", help=rigs)
    doctor = command("doctor", "Check this machine, and a rig.", configuration.LIVE)
    doctor.add_argument("--rig", metavar="NAME", help=rigs)

    purpose = "Time spoken questions through the graph, beside its baselines."
    bench = command("bench", purpose, configuration.BENCH)
    bench.add_argument("--json", action="store_true", help="print the figures as JSON")
    _add_studies(command)
    _add_laboratory(command)
    _add_training(command)
    return root


def _add_studies(command: Callable[[str, str, Groups], argparse.ArgumentParser]) -> None:
    study = command("study", "Run a participant's session, or go on with it.", configuration.STUDY)
    study.add_argument("file", metavar="FILE", help="the study's YAML file")
    study.add_argument("--participant", required=True, metavar="ID")
    study.add_argument("--out", dest="folder", metavar="DIR", help="default: FILE's name, -data")
    study.add_argument("--rig", metavar="NAME", help="in place of the file's")

    rehearse = command("rehearse", "Run a simulated Neon, whose wearer does as you type.", ())
    rehearse.add_argument("--port", type=int, default=8080, metavar="N", help="default: 8080")
    rehearse.add_argument(
        "--small", action="store_true", help="half-size video, for a slow machine"
    )

    def on_data(name: str, purpose: str, groups: Groups = ()) -> argparse.ArgumentParser:
        added = command(name, purpose, groups)
        added.add_argument("folder", metavar="DIR", help="the --out of askgaze study")
        return added

    code = on_data(
        "code", "Mark what a study's questions meant, in the browser.", (ConsoleSettings,)
    )
    code.add_argument("--coder", required=True, metavar="NAME")

    export = on_data("export", "Write a study's trials as CSV and as a workbook.")
    export.add_argument("--out", dest="into", metavar="DIR", help="default: export, in the same")

    share = on_data("share", "Write a study's trials as videos, with faces blurred.")
    share.add_argument("--out", dest="into", metavar="DIR", help="default: videos, in the same")
    share.add_argument("--participant", metavar="ID", help="default: all")
    share.add_argument("--trial", type=int, metavar="N", help="default: all")
    share.add_argument("--audio", dest="sound", action="store_true", help="keep the voices")

    forget = on_data("forget", "Delete a participant, and all that was made of their data.")
    forget.add_argument("--participant", required=True, metavar="ID")
    forget.add_argument("--yes", action="store_true", help="without asking")


def _add_training(command: Callable[[str, str, Groups], argparse.ArgumentParser]) -> None:
    sources = "a folder with COCO's instances.json, or with vidlns/ and frames/"
    synthesize = command("synthesize", "Make a training set for GLARIFY.", SYNTHESIZING)
    synthesize.add_argument("source", metavar="SOURCE", help=sources)
    synthesize.add_argument("--out", dest="folder", required=True, metavar="DIR")

    train = command("train", "Train GLARIFY, or go on training it.", (*TRAINING, ModelSettings))
    train.add_argument("source", metavar="DATA", help=f"a training set; or {sources}")
    train.add_argument("--out", dest="folder", required=True, metavar="DIR")


def _add_laboratory(command: Callable[[str, str, Groups], argparse.ArgumentParser]) -> None:
    simulate = command("simulate", "Make recordings of a simulated wearer.", SIMULATING)
    simulate.add_argument("coco", metavar="COCO", help="a folder with instances.json and images/")
    simulate.add_argument("--out", dest="folder", required=True, metavar="DIR")

    evaluate = command("evaluate", "Run an experiment, or what is left of it.", ())
    evaluate.add_argument("experiment", metavar="FILE", help="the experiment's YAML file")
    evaluate.add_argument("--out", dest="folder", required=True, metavar="DIR")
    evaluate.add_argument(
        "--data", default="", metavar="DIR", help="in place of the dataset's path"
    )
    where = evaluate.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, default=0, metavar="N", help="local Dask workers")
    where.add_argument("--scheduler", default="", metavar="ADDRESS", help="a Dask cluster's")

    report = command("report", "Write an experiment's results as a page and as CSV.", ())
    report.add_argument("folder", metavar="DIR", help="the --out of askgaze evaluate")
    report.add_argument("--out", dest="into", metavar="DIR", help="default: the same folder")

    rate = command("rate", "Write a blinded sheet of answers for people to rate, or read one.", ())
    rate.add_argument("folder", metavar="DIR", help="the --out of askgaze evaluate")
    sheet = rate.add_mutually_exclusive_group(required=True)
    sheet.add_argument("--write", metavar="CSV")
    sheet.add_argument("--read", metavar="CSV")
    rate.add_argument(
        "--sample", type=int, default=100, metavar="N", help="questions; default: 100"
    )
    rate.add_argument("--rater", default="", metavar="NAME", help="default: the sheet's name")


def _add_settings(command: argparse.ArgumentParser, groups: Groups) -> None:
    command.set_defaults(groups=groups)
    for group in groups:
        section = command.add_argument_group(group.__doc__)
        for each in fields(group):
            description = each.metadata["description"]
            if each.name == "recording":
                command.add_argument("recording", help=description)
                continue
            default = f" Default: {each.default}." if each.default != "" else ""
            kind = "TEXT" if isinstance(each.default, str) else "N"
            metavar = "|".join(each.metadata["choices"]) or kind
            section.add_argument(_flag(each.name), metavar=metavar, help=description + default)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
