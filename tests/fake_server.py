"""Fake HTTP servers on loopback, whose replies and failures a test scripts."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread


class JsonHandler(BaseHTTPRequestHandler):
    """A base handler that parses JSON requests, and logs nothing."""

    def body(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def log_message(self, *_):
        pass


class ChatHandler(JsonHandler):
    """Streams the server's `lines`. At a None, it stalls until the client disconnects."""

    def do_GET(self):
        self.send_response(200 if self.headers["Authorization"] == self.server.key else 401)
        self.end_headers()
        self.wfile.write(json.dumps({"data": [{"id": n} for n in self.server.names]}).encode())

    def do_POST(self):
        self.server.request = self.body()
        self.send_response(self.server.status)
        self.end_headers()
        for line in self.server.lines:
            if line is None:
                self.server.stalled.set()
                self.rfile.read()
                return self.server.hung_up.set()
            self.wfile.write(f"{line}\n\n".encode())
        return None


@contextmanager
def serving(handler, **state):
    """Run a server on a free port. `state` and `url` become its attributes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        vars(server).update(state)
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def fake_chat_server():
    """An OpenAI-compatible server, which streams the `lines` that a test sets."""
    names = ["org/SmolVLM-256M-Instruct"]
    return serving(ChatHandler, names=names, key=None, status=200, stalled=Event(), hung_up=Event())
