"""`askgaze train`: train a GLARIFY checkpoint, first synthesizing the data if necessary."""

import sys
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

from gaze_core.errors import InputError
from gaze_core.files.output_folders import lock_folder
from gaze_core.settings import Values
from gaze_lab.synthesis.synthesize import check_source, survival_table, synthesize
from gaze_lab.synthesis.training_set import DESCRIPTION_FILE, TrainingSet
from gaze_lab.training.settings import TrainingSettings
from gaze_vlm.preset import find_model
from gaze_vlm.settings import ModelSettings


def run(values: Values, arguments: Namespace) -> int:
    source, folder = Path(arguments.source), Path(arguments.folder)
    model, settings = ModelSettings.pick(values), TrainingSettings.pick(values)
    if not (is_training_set := (source / DESCRIPTION_FILE).exists()):
        check_source(source, other_option="a training set from askgaze synthesize, ")
    find_model(model)  # Reports an unknown model before the slow import of torch.
    from gaze_lab.training.trainer import Trainer, start_accelerator

    accelerator = start_accelerator(model)
    is_main_process = accelerator.is_main_process
    with lock_folder(folder, "train") if is_main_process else nullcontext():
        if not is_training_set:
            if accelerator.num_processes > 1:
                raise InputError("With several processes, run askgaze synthesize first.")
            print(survival_table(synthesize(source, folder / "data", values)), file=sys.stderr)
        data = TrainingSet(source if is_training_set else folder / "data")
        Trainer(accelerator, data, folder, model, settings).train()
    if is_main_process:
        print(folder)
        print(f"Try it: askgaze demo --method glarify --checkpoint {folder}", file=sys.stderr)
    accelerator.end_training()
    return 0
