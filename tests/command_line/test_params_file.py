"""Standard ROS 2 parameters files."""

import pytest

from askgaze.configuration import ALL_GROUPS, CONFIG_FOLDER, configured
from gaze_core.errors import InputError
from gaze_core.settings import definitions


@pytest.fixture
def read(tmp_path):
    def read(text, **flags):
        (path := tmp_path / "params.yaml").write_text(text)
        return configured([str(path)], flags)

    return read


def test_the_shipped_file_holds_the_defaults():
    values = configured([str(CONFIG_FOLDER / "params.yaml")], {})
    assert len(values) > 8
    assert values == {name: definitions(ALL_GROUPS)[name].default for name in values}


@pytest.mark.parametrize(
    "text",
    [
        "/**: {ros__parameters: {method: roi, wheel_radius: 0.1}}",
        "/**/vlm: {ros__parameters: {method: roi}}",
        "/askgaze/vlm: {ros__parameters: {method: roi}}",
        "askgaze: {vlm: {ros__parameters: {method: roi}}}",
        "/*/vlm: {ros__parameters: {method: roi}}\n/**: {ros__parameters: {method: full}}",
        "/**/vlm: {ros__parameters: {method: roi}}\namcl: {ros__parameters: {method: kld}}",
    ],
)
def test_each_way_to_name_a_node_reaches_it_and_other_nodes_are_left_alone(read, text):
    assert read(text) == {"method": "roi"}


def test_each_headset_takes_its_own_section_and_a_flag_wins(read):
    text = "/ann/vlm: {ros__parameters: {method: roi}}\n/bob/vlm: {ros__parameters: {method: full}}"
    assert read(text, namespace="bob")["method"] == "full"
    assert read(text, namespace="bob", method="referent")["method"] == "referent"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("/**/vlm: {ros__parameters: {methd: roi}}", "Did you mean 'method'"),
        ("/**: {ros__parameters: {max_new_tokens: many}}", "max_new_tokens is 'many'"),
        ("/other/vlm: {ros__parameters: {method: roi}}", "no settings for the nodes in /askgaze"),
        (
            "/**/recorder: {ros__parameters: {lead_s: 1}}\n"
            "/**/synchronizer: {ros__parameters: {lead_s: 2}}",
            "lead_s differs",
        ),
    ],
)
def test_a_mistake_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
