"""`askgaze forget`: delete a participant from a study and from everything made from it."""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from gaze_core.errors import InputError
from gaze_core.settings import Values
from gaze_lab.participant_removal import remove_from_experiment
from gaze_study.deletion import forget
from gaze_study.storage import Study


def run(values: Values, arguments: Namespace) -> int:
    study = Study(Path(arguments.folder))
    participant = study.participant(arguments.participant)
    if not arguments.yes:
        print(f"This cannot be undone. Type {participant.id} to delete them: ", file=sys.stderr)
        if sys.stdin.readline().strip() != participant.id:
            raise InputError("Nothing was deleted.")
    for message in forget(study, participant, partial(remove_from_experiment, study)):
        print(message)
    return 0
