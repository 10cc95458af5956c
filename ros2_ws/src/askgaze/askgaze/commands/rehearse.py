"""`askgaze rehearse`: serve a simulated Neon whose wearer follows commands typed on stdin."""

import signal
import socket
import sys
from argparse import Namespace

from gaze_core.errors import InputError
from gaze_core.local_server import HOST
from gaze_core.settings import Values
from gaze_sim.headsets.neon import NeonSimulator
from gaze_sim.headsets.rehearsal import WALL_POSITIONS_PX, RehearsalScene
from gaze_study.validation_target import target_picture
from speech.tts.piper_tts import PiperTts


def run(values: Values, arguments: Namespace) -> int:
    _require_free_port(arguments.port)
    scene = RehearsalScene(target_picture(), downscale=2 if arguments.small else 1)
    tts = PiperTts()
    neon = NeonSimulator(scene)
    neon.port = arguments.port
    with neon:
        print(f"--address {neon.settings['address']}", flush=True)
        names = ", ".join(WALL_POSITIONS_PX)
        print(f"Type what to look at ({names}), or words to say. Ctrl-C ends it.", file=sys.stderr)
        for line in sys.stdin:
            command = line.strip().lower()
            if command in WALL_POSITIONS_PX:
                scene.gaze_target = command
                print(f"Looking at the {command}.", file=sys.stderr)
            elif command:
                neon.say(tts.say(line))
                print("Speaking.", file=sys.stderr)
        signal.pause()  # The headset keeps streaming after stdin is closed.
    return 0


def _require_free_port(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError):
        raise InputError(f"Cannot listen on port {port}. Give another --port.") from None
