"""`askgaze doctor --ask`."""

import pytest

from askgaze.model_check import check_answers
from fake_server import reply_lines
from gaze_vlm.engines.int8_decoder import Int8Decoder
from making import run


@pytest.mark.long
def test_the_default_model_names_the_cat_on_both_engines(capfd):
    _, stdout, _ = run(capfd, "doctor", "--ask")
    assert "ok    answer      Asked about a cat" in stdout
    assert "ok    stock       Asked about a cat" in stdout


def test_a_fault_in_our_engine_alone_is_called_that(monkeypatch):
    forward = Int8Decoder.forward
    monkeypatch.setattr(Int8Decoder, "forward", lambda *arguments: -forward(*arguments))
    ours, stock = check_answers({"device": "cpu"})
    assert ours.remedy
    assert "Only askgaze's engines are wrong" in stock.remedy


@pytest.mark.parametrize("fixture", ["tiny_qwen", "tiny_omni"])
def test_random_weights_fail_on_both_engines_with_the_same_words(request, fixture):
    ours, stock = check_answers({"model": request.getfixturevalue(fixture), "precision": "float32"})
    assert ours.remedy == stock.remedy == "That does not name a cat."
    assert ours.observation == stock.observation


@pytest.mark.parametrize(("reply", "is_fault"), [("A tabby cat.", False), ("A location.", True)])
def test_a_server_is_asked_once(server, reply, is_fault):
    server.lines = reply_lines(reply)
    (finding,) = check_answers({"server_url": server.url})
    assert bool(finding.remedy) == is_fault
