"""The console's addresses. A page asks for the state again and again, and posts its actions."""

from pathlib import Path
from typing import Protocol

from aiohttp import web

from gaze_core.errors import InputError, one_line
from gaze_core.files.jsonl import JsonObject
from gaze_core.local_server import LocalSite

_PAGES = Path(__file__).with_name("pages")
_PORTS_TRIED = 50
_ONLY_OUR_OWN = {"Content-Security-Policy": "default-src 'self'; img-src 'self' data:"}
_MEDIA = {".jpg": "image/jpeg", ".png": "image/png", ".wav": "audio/wav"}


class ConsoleBackend(Protocol):
    """What stands behind the pages. Its methods may raise `InputError`, which the page shows."""

    pages: dict[str, str]
    """The file at each address."""

    def state(self, asked: dict[str, str]) -> JsonObject: ...

    def act(self, action: str, given: JsonObject) -> None: ...

    def media(self, name: str) -> bytes | None: ...


def console_site(desk: ConsoleBackend, port: int) -> LocalSite:
    async def page(request: web.Request) -> web.StreamResponse:
        return web.FileResponse(_PAGES / desk.pages[request.path], headers=_ONLY_OUR_OWN)

    async def state(request: web.Request) -> web.StreamResponse:
        try:
            return web.json_response(desk.state(dict(request.query)))
        except InputError as error:
            raise web.HTTPConflict(text=str(error)) from None

    async def act(request: web.Request) -> web.StreamResponse:
        try:
            desk.act(request.match_info["action"], dict(await request.json()))
        except InputError as error:
            raise web.HTTPConflict(text=str(error)) from None
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise web.HTTPBadRequest(text=f"That was not understood: {one_line(error)}") from None
        return web.json_response({})

    async def media(request: web.Request) -> web.StreamResponse:
        name = request.match_info["name"]
        if not ((kind := _MEDIA.get(Path(name).suffix)) and (content := desk.media(name))):
            raise web.HTTPNotFound
        return web.Response(body=content, content_type=kind)

    routes: list[web.AbstractRouteDef] = [web.get(address, page) for address in desk.pages]
    routes += [web.get("/state", state), web.post("/act/{action}", act)]
    routes += [web.get("/media/{name}", media), web.static("/pages", _PAGES)]
    return LocalSite(routes, port, _PORTS_TRIED)
