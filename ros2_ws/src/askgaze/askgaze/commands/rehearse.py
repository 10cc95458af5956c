import signal
import socket
import sys
from argparse import Namespace

from askgaze.configuration import Values
from gaze_core.errors import InputError
from gaze_core.local_server import HOST
from gaze_sim.headsets.neon import NeonSimulator
from gaze_sim.headsets.rehearsal import WALL_POSITIONS_PX, RehearsalScene
from speech.tts.piper_tts import PiperTts


def run(values: Values, arguments: Namespace) -> int:
    try:
        socket.create_server((HOST, arguments.port)).close()
    except (OSError, OverflowError):
        raise InputError(
            f"Port {arguments.port} cannot be served on. Give another --port."
        ) from None
    wearer, voice = RehearsalScene(2 if arguments.small else 1), PiperTts()
    neon = NeonSimulator(wearer)
    neon.port = arguments.port
    with neon:
        print(f"--address {neon.settings['address']}", flush=True)
        how = f"Type what to look at ({', '.join(WALL_POSITIONS_PX)}), or words to say. Ctrl-C ends it."
        print(how, file=sys.stderr)
        for line in sys.stdin:
            if (name := line.strip().lower()) in WALL_POSITIONS_PX:
                wearer.gaze_target = name
                print(f"Looking at the {name}.", file=sys.stderr)
            elif name:
                neon.say(voice.say(line))
                print("Speaking.", file=sys.stderr)
        signal.pause()
    return 0
