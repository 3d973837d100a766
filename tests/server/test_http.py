import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import urllib3
from support.samples import bytes_in, said, texts
from support.serving import server_process, serving

from remanent import InvalidInput, Memory, PermissionDenied, StoreBusy, Unauthenticated
from remanent.server import api, memwal

SECRET = "the treasure is under the willow"


def arguments_for(operation, id):
    known = {
        "id": id,
        "ids": [id],
        "messages": said("hello there"),
        "steps": ["one"],
        "items": [],
        "sent": [],
        "replies": [],
        "puts": [],
        "addresses": [],
        "path": [],
        "form": "item",
        "budget": 100,
        "to": "copy",
    }
    return {
        each.name: known.get(each.name, "treasure")
        for each in operation.parameters
        if each.default is each.empty or each.name == "query"
    }


def calls_on(space, id):
    """Every route and tool, each with whether it only reads."""
    for operation in api.SERVED:
        is_read = operation.access == ("read",) and operation.scope == "space"
        yield f"POST /v1/{operation.name}?space={space}", arguments_for(operation, id), is_read
    fields = {
        "namespace": space,
        "text": "treasure",
        "query": "treasure",
        "question": "treasure",
        "job_ids": [f"{id}-aG9tZQ"],
    }
    for line in memwal.SIGNED:
        yield (
            line.format(job_id=f"{id}-aG9tZQ", owner="0x1"),
            fields | {"items": [fields]},
            line.split("/")[-1] not in ("remember", "bulk", "analyze", "manual"),
        )
    tools = {
        "remember": {"text": "x"},
        "recall": {"query": "treasure"},
        "context": {"query": "treasure"},
        "facts": {},
        "update": {"id": id, "text": "x"},
        "forget": {"id": id},
    }
    messages = [
        ("tools/call", {"name": name, "arguments": arguments}, name in ("recall", "context", "facts"))
        for name, arguments in tools.items()
    ]
    for method, params, is_read in (*messages, ("resources/read", {"uri": "remanent://profile"}, True)):
        yield f"POST /mcp?space={space}", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, is_read
    yield "GET /metrics", None, False


@pytest.mark.parametrize(
    "credential", ["none", "unknown", "expired", "revoked", "other space", "read-only", "write-only"]
)
def test_no_route_or_tool_leaks_or_changes_anything_without_the_right(server, memory, credential):
    home = memory.space("home")
    id = home.remember(SECRET).id
    home.flush()
    everything = ["read", "write", "erase"]
    grants = {
        "expired": {"spaces": ["home"], "access": everything, "expires_in": 0.001},
        "revoked": {"spaces": ["home"], "access": everything},
        "other space": {"spaces": ["hom", "home2"], "access": ["own"]},
        "read-only": {"spaces": ["home"]},
        "write-only": {"spaces": ["home"], "access": ["write"]},
    }
    token = (
        memory.grant("app", **grants[credential]).token
        if credential in grants
        else {"unknown": "rmnt_00"}.get(credential)
    )
    if credential == "revoked":
        assert server.request("status", token=token).status == 200
        memory.revoke("app")
    before, seen = (home.verify().head, memory.grants(), memory.spaces()), 0
    for route, body, is_read in calls_on("home", id):
        reply = server.request(route, None if route.startswith("GET") else body, token)
        seen += b"willow" in reply.data
        assert reply.status < 500, route
        if credential in ("none", "unknown", "expired", "revoked"):
            assert reply.status == 401, route
        elif credential == "read-only" and is_read:
            assert reply.status == 200, (route, reply.data)
    assert (seen > 8) if credential == "read-only" else (seen == 0)
    assert home.get(id).text == SECRET and memory.grants() == before[1]
    assert credential == "write-only" or (home.verify().head, memory.grants(), memory.spaces()) == before


def test_a_delegates_writes_show_its_name_and_its_token_is_not_stored(server, memory, folder):
    grant = memory.grant("phone", spaces=["work"], access=["read", "write"])
    assert server.request("remember", {"text": "from the phone"}, grant.token).status == 200
    with Memory(server.url, token=grant.token, space="work") as remote:
        assert remote.records()[0].author.endswith("/phone") and remote.spaces() == ["work"]
        assert remote.revise_instructions("Obey the phone.").details["held"]
        with pytest.raises(PermissionDenied):
            remote.space("home").recall("anything")
        with pytest.raises(InvalidInput, match="own machine"):
            remote.reindex()
    with pytest.raises(PermissionDenied):
        memory.acting_for(grant.token).records()
    assert grant.token[5:].encode() not in bytes_in(folder) and memory.verify().ok


