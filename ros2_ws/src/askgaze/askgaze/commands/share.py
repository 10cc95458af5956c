import sys
from argparse import Namespace
from pathlib import Path

from tqdm import tqdm

from askgaze.configuration import Values
from gaze_core.errors import InputError
from gaze_lab.copies import note_copy
from gaze_lab.study.faces import Faces
from gaze_lab.study.folder import Study
from gaze_lab.study.sharing import write_trial_video
from gaze_lab.study.trials import trials_of


def run(values: Values, arguments: Namespace) -> int:
    study = Study(Path(arguments.folder))
    if arguments.participant is not None:
        study.participant(arguments.participant)
    trials = [
        each
        for each in trials_of(study)
        if arguments.participant in (None, each.participant.id)
        and arguments.trial in (None, each.attempt.trial)
        and not each.excluded
    ]
    if not trials:
        raise InputError(f"{study.folder}: no such trial has been finished and kept.")
    faces, out, failed = Faces(), Path(arguments.into or study.folder / "videos"), False
    note_copy(study.folder, "videos", out)
    for trial in tqdm(trials, "Trials", disable=None):
        try:
            write_trial_video(trial, path := out / f"{trial.name}.mp4", faces, arguments.sound)
            tqdm.write(str(path))
        except InputError as error:
            tqdm.write(f"askgaze: {error}", sys.stderr)
            failed = True
    print("Watch each one before you share it: a face can be missed.", file=sys.stderr)
    return int(failed)
