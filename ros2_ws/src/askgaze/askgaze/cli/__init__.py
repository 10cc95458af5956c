"""The `askgaze` command line: its commands, argument parsing, help pages and exit statuses."""

from askgaze.cli.entry_point import main

__all__ = ["main"]
