"""`askgaze convert`: writes any recording as a bag."""

from argparse import Namespace
from pathlib import Path

from askgaze.bringup.interfaces import interfaces_source
from gaze_core.settings import Values
from gaze_tracker.recordings.bag_export import write_bag
from gaze_tracker.recordings.bag_writer import load_typestore
from gaze_tracker.recordings.settings import SourceSettings
from gaze_tracker.recordings.source import open_recording, stored_questions


def run(values: Values, arguments: Namespace) -> int:
    recording = open_recording(values)
    questions = stored_questions(recording, SourceSettings.pick(values))
    write_bag(recording, questions, Path(arguments.folder), load_typestore(interfaces_source()))
    print(arguments.folder)
    return 0
