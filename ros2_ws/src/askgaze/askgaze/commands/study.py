import time
from argparse import Namespace
from importlib.metadata import version
from pathlib import Path

from askgaze.bringup.processes import run_graph
from askgaze.commands.in_graph import fetch_models
from askgaze.conditions import study_settings
from askgaze.configuration import Values
from askgaze.graph import live_graph, study_graph
from gaze_core.files.output_folders import lock_folder
from gaze_study.design import read_design
from gaze_study.storage import Study, validate_name


def run(values: Values, arguments: Namespace) -> int:
    path = Path(arguments.file)
    validate_name("participant", arguments.participant)
    design = read_design(path)
    settings = study_settings(design, path, arguments.rig, values)
    # Every condition is checked now, and not when a participant has reached it.
    for name in design.conditions:
        own = settings.shared | settings.conditions[name]
        fetch_models(own, [node.name for node in live_graph(own).nodes])

    folder = Path(arguments.folder or path.with_name(f"{path.stem}-data"))
    study = Study.begin(folder, settings.description(design))
    participant = study.enrol(arguments.participant, time.time_ns())
    with lock_folder(participant.folder, "study"):
        history, bag = participant.history(), participant.next_bag_path()
        opening = {"event": "opened", "stamp_ns": time.time_ns(), "askgaze": version("askgaze")}
        participant.note(opening | {"bag": bag.name} | settings.in_full())
        first = settings.conditions[history.plan[history.trial - 1][0]]
        chosen = settings.shared | first | {"record": str(bag)}
        return run_graph(study_graph(chosen, study, participant))
