"""Who is calling: the holder of a bearer token, or of a key that signed the request."""

import threading
import time
from collections import OrderedDict
from hashlib import sha256
from typing import NamedTuple

from starlette.requests import Request

from remanent.core import grants
from remanent.errors import RateLimited, Unauthenticated
from remanent.records import Grant
from remanent.security.keys import is_signed
from remanent.store import idempotency
from remanent.store.database import Database

_SKEW_SECONDS = 300
_MAX_TRACKED = 100_000
_BURST_SECONDS = 4


class Gatekeeper:
    def __init__(self, database: Database, rate: float) -> None:
        self._database, self._rate = database, rate
        self._allowed_at: OrderedDict[str, float] = OrderedDict()
        self._lock = threading.Lock()

    def admit(self, request: Request) -> Grant:
        """From the headers alone. For a signed request, `check_signature` must follow.

        The grant is read anew for each request, so a revocation holds at once, on every server.
        """
        try:
            if (token := token_of(request)) is None:
                return grants.of_key(self._database, _signed(request).key)
            grant = grants.of_token(self._database, token)
        except Unauthenticated:
            self.admit_stranger(request)
            raise
        self._spend(grant.id)
        return grant

    def admit_stranger(self, request: Request) -> None:
        self._spend(f"address {request.client.host if request.client else ''}")

    def check_signature(self, request: Request, body: bytes, grant: Grant) -> None:
        """As Walrus Memory's clients sign."""
        (key, signature, stamp, nonce), query = _signed(request), request.scope["query_string"].decode("latin-1")
        path = request.scope["raw_path"].decode("latin-1") + (f"?{query}" if query else "")
        parts = (stamp, request.method, path, sha256(body).hexdigest(), nonce, request.headers.get("x-account-id", ""))
        try:
            if not is_signed(key, signature, message := ".".join(parts).encode("latin-1")):
                raise Unauthenticated("The signature is wrong.")
            with self._database.write(grants.SPACE, durable=False) as transaction:
                if not idempotency.claim(transaction, grants.SPACE, sha256(message + key).hexdigest()):
                    raise Unauthenticated("This request was seen before. Sign each with a new nonce.")
        except Unauthenticated:
            self.admit_stranger(request)
            raise
        self._spend(grant.id)

    def _spend(self, who: str) -> None:
        """A leaky bucket for each credential, and for each address that fails to show one."""
        now = time.monotonic()
        with self._lock:
            due = max(self._allowed_at.get(who, now), now) + 1 / self._rate
            if due > now + _BURST_SECONDS:
                raise RateLimited(f"This server takes {self._rate:g} requests a second from one caller. Slow down.")
            self._allowed_at[who] = due
            self._allowed_at.move_to_end(who)
            if len(self._allowed_at) > _MAX_TRACKED:
                self._allowed_at.popitem(last=False)


def token_of(request: Request) -> str | None:
    """Anthropic's clients send theirs as `x-api-key`."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else request.headers.get("x-api-key")


class _Signed(NamedTuple):
    key: bytes
    signature: bytes
    stamp: str
    nonce: str


def _signed(request: Request) -> _Signed:
    headers = request.headers
    try:
        key, signature = bytes.fromhex(headers["x-public-key"]), bytes.fromhex(headers["x-signature"])
        if abs(time.time() - int(headers["x-timestamp"])) > _SKEW_SECONDS:
            raise Unauthenticated("The request's clock is more than five minutes off.")
        return _Signed(key, signature, headers["x-timestamp"], headers["x-nonce"])
    except (KeyError, ValueError, OverflowError) as error:
        raise Unauthenticated("Send `Authorization: Bearer TOKEN`, or sign the request with a granted key.") from error


def default_space(grant: Grant, configured: str) -> str:
    """A credential for one space needs to name none."""
    return grant.spaces[0] if grant.spaces and len(grant.spaces) == 1 else configured
