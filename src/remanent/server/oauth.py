"""OAuth for remote MCP clients, on the official SDK's handlers. What the owner consents to is an ordinary grant.

A client's id, a request for consent and a code each carry their own content, encrypted. So a stranger's request stores
nothing, and any server of the store can take the next step.
"""

import base64
import json
import re
import time
from functools import lru_cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cryptography.fernet import Fernet, InvalidToken
from mcp.server.auth import provider as oauth
from mcp.server.auth.routes import create_auth_routes, create_protected_resource_routes
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import OAuthClientInformationFull as Client
from mcp.shared.auth import OAuthToken
from pydantic import AnyHttpUrl
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from remanent import clock, inputs
from remanent.core import grants
from remanent.errors import Conflict, InvalidInput, Unauthenticated
from remanent.records import Grant
from remanent.server.calls import Calls, parsed
from remanent.server.guard import LOOPBACK, limited
from remanent.store import idempotency

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
_PAGE = Path(__file__).with_name("consent")
_SDK_PATHS = (
    *(RESOURCE_METADATA, f"{RESOURCE_METADATA}/mcp", "/.well-known/oauth-authorization-server"),
    *("/register", "/authorize", "/token", "/revoke"),
)
_RIGHTS = ("read", "write", "erase")
_KEPT_OF_A_CLIENT = {
    "client_name",
    "client_secret",
    "redirect_uris",
    "token_endpoint_auth_method",
    "scope",
    "grant_types",
}
_MAX_BODY, _MAX_CLIENT = 16_000, 2000  # bytes
_CONSENT_SECONDS, _CODE_SECONDS, _MAX_DAYS = 900, 300, 366


def origin_of(request: Request) -> str:
    """The guard has checked the host. Any but loopback is behind TLS, which OAuth requires."""
    host = request.headers["host"].lower()
    return f"{request.url.scheme if request.url.hostname in LOOPBACK else 'https'}://{host}"


def routes(calls: Calls) -> list[Route]:
    provider = _Provider(calls)

    async def consent(request: Request) -> Response:
        return JSONResponse(await calls.run(request, provider.consent))

    return [
        *(Route(path, provider, methods=["GET", "POST"]) for path in _SDK_PATHS),
        Route("/consent", consent, methods=["POST"]),
        Route("/consent", lambda _: FileResponse(_PAGE / "index.html")),
        *(Route(f"/{name}", partial(_file, name)) for name in ("consent.js", "consent.css")),
    ]


def _file(name: str, _: Request) -> Response:
    return FileResponse(_PAGE / name)


