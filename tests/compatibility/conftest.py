"""Fixtures for the tests that hold the current code to what release 0.1.0 promised."""

import json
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
    chunk = {"choices": [{"delta": {"content": " red"}}]}
    server.lines = [f"data: {json.dumps(chunk)}", "data: [DONE]"]
    return server.url
