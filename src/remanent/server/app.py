"""Put the server's parts together."""

import contextlib
import functools
from collections.abc import AsyncIterator, Collection
from pathlib import Path

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, ProcessCollector, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from remanent.api.memory import Memory
from remanent.errors import NotFound, PermissionDenied, Unauthenticated, WrongKey
from remanent.records import Grant
from remanent.server import api, memwal, oauth
from remanent.server.calls import Calls, query_of, refusal
from remanent.server.guard import Guard
from remanent.server.mcp_tools import mcp_server
from remanent.server.proxy import Proxy, Upstream
from remanent.store import encryption, jobs, spaces

MAX_BODY = 32_000_000
RATE = 2000.0
_PAGE = Path(__file__).with_name("page")


def make_app(
    memory: Memory,
    *,
    hosts: Collection[str] = (),
    max_body: int = MAX_BODY,
    rate: float = RATE,
    upstream: Upstream | None = None,
) -> ASGIApp:
    calls, registry, database = Calls(memory, rate), CollectorRegistry(), memory._scope.engine.database
    mcp, openapi = _McpEndpoint(calls, max_body), functools.cache(api.openapi)
    proxy = upstream and Proxy(calls, upstream)

    def pending_jobs() -> int:
        with database.read(fresh=True) as transaction:
            return jobs.count_due(transaction)

    ProcessCollector(registry=registry)
    Gauge("remanent_pending_jobs", "Background jobs that are due", registry=registry).set_function(pending_jobs)

    def ready(_: Request) -> Response:
        with database.read(fresh=True) as transaction:
            if spaces.setting(transaction, encryption.LOCK) != database.keyring.lock:
                raise WrongKey.missing()  # it was encrypted, or its secret changed, since it was opened
        return JSONResponse({"status": "ready"})

    async def metrics(request: Request) -> Response:
        def collect(grant: Grant, _: bytes) -> bytes:
            if grant.spaces is not None:
                raise PermissionDenied("Metrics are of the whole store, so they need a grant for all spaces.")
            return generate_latest(registry)

        return Response(await calls.run(request, collect), media_type=CONTENT_TYPE_LATEST)

    @contextlib.asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        async with mcp.sessions.run():
            yield
        if proxy:
            await proxy.close()
        calls.close()

    routes = [
        Route("/mcp", mcp, methods=["POST"]),
        *(proxy.routes() if proxy else ()),
        *api.routes(calls),
        *oauth.routes(calls),
        *memwal.routes(calls),
        Route("/health", lambda _: JSONResponse({"status": "ok", "version": memwal.VERSIONS["relayerVersion"]})),
        Route("/ready", ready),
        Route("/metrics", metrics),
        Route("/openapi.json", lambda _: JSONResponse(openapi())),
        Route("/", lambda _: FileResponse(_PAGE / "index.html")),
        Mount("/page", _Page(directory=_PAGE)),
    ]
    router = Router(routes, redirect_slashes=False, default=_not_found, lifespan=lifespan)
    return Guard(router, hosts=hosts, max_body=max_body, registry=registry)


async def _not_found(*_: object) -> None:
    raise NotFound("There is no such route. /openapi.json lists them.")


class _Page(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        try:
            return await super().get_response(path, scope)
        except (HTTPException, ValueError) as error:
            raise NotFound("The page has no such file.") from error


class _McpEndpoint:
    """Stateless, so that any server can take any request, and each shows its credential."""

    def __init__(self, calls: Calls, max_body: int) -> None:
        self._calls = calls
        unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)  # the guard has done that
        server = mcp_server(lambda request: request.scope["remanent.api.memory"])
        self.sessions = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, security_settings=unchecked, max_request_body_size=max_body
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        space, zone = query_of(request, "space").get("space"), request.headers.get("remanent-timezone")
        try:
            scope["remanent.api.memory"] = await self._calls.run(
                request, lambda grant, _: self._calls.seen_by(grant, space, zone=zone)
            )
        except Unauthenticated as error:
            challenge = f'Bearer resource_metadata="{oauth.origin_of(request)}{oauth.RESOURCE_METADATA}/mcp"'
            await refusal(error, {"WWW-Authenticate": challenge})(scope, receive, send)
            return
        unread: list[Message] = [{"type": "http.request", "body": await request.body(), "more_body": False}]

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        await self.sessions.handle_request(scope, again, send)
