"""The local web server listens only on loopback, and serves only its own origin and user."""

import httpx2
import psutil
import pytest
from aiohttp import web

from gaze_core.errors import InputError
from gaze_core.local_server import LocalServer, free_port


async def hello(request):
    return web.Response(text="hello")


def new_server(port, ports=1):
    return LocalServer([web.route("*", "/", hello)], "secret", port, ports).in_background()


@pytest.fixture(scope="module")
def server():
    with new_server(free_port()) as server:
        yield server


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("GET", {}, 200),
        ("POST", {"Origin": "own"}, 200),
        ("POST", {"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ("POST", {}, 403),
        ("POST", {"Origin": "null"}, 403),
        ("POST", {"Origin": "http://127.0.0.1:1"}, 403),
        ("GET", {"Origin": "https://example.org"}, 403),
        ("GET", {"Upgrade": "websocket"}, 403),
        ("GET", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"}, 403),
        ("POST", {"Host": "example.org", "Origin": "http://example.org"}, 403),
    ],
)
def test_other_origins_are_refused(server, method, headers, status):
    headers = {
        name: f"http://127.0.0.1:{server.port}" if value == "own" else value
        for name, value in headers.items()
    }
    response = httpx2.request(method, server.url, headers=headers, trust_env=False)
    assert response.status_code == status
    assert response.headers["X-Frame-Options"] == "DENY"


@pytest.mark.parametrize("query", ["", "?token=", "?token=secre", "?token=secrets", "?token=é%ff"])
def test_a_request_without_the_token_is_told_where_to_find_it(server, query):
    response = httpx2.get(f"http://127.0.0.1:{server.port}/{query}", trust_env=False)
    assert response.status_code == 403
    assert "the address that askgaze printed" in response.text


def test_the_server_listens_only_on_loopback_and_skips_a_port_in_use(server):
    connections = psutil.Process().net_connections()
    assert {c.laddr.ip for c in connections if c.laddr.port == server.port} == {"127.0.0.1"}
    with new_server(server.port, 20) as second:
        assert second.port > server.port
    with pytest.raises(InputError, match=f"Port {server.port} cannot be"), new_server(server.port):
        pass


def test_no_free_port_is_given_twice():
    assert len({free_port() for _ in range(500)}) == 500
