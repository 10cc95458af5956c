import sys
from argparse import Namespace
from pathlib import Path

from tqdm import tqdm

from askgaze.configuration import Values
from gaze_core.errors import InputError
from gaze_study.copy_log import log_copy
from gaze_study.face_blurring import FaceBlurrer
from gaze_study.storage import Study
from gaze_study.trial_videos import write_trial_video
from gaze_study.trials import completed_trials


def run(values: Values, arguments: Namespace) -> int:
    study = Study(Path(arguments.folder))
    if arguments.participant is not None:
        study.participant(arguments.participant)
    trials = [
        each
        for each in completed_trials(study)
        if arguments.participant in (None, each.participant.id)
        and arguments.trial in (None, each.attempt.trial)
        and not each.excluded
    ]
    if not trials:
        raise InputError(f"{study.folder}: no such trial has been finished and kept.")
    faces, out, failed = FaceBlurrer(), Path(arguments.into or study.folder / "videos"), False
    log_copy(study.folder, "videos", out)
    for trial in tqdm(trials, "Trials", disable=None):
        try:
            write_trial_video(trial, path := out / f"{trial.name}.mp4", faces, arguments.sound)
            tqdm.write(str(path))
        except InputError as error:
            tqdm.write(f"askgaze: {error}", sys.stderr)
            failed = True
    print("Watch each one before you share it: a face can be missed.", file=sys.stderr)
    return int(failed)
