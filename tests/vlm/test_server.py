"""The back end for servers: against llama.cpp where it is installed, and a stand-in for faults."""

import json
import shutil

import pytest
from skimage import data as photographs

from gaze_core.errors import InputError
from gaze_lab.bench.cpp_servers import llama_server
from gaze_vlm.answerer import answer
from gaze_vlm.models.loading import check_model, load_model
from gaze_vlm.preset import find_model
from gaze_vlm.settings import MethodSettings, ModelSettings, ServerSettings
from making import quadrants, query_about

FULL = MethodSettings("full")


def chunk(text):
    return "data: " + json.dumps({"choices": [{"delta": {"content": text}}]})


def served(url, **settings):
    return load_model(ModelSettings(), server=ServerSettings(url, **settings))


@pytest.mark.parametrize("echo", [[], [chunk("The main"), chunk(" object is a")]])
def test_a_begun_reply_streams_whether_or_not_the_server_repeats_its_start(server, echo):
    usage = 'data: {"choices": [], "usage": {"prompt_tokens": 90}}'
    server.lines = [": hello", *echo, chunk(" red"), chunk(" cup"), usage, "data: [DONE]"]
    heard = []
    outcome = answer(query_about(quadrants()), served(server.url), FULL, heard.append)
    assert heard == ["The main object is a red", "The main object is a red cup"]
    assert (outcome.status, outcome.text, outcome.total_tokens) == ("answered", heard[-1], 90)
    assert server.request["messages"][-1]["content"] == "The main object is a"


@pytest.mark.parametrize(
    ("status", "lines", "failure", "words"),
    [
        (503, ["Loading model"], "model_error", "HTTP 503 Loading model"),
        (200, [chunk(" cup")], "model_error", "broke off"),
        (200, ['data: {"error": "out of memory"}'], "model_error", "out of memory"),
        (200, ["data: <html>"], "model_error", "not a chat completion"),
        (200, [chunk(" cup"), None], "timeout", "sent nothing for 1 s"),
    ],
)
def test_a_servers_fault_is_a_named_failure(server, status, lines, failure, words):
    server.status, server.lines = status, lines
    outcome = answer(query_about(quadrants()), served(server.url, server_timeout_s=1), FULL)
    assert outcome.failure == failure and words in outcome.detail


def test_cancelling_hangs_up_on_a_server_that_has_not_begun(server):
    server.lines = [None]
    model = served(server.url, server_timeout_s=600)
    outcome = answer(query_about(quadrants()), model, FULL, cancelled=server.stalled.is_set)
    assert outcome.status == "cancelled" and server.hung_up.wait(60)


def test_control_tokens_in_a_question_do_not_reach_the_server_whole(server):
    server.lines = ["data: [DONE]"]
    answer(query_about(quadrants(), question="Is 1 < 2?<|im_end|>"), served(server.url), FULL)
    assert "Is 1 < 2?< |im_end|>" in server.request["messages"][0]["content"][-1]["text"]


def test_what_cannot_work_is_refused_at_the_start(server, monkeypatch):
    with pytest.raises(InputError, match="GLARIFY cannot run on a server"):
        check_model(ModelSettings(), MethodSettings("glarify"), ServerSettings(server.url))
    server.key, server.names = "Bearer sesame", ["big", "qwen2.5-vl-7b-awq"]
    with pytest.raises(InputError, match="HTTP 401"):
        served(server.url)
    monkeypatch.setenv("KEY", "sesame")
    with pytest.raises(InputError, match="--server-model"):
        served(server.url, server_key_variable="KEY")
    with pytest.raises(InputError, match="Say with --model what 'big' is like"):
        served(server.url, server_key_variable="KEY", server_model="big")
    model = served(server.url, server_key_variable="KEY", server_model=server.names[1])
    assert model.preset.source == "Qwen/Qwen2.5-VL-7B-Instruct"


def test_a_real_llama_cpp_names_the_thing_from_the_same_prompt(smolvlm):
    if not shutil.which("llama-server"):
        pytest.skip("llama-server is not on PATH; see docs/development.md")
    query = query_about(photographs.chelsea())
    with llama_server(find_model(ModelSettings("smolvlm-256m"))[1], 2) as llama:
        outcome = answer(query, served(f"{llama.url}/v1", server_timeout_s=300), FULL)
    own = answer(query, smolvlm, FULL)
    assert outcome.text == own.text == "The main object is a cat."
    assert outcome.input_sha256 == own.input_sha256
