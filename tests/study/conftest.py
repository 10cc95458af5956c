from pathlib import Path

import pytest

from askgaze.conditions import study_settings
from gaze_study.design import read_design
from gaze_study.session import Session
from gaze_study.storage import Study

EXAMPLE = Path(__file__).parents[2] / "examples" / "study.yaml"


@pytest.fixture
def study(tmp_path):
    design = read_design(EXAMPLE)
    return Study.begin(
        tmp_path / "data", study_settings(design, EXAMPLE, None, {}).description(design)
    )


@pytest.fixture
def opened(study):
    """A participant's session, as `askgaze study` begins it or takes it up again."""

    def open_(name="P1", now_ns=0, tell=lambda _: None):
        participant = study.enrol(name, now_ns)
        settings = study_settings(read_design(EXAMPLE), EXAMPLE, None, {}).in_full()
        participant.note({"event": "opened", "stamp_ns": now_ns, "bag": "bag-1", **settings})
        return Session(study.design, participant, tell, now_ns)

    return open_
