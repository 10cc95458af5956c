"""Fixtures for the tests that hold the current code to what release 0.1.0 promised."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def released_files(tmp_path, monkeypatch):
    """Work in a copy of v1/, whose files name each other by relative paths."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("v1"), tmp_path / "v1"))


@pytest.fixture
def server_url(server):
    """A fake model server with a fixed reply, for tests that check only the model's input."""
    usage = '{"choices": [], "usage": {"prompt_tokens": 90, "completion_tokens": 1}}'
    server.lines.insert(-1, f"data: {usage}")
    return server.url
