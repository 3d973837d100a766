"""A proxy to a model's provider that adds memory, as `wrap` does, for apps in any language."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Iterable
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import aiohttp
import anyio
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from remanent.errors import InvalidInput, PermissionDenied, UpstreamFailed
from remanent.records import Grant
from remanent.server.calls import Calls, parsed
from remanent.working import apis
from remanent.working.model_call import ModelCall, Recaller

KEY_VARIABLE = "REMANENT_UPSTREAM_KEY"
# All apps share the operator's account, so no route is passed on that lists or reads what is stored there.
_ROUTES: list[tuple[str, str, str, type[apis.Api] | None]] = [
    ("openai", "POST", "chat/completions", apis.Chat),
    ("openai", "POST", "responses", apis.Responses),
    ("anthropic", "POST", "messages", apis.Messages),
    ("openai", "POST", "conversations", None),
    ("openai", "POST", "embeddings", None),
    ("openai", "GET", "models", None),
    ("anthropic", "POST", "messages/count_tokens", None),
    ("anthropic", "GET", "models", None),
]
_OF_ONE_HOP = "connection|keep-alive|te|trailer|transfer-encoding|upgrade|content-(?:length|encoding)|proxy-.*"
_OF_THE_ACCOUNT = "openai-(?:organization|project)|anthropic-(?:organization|workspace)-id"
_NOT_SENT = re.compile(
    f"{_OF_ONE_HOP}|{_OF_THE_ACCOUNT}|host|authorization|(?:x-)?api-key|cookie|expect|accept-encoding|origin|referer"
    "|forwarded|x-forwarded-.*|remanent-.*"
)
_NOT_RETURNED = re.compile(f"{_OF_ONE_HOP}|{_OF_THE_ACCOUNT}|set-cookie|date|server|alt-svc|location|access-control-.*")
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=30, sock_read=900)
_THREAD, _BUDGET = "chat", "1000"


class Upstream(NamedTuple):
    base: str
    key: str

    @classmethod
    def at(cls, url: str, key: str) -> "Upstream":
        """OpenAI's base URLs name a version, and Anthropic's don't."""
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or "@" in parts.netloc:
            raise InvalidInput(f"--upstream is a URL such as https://api.openai.com. Its key goes in {KEY_VARIABLE}.")
        return cls(url.rstrip("/") + ("" if re.search(r"/v\d", parts.path) else "/v1"), key.strip())

    @property
    def secret(self) -> str:
        """The key, if it must be hidden from clients. A short one is a local server's placeholder."""
        return self.key if len(self.key) >= 8 else ""


class Proxy:
    def __init__(self, calls: Calls, upstream: Upstream) -> None:
        self._calls, self._upstream = calls, upstream
        self._session: aiohttp.ClientSession | None = None

    def routes(self) -> list[Route]:
        return [
            Route(f"/{provider}/v1/{path}", partial(self._forward, provider, path, api), methods=[method])
            for provider, method, path, api in _ROUTES
        ]

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def _forward(self, provider: str, path: str, api: type[apis.Api] | None, request: Request) -> Response:
        call, body = await self._calls.run(request, partial(self._prepared, request, api))
        headers = [(name, value) for name, value in request.headers.items() if not _NOT_SENT.fullmatch(name)]
        if key := self._upstream.key:
            headers.append(("x-api-key", key) if provider == "anthropic" else ("authorization", f"Bearer {key}"))
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), cookie_jar=aiohttp.DummyCookieJar(), timeout=_TIMEOUT
        )
        try:
            reply = await self._session.request(
                request.method,
                f"{self._upstream.base}/{path}",
                params=request.query_params.multi_items(),
                data=body or None,
                headers=headers,
                allow_redirects=False,
            )
            secret = self._upstream.secret
            returned = {
                name: value
                for name, value in reply.headers.items()
                if not _NOT_RETURNED.fullmatch(name.lower()) and not (secret and secret in value)
            }
            call = call if reply.status == 200 else None
            if reply.content_type == "text/event-stream":
                return StreamingResponse(self._relayed(reply, call), reply.status, returned)
            content = await reply.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise UpstreamFailed(f"The model's provider gave no answer ({type(error).__name__}).") from None
        if call:
            await self._calls.off_loop(partial(call.record_response, partial(json.loads, content)))
        return Response(self._without_key(content), reply.status, returned)

    def _prepared(
        self, request: Request, api: type[apis.Api] | None, grant: Grant, body: bytes
    ) -> tuple[ModelCall | None, bytes]:
        headers = request.headers
        space, thread = (unquote(headers.get(f"remanent-{name}", "")) for name in ("space", "thread"))
        if "remanent-space" not in headers and len(grant.spaces or ()) != 1:  # or all users would share one memory
            raise InvalidInput("This token is for several spaces. Name one in the Remanent-Space header.")
        memory = self._calls.seen_by(
            grant, space if "remanent-space" in headers else None, zone=headers.get("remanent-timezone")
        )
        memory._scope.require("read")
        if grant.client:
            raise PermissionDenied("A grant that was given to an MCP client can't call the model's provider.")
        if not api:
            return None, body
        if not re.fullmatch("[0-9]{1,8}", budget := headers.get("remanent-budget", _BUDGET)):
            raise InvalidInput("Remanent-Budget is a number of tokens.")
        call = ModelCall(Recaller(memory._transport, thread or _THREAD, int(budget)), api())
        return call, json.dumps(call.prepare(parsed(body))).encode()

    async def _relayed(self, reply: aiohttp.ClientResponse, call: ModelCall | None) -> AsyncIterator[bytes]:
        """Whole lines only, so that neither an event nor the key is ever cut in two."""
        unfinished = bytearray()
        finish: Callable[[], None] | None = call.record if call else None
        try:
            async for chunk in reply.content.iter_any():
                unfinished += chunk
                if b"\n" not in chunk:
                    continue
                lines, unfinished = unfinished[: (end := unfinished.rindex(b"\n") + 1)], unfinished[end:]
                for data in _data(lines.splitlines()):
                    # Before the last event is handed on: the client may hang up at it.
                    if call and (replies := call.hear(partial(json.loads, data))):
                        finish = None
                        await asyncio.shield(self._calls.off_loop(partial(call.record, replies.copy)))
                yield self._without_key(bytes(lines))
            finish = call.end_stream if call and finish else None
            if unfinished:
                yield self._without_key(bytes(unfinished))
        finally:
            reply.release()  # with a body that is unread, this hangs up, and the provider stops
            if finish:
                with anyio.CancelScope(shield=True):
                    await self._calls.off_loop(finish)

    def _without_key(self, content: bytes) -> bytes:
        """A provider may quote the key that it refuses."""
        secret = self._upstream.secret.encode()
        return content.replace(secret, b"[REDACTED:key]") if secret else content


def _data(lines: Iterable[bytearray]) -> Iterable[bytearray]:
    return (line[5:] for line in lines if line.startswith(b"data:") and line[5:].strip() != b"[DONE]")
