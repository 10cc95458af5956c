"""Trains foveated's mask ranker and region adapter, on the training split of some photographs."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from gaze_core.errors import InputError
from gaze_lab.distillation.distill import distill


def main() -> None:
    parser = ArgumentParser("python -m gaze_lab.distillation", description=__doc__)
    parser.add_argument(
        "folders",
        nargs="+",
        type=Path,
        help="Each holds images/, and may hold COCO's instances.json.",
    )
    parser.add_argument("--out", type=Path, required=True, help="The folder for the weights.")
    parser.add_argument("--views", type=int, default=12, help="Views of each photograph.")
    parser.add_argument("--steps", type=int, default=1000, help="Optimizer steps.")
    parser.add_argument("--batch", type=int, default=128, help="The adapter's samples in a step.")
    parser.add_argument("--model", dest="model_name", default="smolvlm-256m", help="A SmolVLM.")
    try:
        distill(**vars(parser.parse_args()))
    except InputError as error:
        sys.exit(f"askgaze: {error}")


if __name__ == "__main__":
    main()
