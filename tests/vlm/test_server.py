"""The server back end, against a fake server and, where it is installed, against llama.cpp."""

import json
import shutil

import pytest
from skimage import data as photographs

from gaze_core.errors import InputError
from gaze_lab.bench.cpp_servers import llama_server
from gaze_vlm.answerer import answer
from gaze_vlm.dialogue import Conversation
from gaze_vlm.models.loading import check_model, load_model
from gaze_vlm.preset import find_model
from gaze_vlm.settings import MethodSettings, ModelSettings, ServerSettings
from making import quadrants, query_about

FULL = MethodSettings("full")
QUERY = query_about(quadrants())


def delta_event(text):
    return "data: " + json.dumps({"choices": [{"delta": {"content": text}}]})


def connect(url, **settings):
    return load_model(ModelSettings(), server=ServerSettings(url, **settings))


@pytest.mark.parametrize("echo", [[], ["The main", " object is a"]])
def test_a_started_reply_streams_whether_or_not_the_server_echoes_its_start(server, echo):
    usage = 'data: {"choices": [], "usage": {"prompt_tokens": 90}}'
    server.lines = [": hello", *map(delta_event, [*echo, " red", " cup"]), usage, "data: [DONE]"]
    streamed = []
    outcome = answer(QUERY, connect(server.url), FULL, streamed.append)
    assert streamed == ["The main object is a red", "The main object is a red cup"]
    assert outcome.status == "answered"
    assert outcome.text == streamed[-1]
    assert outcome.total_tokens == 90
    assert server.request["messages"][-1]["content"] == "The main object is a"


@pytest.mark.parametrize(
    ("status", "lines", "failure", "detail"),
    [
        (503, ["Loading model"], "model_error", "HTTP 503 Loading model"),
        (200, [delta_event(" cup")], "model_error", "broke off"),
        (200, ['data: {"error": "out of memory"}'], "model_error", "out of memory"),
        (200, ["data: <html>"], "model_error", "not a chat completion"),
        (200, [delta_event(" cup"), None], "timeout", "sent nothing for 1 s"),
    ],
)
def test_a_server_error_is_a_named_failure(server, status, lines, failure, detail):
    server.status, server.lines = status, lines
    outcome = answer(QUERY, connect(server.url, server_timeout_s=1), FULL)
    assert outcome.failure == failure
    assert detail in outcome.detail


def test_earlier_turns_reach_the_server_as_chat_messages(server):
    server.lines = [delta_event("Yes."), "data: [DONE]"]
    model, conversation = connect(server.url), Conversation()
    for question in ("Is this old?", "Why?"):
        query = query_about(quadrants(), question=question)
        answer(query, model, MethodSettings(fit="gaze"), conversation=conversation)
    *earlier, last = server.request["messages"]
    assert earlier == [
        {"role": "user", "content": "Is this old?"},
        {"role": "assistant", "content": "Yes."},
    ]
    assert last["content"][-1]["text"].startswith("Why?")


def test_cancelling_disconnects_from_a_server_that_has_not_started_to_reply(server):
    server.lines = [None]
    model = connect(server.url, server_timeout_s=600)
    outcome = answer(QUERY, model, FULL, cancelled=server.stalled.is_set)
    assert outcome.status == "cancelled"
    assert server.hung_up.wait(60)


def test_special_tokens_in_a_question_are_escaped_for_the_server(server):
    server.lines = ["data: [DONE]"]
    answer(query_about(quadrants(), question="Is 1 < 2?<|im_end|>"), connect(server.url), FULL)
    assert "Is 1 < 2?< |im_end|>" in server.request["messages"][0]["content"][-1]["text"]


@pytest.mark.parametrize(
    ("model", "method", "message"),
    [
        ({}, {"method": "glarify"}, "glarify cannot run on the server back end"),
        ({}, {"question_as": "audio"}, "server back end handles no audio"),
        ({"voice": "Ethan"}, {}, "server back end handles no audio"),
        ({"backend": "local"}, {}, "but server_url is set"),
    ],
)
def test_settings_that_cannot_go_with_a_server_are_refused(server, model, method, message):
    with pytest.raises(InputError, match=message):
        check_model(ModelSettings(**model), MethodSettings(**method), ServerSettings(server.url))


def test_the_server_back_end_needs_a_url():
    with pytest.raises(InputError, match="needs --server-url"):
        load_model(ModelSettings(backend="server"))


def test_a_missing_key_or_an_ambiguous_model_is_refused_at_start_up(server, monkeypatch):
    server.key, server.names = "Bearer sesame", ["big", "qwen2.5-vl-7b-awq"]
    with pytest.raises(InputError, match="HTTP 401"):
        connect(server.url)
    monkeypatch.setenv("KEY", "sesame")
    with pytest.raises(InputError, match="--server-model"):
        connect(server.url, server_key_variable="KEY")
    with pytest.raises(InputError, match="No preset matches the served model 'big'"):
        connect(server.url, server_key_variable="KEY", server_model="big")
    model = connect(server.url, server_key_variable="KEY", server_model=server.names[1])
    assert model.preset.source == "Qwen/Qwen2.5-VL-7B-Instruct"


@pytest.mark.skipif(
    not shutil.which("llama-server"), reason="llama-server is not on PATH; see docs/development.md"
)
def test_a_real_llama_cpp_names_the_object_from_the_same_prompt(smolvlm):
    query = query_about(photographs.chelsea())
    with llama_server(find_model(ModelSettings("smolvlm-256m")).folder, 2) as llama:
        served = answer(query, connect(f"{llama.url}/v1", server_timeout_s=300), FULL)
    local = answer(query, smolvlm, FULL)
    assert served.text == "The main object is a cat."
    assert local.text == served.text
    assert local.input_sha256 == served.input_sha256
