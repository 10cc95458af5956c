"""Trains the mask ranker and a SmolVLM's region adapter: `python -m gaze_lab.distillation`."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from gaze_core.errors import InputError
from gaze_lab.distillation.distill import Plan, distill


def main() -> None:
    parser = ArgumentParser("python -m gaze_lab.distillation", description=__doc__)
    parser.add_argument(
        "folders", nargs="+", type=Path, help="Photographs, with or without COCO outlines."
    )
    parser.add_argument("--out", type=Path, required=True, help="The folder for the weights.")
    parser.add_argument("--model", default=Plan.model, help="A SmolVLM's preset, name or folder.")
    parser.add_argument(
        "--segmenter", default=Plan.segmenter, help="A SAM 2 model's name or folder."
    )
    parser.add_argument("--views", type=int, default=Plan.views, help="Views of each photograph.")
    parser.add_argument("--steps", type=int, default=Plan.steps, help="Steps of each training.")
    parser.add_argument("--batch", type=int, default=Plan.batch, help="Samples in an adapter step.")
    options = vars(parser.parse_args())
    try:
        distill(options.pop("folders"), options.pop("out"), Plan(**options))
    except InputError as error:
        sys.exit(f"askgaze: {error}")


if __name__ == "__main__":
    main()
