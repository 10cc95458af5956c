"""Trains foveated's mask ranker and name probe, on the training split of some photographs."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from gaze_core.errors import InputError
from gaze_lab.foveated.train import train


def main() -> None:
    parser = ArgumentParser("python -m gaze_lab.foveated", description=__doc__)
    parser.add_argument("folder", type=Path, help="Photographs with outlines, in COCO's format.")
    parser.add_argument(
        "--out", type=Path, required=True, help="The folder for the weights. A run there resumes."
    )
    parser.add_argument("--views", type=int, default=2, help="Views of each photograph.")
    parser.add_argument("--model", dest="model_name", default="smolvlm-256m", help="A SmolVLM.")
    try:
        train(**vars(parser.parse_args()))
    except InputError as error:
        sys.exit(f"askgaze: {error}")


if __name__ == "__main__":
    main()
