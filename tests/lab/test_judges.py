import json

import pytest

from fake_server import JsonHandler, serving
from gaze_core.errors import InputError
from gaze_lab.evaluation.results import ExperimentResults
from gaze_lab.report.summary import summarise
from gaze_lab.scoring.llm_judges import WEIGHTS, judge_results
from gaze_lab.scoring.settings import JudgeSettings
from gaze_lab.structured_output.local_chat_model import LocalChatModel


class Judge(JsonHandler):
    """A chat completions server, that likes answers which hold the reference."""

    def do_POST(self):
        body = self.body()
        self.server.requests.append((self.path, self.headers["Authorization"], body["model"]))
        status, content = self.server.faults.pop(0) if self.server.faults else (200, None)
        form = self.verdict(json.loads(body["messages"][-1]["content"]))
        content = content or f"```json\n{json.dumps(form)}\n```"
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def verdict(self, case):
        if "answer" in case:
            return {"agrees": "Yes" if case["reference"] in case["answer"] else "no"}
        good = {which: case["reference"] in case[which] for which in ("first", "second")}
        marks = {f"{w}_{a}": 10 * (good[w] and a != "details") for w in good for a in WEIGHTS}
        return {"better": "second" if good["second"] > good["first"] else "first", **marks}


@pytest.fixture
def server():
    with serving(Judge, requests=[], faults=[]) as server:
        yield server


def judged(folder, server, **more):
    url = f"{server.url}/"
    judge_results(
        ExperimentResults(folder),
        JudgeSettings(judges="both", judge_model="j", judge_url=url, **more),
    )
    return summarise(ExperimentResults(folder))


def test_both_orders_are_judged_so_a_bias_for_the_first_answer_gives_a_tie(
    answered, server, monkeypatch
):
    monkeypatch.setenv("JUDGE_KEY", "secret")
    server.faults = [(429, None), (200, "I cannot say."), (200, '{"agrees": "maybe"}')]
    full, ours = judged(answered, server, judge_key_variable="JUDGE_KEY")
    contest = ours.contests["judge"]
    assert (contest.wins, contest.ties, contest.losses) == (2, 1, 1)
    assert contest.win_rate.mean == pytest.approx(2 / 3)
    assert (ours.scores["agrees"].mean, full.scores["agrees"].mean) == (0.75, 0.5)
    assert [each.scores["judge_score"].mean for each in (ours, full)] == pytest.approx(
        [6.375, 4.25]
    )
    assert set(server.requests) == {("/v1/chat/completions", "Bearer secret", "j")}
    asked = len(server.requests)
    assert judged(answered, server) == [full, ours] and len(server.requests) == asked


def test_a_refusal_stops_the_judging_and_keeps_what_was_judged(answered, server):
    server.faults = [(200, None), (401, "Wrong key")]
    with pytest.raises(InputError, match=r"HTTP 401.*Wrong key"):
        judged(answered, server)
    assert len(list(ExperimentResults(answered).store.read("verdicts"))) == 1


def test_a_judge_that_never_fills_in_the_form_counts_for_nothing(answered, server):
    server.faults = [(200, "No comment.")] * 1000
    _, ours = judged(answered, server)
    assert "agrees" not in ours.scores and "judge" not in ours.contests


def test_a_real_small_model_fills_in_a_form_from_what_it_is_shown():
    judge = LocalChatModel("HuggingFaceTB/SmolLM2-135M-Instruct")
    form = {"animal": ("dog", "cat"), "count": tuple(map(str, range(11)))}
    cats, dogs = (
        judge.fill("Note what the user has.", f"I have 10 {a}.", form) for a in ("cats", "dogs")
    )
    assert cats == {"animal": "cat", "count": "10"} and dogs["animal"] == "dog"
