"""The whole flow, with the official MCP client and a real browser."""

import asyncio
import base64
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2
import pytest
import urllib3
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from playwright.sync_api import expect
from support.scripted import scripted_server

NAME = "Chat <img src=x> App"
VERIFIER = "v" * 50
CHALLENGE = base64.urlsafe_b64encode(sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
BACK = "http://127.0.0.1:9/back"


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


def query(url):
    return dict(parse_qsl(urlsplit(url).query))


def test_a_client_signs_in_and_gets_a_grant_that_expires(memory, server, browser, later):
    memory.space("users/ada").remember("My cat is called Biscuit")
    memory.remember("My cat is called Wrong")
    storage = Storage()
    with scripted_server(lambda _: (200, b"Connected", "text/plain")) as app, ThreadPoolExecutor(1) as pool:
        to_open, landed = (type(pool.submit(int))() for _ in range(2))

        async def redirect(url):
            to_open.set_result(url)

        async def callback():
            return AuthorizationCodeResult(**query(await asyncio.wrap_future(landed)))

        async def use():
            metadata = OAuthClientMetadata(client_name=NAME, redirect_uris=[f"{app.url}/back"])
            auth = OAuthClientProvider(f"{server.url}/mcp", metadata, storage, redirect, callback)
            async with (
                httpx2.AsyncClient(auth=auth, timeout=60) as http,
                Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
            ):
                return [
                    await client.call_tool(name, {key: "cat"})
                    for name, key in (("recall", "query"), ("remember", "text"))
                ]

        results = pool.submit(asyncio.run, use())
        with browser.new_context() as context:
            try:
                (page := context.new_page()).goto(to_open.result(30))
                for token in (memory.grant("delegate").token, server.token):
                    page.get_by_label("The owner's token").fill(token)
                    page.get_by_role("button", name="Continue").click()
                    expect(
                        page.get_by_text(NAME if token == server.token else "for the owner of the whole")
                    ).to_be_visible()
                page.get_by_label("Space").fill("users/ada")
                page.get_by_role("button", name="Allow").click()
                page.wait_for_url(f"{app.url}/back*")
            finally:
                landed.set_result(page.url)
        recalled, written = results.result(60)
    assert "Biscuit" in str(recalled) and "Wrong" not in str(recalled) and written.is_error
    grant = memory.grants()[-1]
    assert (grant.spaces, grant.access) == (("users/ada",), ("read",)) and grant.name.startswith("Chat-")
    assert server.request("recall", {"query": "cat"}, storage.tokens.access_token).status == 200
    later(31 * 86_400)
    assert server.request("recall", {"query": "cat"}, storage.tokens.access_token).status == 401


@pytest.fixture
def flow(server):
    def register(uri=BACK):
        return urllib3.request(
            "POST", f"{server.url}/register", json={"redirect_uris": [uri], "token_endpoint_auth_method": "none"}
        )

    def form(path, **fields):
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return server.request(f"POST {path}", urlencode({"client_id": client} | fields).encode(), None, kind)

    def authorize(**changed):
        asked = {
            "client_id": client,
            "response_type": "code",
            "code_challenge": CHALLENGE,
            "state": "s",
            "scope": "any",
        }
        return server.request(f"GET /authorize?{urlencode(asked | changed)}", token=None)

    def consent(**fields):
        chosen = {
            "request": authorize().headers["location"].partition("#")[2],
            "space": "a",
            "access": ["read"],
            "days": 1,
        }
        return server.request("POST /consent", chosen | fields)

    def exchange(code, **changed):
        return form("/token", **{"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER} | changed)

    client = register().json()["client_id"]
    vars(server).update(register=register, form=form, authorize=authorize, consent=consent, exchange=exchange)
    return server


@pytest.mark.parametrize("revoked_by", ["owner", "client"])
def test_a_code_is_good_once_for_its_own_client_and_verifier(memory, flow, revoked_by):
    code = query(flow.consent(allow=True).json()["redirect"])["code"]
    assert flow.exchange(code, code_verifier="w" * 50).status == flow.exchange(code[:-4]).status == 400
    assert flow.exchange(code, client_id=flow.register().json()["client_id"]).status == 400
    token = flow.exchange(code).json()["access_token"]
    assert flow.exchange(code).status == 400 and flow.request("spaces", token=token).json() == {"result": ["a"]}
    memory.revoke(memory.grants()[-1].name) if revoked_by == "owner" else flow.form("/revoke", token=token)
    refused = flow.request("POST /mcp", token=token)
    assert refused.status == 401 and "/.well-known/oauth-protected-resource/mcp" in refused.headers["www-authenticate"]


def test_nothing_is_granted_without_the_owners_yes_or_sent_to_another_address(memory, flow):
    assert query(flow.consent(allow=False).json()["redirect"]) == {"error": "access_denied", "state": "s"}
    assert flow.consent(allow=True, access=["own"]).status == flow.consent(allow=True, request="x").status == 400
    assert flow.authorize(redirect_uri="http://127.0.0.1:9/other").status == 400
    assert flow.register("javascript:alert(1)").status == flow.register("http://app.example/back").status == 400
    assert flow.exchange(flow.authorize().headers["location"].partition("#")[2]).status == 400
    assert [grant.name for grant in memory.grants()] == ["owner"]