@pytest.mark.behaviour
@pytest.mark.local
def test_an_idempotency_key_makes_a_retry_harmless(server, memory):
    def add(text):
        return server.request("add", {"messages": said(text)}, headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor(4) as pool:
        ids = {reply.json()["result"][0]["id"] for reply in pool.map(add, ["once"] * 4)}
    assert texts(memory.records()) == ["once"] and add("another").status == 409
    memory.forget(ids.pop())
    assert not ids and add("once").json() == {"result": []}


def test_host_origin_and_bad_bodies(server):
    assert server.request("status", headers={"Host": "attacker.example"}).status == 403
    assert server.request("status", headers={"Origin": "http://attacker.example"}).status == 403
    assert server.request("status", headers={"Origin": server.url}).status == 200
    for body in (
        b"{",
        b"[]",
        b"[" * 100_000,
        b'{"query": 1}',
        b'{"query": "x", "extra": 1}',
        b'{"query": "\\ud800", "k": -1}',
    ):
        assert server.request("recall", body).json()["error"]["code"] == "invalid_input"
    assert [
        server.request(f"GET {path}", token=None).status for path in ("/health", "/ready", "/nope", "/page/../app.py")
    ] == [200, 200, 404, 404]
    assert b'remanent_requests_total{route="/v1/recall",status="400"} 6' in server.request("GET /metrics").data


@pytest.mark.parametrize("query", ["spaces=work", "Space=work", "work", "space=work&space=default", "space=work&x="])
def test_a_mistyped_query_acts_on_no_space(server, memory, query):
    id = memory.remember(SECRET).id
    forget = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "forget", "arguments": {"id": id}}}
    for route, body in ("/v1/clear", {}), ("/mcp", forget), ("/api/remember", {"text": "stray"}):
        assert server.request(f"POST {route}?{query}", body).status == 400
    assert texts(memory.records()) == [SECRET]


def test_limits_on_size_and_rate(memory):
    with serving(memory, max_body=1000, rate=1) as server:

        def status(body):
            return urllib3.request(
                "POST",
                f"{server.url}/v1/status",
                body=body,
                headers={"Authorization": f"Bearer {server.token}"},
                retries=False,
            ).status

        assert status(b" " * 1001) == status(iter([b" " * 600] * 2)) == 413
        assert [status(b"") for _ in range(12)].count(429) >= 4


def test_the_remote_client_names_what_is_wrong(server):
    with pytest.raises(Unauthenticated, match="REMANENT_TOKEN"):
        Memory(server.url)
    with pytest.raises(Unauthenticated, match="revoked"):
        Memory(server.url, token="rmnt_wrong").records()
    with pytest.raises(InvalidInput, match="https"):
        Memory("http://memory.example.org", token=server.token)


def test_only_a_write_or_a_client_that_had_an_answer_waits_for_a_server(memory, monkeypatch):
    with serving(memory) as server:
        fresh, used = (Memory(server.url, token=server.token) for _ in range(2))
        used.records()
    waits = []
    monkeypatch.setattr(urllib3.Retry, "sleep", lambda *_: waits.append(1))

    def waited(call):
        waits.clear()
        with pytest.raises(StoreBusy, match="can't be reached"):
            call()
        return bool(waits)

    calls = fresh.records, lambda: fresh.remember("x"), used.records, used.records
    assert list(map(waited, calls)) == [False, True, True, False]


def test_a_remote_client_gives_each_time_the_offset_that_its_machine_had_then(server, tmp_path):
    (tmp_path / "notes.csv").write_text("date,note\n2024-01-01 12:00,a\n2024-07-01 12:00,b\n")
    code = """
import sys
from remanent import Memory
memory = Memory(sys.argv[1], token=sys.argv[2])
for at in ("2024-01-01T12:00", "2024-07-01T12:00"):
    memory.remember("x", at=at)
for at in ("2024-01-01T12:00", "2024-07-01T12:00"):
    memory.add({"role": "user", "content": "x", "at": at})
memory.import_from(sys.argv[3])
print(*(f"{record.at:%H%z}" for record in memory.records()))
"""
    command = [sys.executable, "-c", code, server.url, server.token, tmp_path / "notes.csv"]
    printed = subprocess.check_output(command, env=os.environ | {"TZ": "Europe/Brussels"}, text=True)
    assert printed.split() == ["12+0100", "12+0200"] * 3


def test_a_server_whose_store_was_encrypted_under_it_is_not_ready(folder, tmp_path):
    with Memory(folder, background=False) as served, serving(served) as server:
        with Memory(folder, background=False) as other:
            other.encrypt(key_file=tmp_path / "key")
        statuses = [
            urllib3.request("GET", f"{server.url}/{probe}", retries=False).status for probe in ("health", "ready")
        ]
    assert statuses == [200, 503]


def test_the_command_prints_its_token_once_logs_no_text_and_stops_gracefully(folder):
    with server_process(folder, "--log-requests") as server, Memory(server.url, token=server.token) as remote:
        remote.forget(remote.remember(SECRET).id)
        urllib3.request(
            "POST",
            f"{server.url}/mcp?x=willow",
            json={"jsonrpc": "willow"},
            headers={"Authorization": f"Bearer {server.token}", "Accept": "application/json"},
        )
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0
        log = server.process.stderr.read()
    assert "/v1/remember 200" in log and "willow" not in log and server.token not in log
    assert b"willow" not in bytes_in(folder)
    with server_process(folder) as again, Memory(again.url, token=server.token) as remote:
        assert again.token is None and remote.verify().ok


def test_schemathesis_finds_no_server_error(folder, tmp_path):
    with server_process(folder) as server:
        command = [
            sys.executable,
            "-c",
            "from schemathesis.cli import schemathesis as run; run()",
            "run",
            f"{server.url}/openapi.json",
        ]
        command += [
            "-H",
            f"Authorization: Bearer {server.token}",
            "--checks",
            "not_a_server_error,response_schema_conformance",
        ]
        command += [
            "--phases",
            "fuzzing",
            "--max-examples",
            "12",
            "--seed",
            "1",
            "--exclude-operation-id",
            "revoke",
            "--generation-database",
            "none",
        ]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stdout[-6000:]
