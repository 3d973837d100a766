"""Who is calling: the holder of a bearer token, or of a key that signed the request."""

import threading
import time
from collections import OrderedDict
from hashlib import sha256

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

    def admit(self, request: Request, body: bytes) -> Grant:
        """The grant is read anew for each request, so a revocation holds at once, on every server."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        try:
            grant = (
                grants.of_token(self._database, token.strip())
                if scheme.lower() == "bearer"
                else self._signer(request, body)
            )
        except Unauthenticated:
            self._spend(f"address {request.client.host if request.client else ''}")
            raise
        self._spend(grant.id)
        return grant

    def _signer(self, request: Request, body: bytes) -> Grant:
        """As Walrus Memory's clients sign."""
        headers, query = request.headers, request.scope["query_string"].decode("latin-1")
        try:
            key, signature = bytes.fromhex(headers["x-public-key"]), bytes.fromhex(headers["x-signature"])
            stamp, nonce = headers["x-timestamp"], headers["x-nonce"]
            is_recent = abs(time.time() - int(stamp)) <= _SKEW_SECONDS
        except (KeyError, ValueError, OverflowError) as error:
            raise Unauthenticated(
                "Send `Authorization: Bearer TOKEN`, or sign the request with a granted key."
            ) from error
        path = request.scope["raw_path"].decode("latin-1") + (f"?{query}" if query else "")
        message = ".".join(
            (stamp, request.method, path, sha256(body).hexdigest(), nonce, headers.get("x-account-id", ""))
        )
        if not is_recent or not is_signed(key, signature, message.encode("latin-1")):
            raise Unauthenticated("The signature is wrong, or the clock is more than five minutes off.")
        grant = grants.of_key(self._database, key)
        with self._database.write(grants.SPACE, durable=False) as transaction:
            if not idempotency.claim(transaction, grants.SPACE, sha256(message.encode("latin-1") + key).hexdigest()):
                raise Unauthenticated("This request was seen before. Sign each with a new nonce.")
        return grant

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


def default_space(grant: Grant, configured: str) -> str:
    """A credential for one space needs to name none."""
    return grant.spaces[0] if grant.spaces and len(grant.spaces) == 1 else configured
