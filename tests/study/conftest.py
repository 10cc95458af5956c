"""Fixtures for the example study, in a fresh data folder."""

from pathlib import Path

import pytest

from askgaze.study_settings import study_settings
from gaze_study.design import read_design
from gaze_study.session import Session
from gaze_study.storage import Study

EXAMPLE = Path(__file__).parents[2] / "examples" / "study.yaml"


@pytest.fixture(scope="session")
def example_design():
    return read_design(EXAMPLE)


@pytest.fixture(scope="session")
def example_settings(example_design):
    return study_settings(example_design, EXAMPLE, None, {})


@pytest.fixture
def study(tmp_path, example_design, example_settings):
    return Study.create_or_update(tmp_path / "data", example_settings.description(example_design))


@pytest.fixture
def open_session(study, example_settings):
    """Start or resume a participant's session, as `askgaze study` does."""
    settings = example_settings.in_full()

    def open_(name="P1"):
        participant = study.enrol(name, 0)
        participant.append_event({"event": "opened", "stamp_ns": 0, "bag": "bag-1", **settings})
        return Session(study.design, participant, lambda event: None, 0)

    return open_
