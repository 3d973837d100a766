"""What every request meets first: the checks of Host, Origin and size; and last, the metrics and the log."""

import asyncio
import logging
import time
from collections.abc import Collection
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from remanent.errors import PermissionDenied, RemanentError, TimedOut, TooLarge
from remanent.server.calls import refusal

_log = logging.getLogger("remanent.server")
LOOPBACK = ("localhost", "127.0.0.1", "::1")
STALL_SECONDS = 30.0
_DRAIN_SECONDS = 2.0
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
        started, status, headers = time.perf_counter(), 0, Headers(scope=scope)
        is_unread = "transfer-encoding" in headers or headers.get("content-length", "0") != "0"

        async def read(seconds: float = 0) -> Message:
            nonlocal is_unread
            try:
                async with asyncio.timeout(seconds or STALL_SECONDS if is_unread else None):
                    message = await receive()
            except TimeoutError:
                raise TimedOut("The request's body stopped coming.") from None
            is_unread = message.get("more_body", False)
            return message

        async def noted(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                closing = [(b"connection", b"close")] * is_unread
                status, message["headers"] = message["status"], [*message.get("headers", ()), *_SAFE_HEADERS, *closing]
            elif is_unread and not message.get("more_body"):
                # Hanging up on a client that is still sending would keep it from reading the refusal.
                await send({**message, "more_body": True})
                with suppress(TimedOut):
                    give_up_at = time.monotonic() + _DRAIN_SECONDS
                    while is_unread and (left := give_up_at - time.monotonic()) > 0:
                        await read(left)
                message = {"type": "http.response.body"}
            await send(message)

        try:
            self._check(headers, scope["path"])
            await self._app(scope, limited(read, self._max_body), noted)
        except ClientDisconnect:
            pass
        except Exception as error:
            if not isinstance(error, RemanentError):
                # Its message may quote a memory, so only its type and place are logged.
                _log.error("A request failed: %s in %s", type(error).__name__, _place(error))
            if status:
                raise ConnectionAbortedError("A reply was cut short.") from None  # so that the client sees that too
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

    def _check(self, headers: Headers, path: str) -> None:
        host, origin, length = headers.get("host", "").lower(), headers.get("origin"), headers.get("content-length", "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name not in self._hosts and path not in _PROBES:
            raise PermissionDenied("This server doesn't answer to that host name. Start it with --allow-host NAME.")
        if origin is not None and origin.lower().partition("://")[2] != host:
            raise PermissionDenied("Pages of other sites may not call this server.")
        if length.isdecimal() and (len(length) > 18 or int(length) > self._max_body):
            raise _too_large(self._max_body)


def limited(receive: Receive, most: int) -> Receive:
    received = 0

    async def within_limit() -> Message:
        nonlocal received
        message = await receive()
        if (received := received + len(message.get("body", b""))) > most:
            raise _too_large(most)
        return message

    return within_limit


def _too_large(most: int) -> TooLarge:
    return TooLarge(f"A request may have at most {most:,} bytes. Send it in parts.")


def _place(error: BaseException) -> str:
    import traceback

    return " < ".join(f"{frame.name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)[:-6:-1])
