"""What every request meets first: the checks of Host, Origin and size; and last, the metrics and the log."""

import logging
import time
from collections.abc import Collection

from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from remanent.errors import PermissionDenied, RemanentError, TooLarge
from remanent.server.calls import refusal

_log = logging.getLogger("remanent.server")
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PROBES = ("/health", "/ready")
_SAFE_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    ),
]


class Guard:
    def __init__(self, app: ASGIApp, *, hosts: Collection[str], max_body: int, registry: CollectorRegistry) -> None:
        self._app, self._hosts, self._max_body = app, {*LOOPBACK, *map(str.lower, hosts)}, max_body
        self._requests = Counter("remanent_requests", "Requests answered", ["route", "status"], registry=registry)
        buckets = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10)
        self._seconds = Histogram(
            "remanent_request_seconds", "Time to answer", ["route"], buckets=buckets, registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, received, status = time.perf_counter(), 0, 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > self._max_body:
                raise self._too_large()
            return message

        async def noted(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message.get("headers", ()), *_SAFE_HEADERS]
            await send(message)

        try:
            self._check(scope)
            await self._app(scope, limited, noted)
        except Exception as error:
            if not isinstance(error, RemanentError):
                # Its message may quote a memory, so only its type and place are logged.
                _log.error("A request failed: %s in %s", type(error).__name__, _place(error))
            if not status:
                await refusal(
                    error
                    if isinstance(error, RemanentError)
                    else RemanentError("The server failed. Its log has the place.")
                )(scope, receive, noted)
        route = getattr(scope.get("route"), "path", "other")  # never the path as it was sent
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds := time.perf_counter() - started)
        _log.debug("%s %s %.1f ms", route, status, seconds * 1000)
        return None

    def _check(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host, origin, length = headers.get("host", "").lower(), headers.get("origin"), headers.get("content-length", "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name not in self._hosts and scope["path"] not in _PROBES:
            raise PermissionDenied("This server doesn't answer to that host name. Start it with --allow-host NAME.")
        if origin is not None and origin.lower().partition("://")[2] != host:
            raise PermissionDenied("Pages of other sites may not call this server.")
        if length.isdecimal() and (len(length) > 18 or int(length) > self._max_body):
            raise self._too_large()

    def _too_large(self) -> TooLarge:
        return TooLarge(f"A request may have at most {self._max_body:,} bytes. Send it in parts.")


def _place(error: BaseException) -> str:
    import traceback

    return " < ".join(f"{frame.name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)[:-6:-1])
