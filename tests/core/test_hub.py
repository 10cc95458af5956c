"""The first download of a model, by the real client from a stand-in for the hub."""

import json
import os
import subprocess
import sys

import pytest

from fake_server import JsonHandler, serving

COMMIT, CONFIG = "a" * 40, b'{"model_type": "small"}'
READ_CONFIG = """
from gaze_core import hub
hub.sleep = lambda _: None
print((hub.model_folder("org/small") / "config.json").read_text())
"""


class Hub(JsonHandler):
    """It has one model of one file. Its first replies are its `faults`; None hangs up."""

    def do_HEAD(self):
        status = self.server.faults.pop(0) if self.server.faults else 200
        if status is None:
            return b""
        content = json.dumps({"id": "org/small", "sha": COMMIT}).encode()
        if "/tree/" in self.path:
            file = {"type": "file", "path": "config.json", "size": len(CONFIG), "oid": "b" * 40}
            content = json.dumps([file]).encode()
        elif "/resolve/" in self.path:
            content = CONFIG
        self.send_response(status)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", "b" * 40)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


def read_config(folder, faults, **variables):
    with serving(Hub, faults=faults) as hub:
        variables |= {"HF_ENDPOINT": hub.url.removesuffix("/v1"), "HF_HUB_DISABLE_TELEMETRY": "1"}
        variables |= {"HF_HUB_CACHE": str(folder / "hub"), "ASKGAZE_CACHE": str(folder / "ours")}
        command = [sys.executable, "-c", READ_CONFIG]
        return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_a_hub_that_is_busy_or_hangs_up_is_asked_again(tmp_path):
    result = read_config(tmp_path, [503, None, 429])
    assert result.stdout.strip() == CONFIG.decode(), result.stderr
    assert result.stderr.count("Trying again") == 3 and "HTTP 429" in result.stderr


@pytest.mark.parametrize(("status", "waits"), [(404, 0), (403, 0), (503, 5)])
def test_a_lasting_fault_is_named_and_a_refusal_is_not_waited_for(tmp_path, status, waits):
    said = read_config(tmp_path, [status] * 50).stderr
    assert f"(HTTP {status}). Check the name" in said and said.count("Trying again") == waits


def test_offline_mode_is_named_at_once(tmp_path):
    said = read_config(tmp_path, [], HF_HUB_OFFLINE="1").stderr
    assert "HF_HUB_OFFLINE" in said.splitlines()[-1] and "Trying again" not in said
