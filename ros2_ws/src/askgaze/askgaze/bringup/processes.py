"""Runs a graph's nodes as child processes, for installs without `ros2 launch`."""

import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable

from filelock import FileLock, Timeout

from askgaze.bringup.interfaces import ros_environment
from askgaze.graph import Graph, NodeSpec
from gaze_core.cache import cache_root
from gaze_core.errors import InputError

_GRACE_S = 20.0
_PR_SET_PDEATHSIG = 1


def run_graph(graph: Graph) -> int:
    """Run until a node ends or Ctrl-C, stop them all, and give the exit status."""
    environment = {"RCUTILS_CONSOLE_OUTPUT_FORMAT": "[{name}] {message}"}
    environment |= ros_environment() | graph.environment
    domain = os.environ.get("ROS_DOMAIN_ID") or "0"
    lock = FileLock(cache_root() / f".graph-{domain}{graph.namespace.replace('/', '-')}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another graph is running in {graph.namespace}. Stop it, or give another --namespace."
        ) from None

    print(f"Starting {', '.join(node.name for node in graph.nodes)}…", file=sys.stderr)
    children: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for node in graph.nodes:
            children[node.name] = _start(node, graph.namespace, environment)
        while not (ended := [name for name, child in children.items() if child.poll() is not None]):
            time.sleep(0.1)
    finally:
        _stop(children.values())
        lock.release()

    status = children[ended[0]].returncode
    if status == 2 or (status == 0 and ended[0] == "playback"):
        return status
    print(f"askgaze: the {ended[0]} node stopped with status {status}.", file=sys.stderr)
    return 1


def _start(node: NodeSpec, namespace: str, environment: dict[str, str]) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", node.module, "--ros-args"]
    command += ["-r", f"__node:={node.name}", "-r", f"__ns:={namespace}"]
    for name, value in node.parameters.items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    # In a session of its own a node hears Ctrl-C once, from us; and it stops if we are killed.
    return subprocess.Popen(
        command, env=environment, start_new_session=True, preexec_fn=_stop_with_parent
    )


def _stop_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def _stop(children: Iterable[subprocess.Popen[bytes]]) -> None:
    children = list(children)
    # A second Ctrl-C must not cut this short: the recorder is closing its bag.
    handlers = {n: signal.signal(n, signal.SIG_IGN) for n in (signal.SIGINT, signal.SIGTERM)}
    for child in children:
        child.terminate()
    deadline = time.monotonic() + _GRACE_S
    for child in children:
        try:
            child.wait(max(0.0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
    for number, handler in handlers.items():
        signal.signal(number, handler)
