"""The local web server listens only on loopback, and serves only its own origin."""

import httpx
import psutil
import pytest
from aiohttp import web

from gaze_core.errors import InputError
from gaze_core.local_server import LocalSite, free_port


async def hello(request):
    return web.Response(text="hello")


def new_site(port, ports=1):
    return LocalSite([web.route("*", "/", hello)], port, ports).on_a_thread()


@pytest.fixture(scope="module")
def site():
    with new_site(free_port()) as site:
        yield site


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
def test_other_origins_are_refused(site, method, headers, status):
    headers = {name: site.url if value == "own" else value for name, value in headers.items()}
    response = httpx.request(method, site.url, headers=headers, trust_env=False)
    assert (response.status_code, response.headers["X-Frame-Options"]) == (status, "DENY")


def test_the_server_listens_only_on_loopback_and_skips_a_port_in_use(site):
    connections = psutil.Process().net_connections()
    assert {c.laddr.ip for c in connections if c.laddr.port == site.port} == {"127.0.0.1"}
    with new_site(site.port, 20) as second:
        assert second.port > site.port
    with pytest.raises(InputError, match=f"Port {site.port} cannot be"), new_site(site.port):
        pass
