"""Trains the mask ranker or a region adapter, on the training split of some photographs."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from gaze_core.errors import InputError
from gaze_lab.distillation.distill import make_adapter, make_ranker


def main() -> None:
    parser = ArgumentParser("python -m gaze_lab.distillation", description=__doc__)
    parts = parser.add_subparsers(required=True)
    for name, make, views, steps in (
        ("ranker", make_ranker, 2, 300),
        ("adapter", make_adapter, 12, 2000),
    ):
        part = parts.add_parser(name, description=make.__doc__)
        part.set_defaults(make=make)
        part.add_argument(
            "folders",
            nargs="+",
            type=Path,
            help="Each holds images/, and may hold COCO's instances.json.",
        )
        part.add_argument("--out", type=Path, required=True, help="The folder for the weights.")
        part.add_argument("--views", type=int, default=views, help="Views of each photograph.")
        part.add_argument("--steps", type=int, default=steps, help="Optimizer steps.")
        if make is make_adapter:
            part.add_argument("--batch", type=int, default=192, help="Samples in a step.")
            part.add_argument(
                "--model", dest="model_name", default="smolvlm-256m", help="A SmolVLM."
            )
    options = vars(parser.parse_args())
    try:
        options.pop("make")(**options)
    except InputError as error:
        sys.exit(f"askgaze: {error}")


if __name__ == "__main__":
    main()
