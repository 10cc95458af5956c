from argparse import Namespace
from pathlib import Path

from askgaze.bringup.interfaces import interfaces_source
from askgaze.configuration import Values
from gaze_tracker.recordings.bag_writer import typestore_with
from gaze_tracker.recordings.source import SourceSettings, found_questions, open_recording
from gaze_tracker.recordings.to_bag import write_bag


def run(values: Values, arguments: Namespace) -> int:
    recording = open_recording(values)
    questions = found_questions(recording, SourceSettings.pick(values))
    write_bag(recording, questions, Path(arguments.folder), typestore_with(interfaces_source()))
    print(arguments.folder)
    return 0
