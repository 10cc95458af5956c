"""Trains the intent classifier. Give the file that it writes as `--intent-classifier`."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from gaze_core.errors import InputError
from gaze_lab.intent.training import train


def main() -> None:
    parser = ArgumentParser("python -m gaze_lab.intent", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="The file for the weights.")
    parser.add_argument(
        "--examples", type=Path, help="A YAML file with a list of your own sentences for any label."
    )
    parser.add_argument(
        "--wordings",
        type=Path,
        help="The folder of the public corpora, to train from nothing. "
        "Without it, training goes on from the classifier that ships.",
    )
    try:
        train(**vars(parser.parse_args()))
    except InputError as error:
        sys.exit(f"askgaze: {error}")


if __name__ == "__main__":
    main()
