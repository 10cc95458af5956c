"""The first download of a model, by the real client from a fake hub on loopback."""

import json
import os
import subprocess
import sys

import pytest

from fake_server import JsonHandler, serving

COMMIT, CONFIG = "a" * 40, b'{"model_type": "small"}'
READ_CONFIG = """
from gaze_core.inference import hub
hub.sleep = lambda _: None
print((hub.model_folder("org/small") / "config.json").read_text())
"""


class FakeHub(JsonHandler):
    """Serves one model of one file, after replying with each status in `errors`. None hangs up."""

    def do_HEAD(self):
        status = self.server.errors.pop(0) if self.server.errors else 200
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


def read_config(folder, errors, **variables):
    with serving(FakeHub, errors=errors) as hub:
        variables |= {"HF_ENDPOINT": hub.url.removesuffix("/v1"), "HF_HUB_DISABLE_TELEMETRY": "1"}
        variables |= {"HF_HUB_CACHE": str(folder / "hub"), "ASKGAZE_CACHE": str(folder / "ours")}
        command = [sys.executable, "-c", READ_CONFIG]
        return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_a_download_prints_nothing_to_a_log(tmp_path):
    result = read_config(tmp_path, [])
    assert result.stdout.strip() == CONFIG.decode()
    assert result.stderr == ""


def test_a_download_is_retried_when_the_hub_is_busy_or_disconnects(tmp_path):
    result = read_config(tmp_path, [503, None, 429])
    assert result.stdout.strip() == CONFIG.decode(), result.stderr
    assert result.stderr.count("Trying again") == 3
    assert "HTTP 429" in result.stderr


@pytest.mark.parametrize(("status", "retries"), [(404, 0), (403, 0), (503, 5)])
def test_a_persistent_error_is_reported_and_only_a_server_error_is_retried(
    tmp_path, status, retries
):
    stderr = read_config(tmp_path, [status] * 50).stderr
    assert f"(HTTP {status}). Check the name" in stderr
    assert stderr.count("Trying again") == retries


def test_offline_mode_is_reported_without_retrying(tmp_path):
    stderr = read_config(tmp_path, [], HF_HUB_OFFLINE="1").stderr
    assert "HF_HUB_OFFLINE" in stderr.splitlines()[-1]
    assert "Trying again" not in stderr
