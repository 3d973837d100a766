"""Run a caller's request against the store: off the event loop, as that caller, and at most once."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import datetime, tzinfo
from functools import partial
from hashlib import sha256
from typing import Any, TypeVar, get_args

from starlette.requests import Request
from starlette.responses import JSONResponse

from remanent import errors, inputs
from remanent.api.memory import Memory
from remanent.api.operations import Operation
from remanent.errors import Conflict, InvalidInput
from remanent.records import Grant, Record
from remanent.server.credentials import Gatekeeper, default_space, token_of
from remanent.store import queries
from remanent.store.idempotency import Attempt, Repeated

STATUSES: dict[type[Exception], int] = {
    errors.TooLarge: 413,
    errors.InvalidInput: 400,
    errors.Unauthenticated: 401,
    errors.PermissionDenied: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Tampered: 409,
    errors.RateLimited: 429,
    errors.TimedOut: 408,
    errors.UpstreamFailed: 502,
    errors.ModelError: 424,
    errors.StoreError: 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
_T = TypeVar("_T")
_THREADS = 16
_SMALL_BODY = 64_000
# These wait for workers or a language model. On threads of their own, they can't hold up a recall.
_SLOW = frozenset(
    {"flush", "wait", "ask", "plan", "reflect", "analyze", "verify", "compact_thread", "revise_instructions"}
)


def refusal(error: errors.RemanentError, headers: dict[str, str] | None = None) -> JSONResponse:
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 500)
    message = str(error).encode(errors="replace").decode()
    return JSONResponse({"error": {"code": error.code, "message": message}}, status, headers or _HEADERS.get(status))


class Calls:
    def __init__(self, memory: Memory, rate: float) -> None:
        self.memory = memory
        self.gatekeeper = Gatekeeper(memory._scope.engine.database, rate)
        self._quick, self._slow = (ThreadPoolExecutor(_THREADS, f"remanent-{name}") for name in ("request", "waiting"))
        self._unverified = asyncio.Semaphore(1)

    async def run(self, request: Request, work: Callable[[Grant, bytes], _T], name: str = "") -> _T:
        """No body is read before its sender is known."""
        grant = await self.off_loop(partial(self.gatekeeper.admit, request))
        if token_of(request) is None:  # a signature covers the body, and anyone may name a granted key
            length = request.headers.get("content-length", "")
            is_small = "transfer-encoding" not in request.headers and int(length or 0) <= _SMALL_BODY
            async with nullcontext() if is_small else self._unverified:
                await self.off_loop(partial(self.gatekeeper.check_signature, request, await request.body(), grant))
        return await self.off_loop(partial(work, grant, await request.body()), is_slow=name in _SLOW)

    def off_loop(self, work: Callable[[], _T], *, is_slow: bool = False) -> "asyncio.Future[_T]":
        return asyncio.get_running_loop().run_in_executor(self._slow if is_slow else self._quick, work)

    def seen_by(
        self, grant: Grant, space: object = None, *, zone: str | None = None, key: object = None, request: bytes = b""
    ) -> Memory:
        """`key` is the caller's idempotency key for this `request`."""
        name = default_space(grant, self.memory._space) if space is None else inputs.space(space)
        attempt = None
        if key is not None:
            secret = f"{grant.id} {inputs.name(key, 'An idempotency key')}".encode()
            attempt = Attempt(sha256(secret).hexdigest()[:32], sha256(secret + b"\0" + request).digest()[:16])
        return self.memory._seen_with(space=name, caller=grant, zone=_zone(zone), attempt=attempt)

    def close(self) -> None:
        for pool in (self._quick, self._slow):
            pool.shutdown(wait=False, cancel_futures=True)


def query_of(request: Request, *known: str) -> dict[str, str]:
    """If a mistyped `space` were passed over, the request would act on another."""
    query = request.query_params
    if not query.keys() <= set(known) or len(query.multi_items()) > len(query):
        takes = f"only {' and '.join(f'`{name}`' for name in known)}, at most once" if known else "nothing"
        raise InvalidInput(f"After the `?`, this route takes {takes}. Nothing was done.")
    return dict(query)


def parsed(body: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(body or b"{}")
    except (ValueError, RecursionError) as error:
        raise InvalidInput("The body must be JSON, nested no deeper than real messages are.") from error
    if not isinstance(fields, dict):
        raise InvalidInput("The body must be a JSON object of arguments.")
    return fields


def perform(memory: Memory, operation: Operation, arguments: dict[str, Any]) -> Any:
    try:
        return getattr(memory._transport if operation.is_transport else memory, operation.name)(**arguments)
    except Repeated as done:
        return _earlier_result(memory, operation, done)


def _earlier_result(memory: Memory, operation: Operation, done: Repeated) -> Any:
    """Read back from the log, for a stored reply would keep text that may since have been forgotten."""
    scope, returns = memory._scope, operation.signature.return_annotation
    with scope.read() as transaction:
        entries = queries.log_entries(transaction, scope.space, done.after, done.upto)
        versions = queries.at_seqs(transaction, scope.space, [seq for seq, *_ in entries])
        if operation.name == "analyze":
            facts = queries.derived_from(transaction, scope.space, [entries[0][2]])
            return [
                version.record
                for version in sorted(queries.latest(transaction, scope.space, facts).values())
                if scope.may("read") or len(version.record.sources) == 1
            ]
    records = [versions[seq].record for seq in sorted(versions)]
    if returns is None or int in (returns, *get_args(returns)):
        return None if returns is None else len(entries)
    if returns == list[Record] and "erase" not in operation.access:
        return records
    if returns is Record and records:
        return records[-1]
    raise Conflict("This request was carried out before, and its result can't be given again. Nothing was done twice.")


def _zone(name: str | None) -> tzinfo | None:
    if name and name[0] in "+-":
        try:
            return datetime.strptime(name, "%z").tzinfo
        except ValueError as error:
            raise InvalidInput("Remanent-Timezone is an IANA name, or an offset such as +0100.") from error
    return inputs.zone(name or None)
