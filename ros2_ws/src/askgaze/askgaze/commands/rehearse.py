import signal
import socket
import sys
from argparse import Namespace

from askgaze.configuration import Values
from gaze_core.errors import InputError
from gaze_core.local_site import HOST
from gaze_lab.headsets.neon import Neon
from gaze_lab.headsets.rehearsal import PLACES_PX, Rehearsal
from speech.voice import Voice


def run(values: Values, arguments: Namespace) -> int:
    try:
        socket.create_server((HOST, arguments.port)).close()
    except (OSError, OverflowError):
        raise InputError(
            f"Port {arguments.port} cannot be served on. Give another --port."
        ) from None
    wearer, voice = Rehearsal(2 if arguments.small else 1), Voice()
    neon = Neon(wearer)
    neon.port = arguments.port
    with neon:
        print(f"--address {neon.settings['address']}", flush=True)
        how = f"Type what to look at ({', '.join(PLACES_PX)}), or words to say. Ctrl-C ends it."
        print(how, file=sys.stderr)
        for line in sys.stdin:
            if (name := line.strip().lower()) in PLACES_PX:
                wearer.looks_at = name
                print(f"Looking at the {name}.", file=sys.stderr)
            elif name:
                neon.say(voice.say(line))
                print("Speaking.", file=sys.stderr)
        signal.pause()
    return 0