class _Provider(oauth.OAuthAuthorizationServerProvider[oauth.AuthorizationCode, oauth.RefreshToken, oauth.AccessToken]):
    """There are no refresh tokens: a grant lasts as long as the owner chose, and then the client asks again."""

    def __init__(self, calls: Calls) -> None:
        self._calls, self._store = calls, calls.memory._scope.engine.store
        self._router_at = lru_cache(maxsize=16)(self._router)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._calls.gatekeeper.admit_stranger(request := Request(scope))
        await self._router_at(origin_of(request))(scope, limited(receive, _MAX_BODY), send)

    def _router(self, origin: str) -> Router:
        issuer, registration = AnyHttpUrl(origin), ClientRegistrationOptions(enabled=True)
        [resource] = create_protected_resource_routes(AnyHttpUrl(f"{origin}/mcp"), [issuer], resource_name="Remanent")
        server = create_auth_routes(self, issuer, None, registration, RevocationOptions(enabled=True))
        return Router([*server, resource, Route(RESOURCE_METADATA, resource.app)])

    def _cipher(self, kind: str) -> Fernet:
        """Ed25519 signatures are deterministic, so each holder of the owner's key derives the same."""
        secret = self._store.keys.current().sign(f"remanent oauth {kind}".encode())
        return Fernet(base64.urlsafe_b64encode(sha256(secret).digest()))

    def _sealed(self, kind: str, content: dict[str, Any]) -> str:
        return self._cipher(kind).encrypt(json.dumps(content).encode()).decode().rstrip("=")

    def _opened(self, kind: str, sealed: str, seconds: int | None = None) -> Any:
        try:
            return json.loads(self._cipher(kind).decrypt(sealed + "=" * (-len(sealed) % 4), seconds))
        except (InvalidToken, ValueError):
            return None

    async def register_client(self, client_info: Client) -> None:
        if not all(_may_receive_codes(str(uri)) for uri in client_info.redirect_uris or ()):
            raise oauth.RegistrationError("invalid_redirect_uri", "Use https, loopback, or an app's own scheme.")
        kept = client_info.model_dump(mode="json", include=_KEPT_OF_A_CLIENT, exclude_none=True)
        if len(json.dumps(kept)) > _MAX_CLIENT:
            raise oauth.RegistrationError("invalid_client_metadata", "The name and addresses are too long.")
        client_info.client_id = await self._calls.off_loop(partial(self._sealed, "client", kept))

    async def get_client(self, client_id: str) -> Client | None:
        kept = await self._calls.off_loop(partial(self._opened, "client", client_id))
        return kept and _AnyScope(client_id=client_id, **kept)

    async def authorize(self, client: Client, params: oauth.AuthorizationParams) -> str:
        asked = params.model_dump(mode="json") | {"client": _short(client.client_id), "name": client.client_name}
        return f"/consent#{await self._calls.off_loop(partial(self._sealed, 'request', asked))}"

    def consent(self, grant: Grant, body: bytes) -> dict[str, Any]:
        """With no `allow`, what the page shows. With it, where the browser goes next."""
        (memory := self._calls.seen_by(grant))._scope.require_whole_store()
        fields = parsed(body)
        if not (asked := self._opened("request", str(fields.get("request")), _CONSENT_SECONDS)):
            raise InvalidInput("This request has expired. Connect again from the app.")
        if "allow" not in fields:
            to = urlsplit(asked["redirect_uri"])
            shown = to.hostname if to.scheme in ("http", "https") else f"the app that opens {to.scheme}: links"
            return {"name": asked["name"], "sends_to": shown, "spaces": memory.spaces(), "space": memory._space}
        answer = {"error": "access_denied"}
        if inputs.flag(fields["allow"], "`allow`"):
            access, days = (
                inputs.texts(fields.get("access"), "`access`"),
                inputs.count(fields.get("days"), "`days`", _MAX_DAYS),
            )
            if not days or not access or not set(access) <= set(_RIGHTS):
                raise InvalidInput("Choose at least one right, and for how long.")
            chosen = {"space": inputs.space(fields.get("space")), "access": access, "days": days}
            answer = {"code": self._sealed("code", asked | chosen | {"state": None, "nonce": fields["request"][-32:]})}
        return {"redirect": oauth.construct_redirect_uri(asked["redirect_uri"], **answer, state=asked["state"])}

    async def load_authorization_code(self, client: Client, authorization_code: str) -> oauth.AuthorizationCode | None:
        given = await self._calls.off_loop(partial(self._opened, "code", authorization_code, _CODE_SECONDS))
        if not given or given["client"] != _short(client.client_id):
            return None
        own = {"code": authorization_code, "client_id": client.client_id, "expires_at": time.time() + _CODE_SECONDS}
        return _Code(**given | own | {"scopes": given["access"], "consent": given})

    async def exchange_authorization_code(
        self, client: Client, authorization_code: oauth.AuthorizationCode
    ) -> OAuthToken:
        assert isinstance(authorization_code, _Code)
        given = authorization_code.consent
        try:
            token = await self._calls.off_loop(partial(self._grant, given, client.client_id))
        except (Conflict, InvalidInput) as error:
            raise oauth.TokenError("invalid_grant", str(error)) from error
        return OAuthToken(access_token=token, expires_in=given["days"] * 86_400, scope=" ".join(given["access"]))

    def _grant(self, given: dict[str, Any], client: str | None) -> str:
        once = _short(given["nonce"])
        with self._store.database.write(grants.SPACE) as transaction:
            if not idempotency.claim(transaction, grants.SPACE, once):
                raise Conflict("This code has been used.")
        name = re.sub(r"[^\w.@+-]+", "-", given["name"] or "")[:40].strip("-") or "client"
        until = clock.moment(clock.now() + given["days"] * clock.DAY)
        made = grants.grant(self._store, f"{name}-{once[:6]}", [given["space"]], given["access"], until, None, client)
        return str(made.token)

    async def load_access_token(self, token: str) -> oauth.AccessToken | None:
        """Only for revocation: `/mcp` takes any grant, as the other routes do."""
        try:
            grant = await self._calls.off_loop(partial(grants.of_token, self._store.database, token))
        except Unauthenticated:
            return None
        return oauth.AccessToken(token=grant.id, client_id=grant.client or "", scopes=[])

    async def revoke_token(self, token: oauth.AccessToken | oauth.RefreshToken) -> None:
        await self._calls.off_loop(partial(grants.revoke, self._store, token.token))

    async def load_refresh_token(self, client: Client, refresh_token: str) -> None:
        return None

    async def exchange_refresh_token(
        self, client: Client, refresh_token: oauth.RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        raise oauth.TokenError("invalid_grant", "This server gives no refresh tokens.")


class _AnyScope(Client):
    def validate_scope(self, requested_scope: str | None) -> None:
        """The owner picks the rights, whatever the client asks for."""


class _Code(oauth.AuthorizationCode):
    consent: dict[str, Any]


def _short(text: object) -> str:
    return sha256(str(text).encode()).hexdigest()[:32]


def _may_receive_codes(uri: str) -> bool:
    parts = urlsplit(uri)
    if parts.scheme == "http":
        return parts.hostname in LOOPBACK
    return parts.scheme not in ("javascript", "vbscript", "data", "blob", "file", "about") and not parts.fragment
