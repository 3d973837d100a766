"""Walrus Memory's protocol, as its `memwal` client speaks it. A namespace is a space; there is no chain behind it."""

import base64
import re
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from remanent import clock, inputs
from remanent.api.memory import Memory
from remanent.api.operations import OPERATIONS
from remanent.errors import InvalidInput, NotFound
from remanent.records import Grant, Hit, Record
from remanent.server.calls import Calls, parsed, perform, query_of
from remanent.store import queries, spaces

VERSIONS = {"apiVersion": "1.0.0", "relayerVersion": version("remanent"), "minSupportedSdk": {"python": "0.1.0"}}
_MAX_BULK, _MAX_JOBS = 20, 500
# Unless given a key, the client derives one from the text and the half hour: that can't tell a retry from a repeat.
_DERIVED_KEY, _KEY_WINDOW = re.compile(r"r1-[0-9a-f]{64}"), 1800 * clock.SECOND
Json = dict[str, Any]


class _Call:
    def __init__(self, calls: Calls, grant: Grant, fields: Json) -> None:
        self._calls, self._grant, self._fields = calls, grant, fields
        self._owner = f"0x{calls.memory._scope.engine.store.keys.current().public.hex()}"

    def _memory(self, fields: Json | None = None, key: object = None) -> Memory:
        fields = self._fields if fields is None else fields
        return self._calls.seen_by(
            self._grant, fields.get("namespace"), key=key, request=repr(fields.get("text")).encode()
        )

    def _limit(self, default: int) -> int:
        return inputs.count(default if self._fields.get("limit") is None else self._fields["limit"], "`limit`")

    def remember(self) -> Json:
        key, record = self._fields.get("idempotency_key"), None
        if isinstance(key, str) and _DERIVED_KEY.fullmatch(key):
            record, head = self._just_said()
            key = f"{key} {head}"  # so that retries which race are still done once
        memory = self._memory(key=key)
        record = record or perform(memory, OPERATIONS["remember"], {"text": self._fields.get("text")})
        return {"job_id": _job_id(memory, record), "status": "done"}

    def _just_said(self) -> tuple[Record | None, int]:
        """The note that this request only retries, if it is the space's newest and still holds; and the log's head."""
        scope = self._memory()._scope
        scope.require("write")
        text = scope.intake.text(self._fields.get("text"))
        with scope.read() as transaction:
            head = spaces.state(transaction, scope.space).head
            for _, _, note, _ in queries.page(transaction, scope.space, form="note", limit=1, newest_first=True):
                is_recent = clock.now() - clock.micros(note.at) < _KEY_WINDOW
                is_the_callers = note.author.partition("/")[2] == self._grant.name
                if note.text == text and is_recent and is_the_callers and not note.valid_until:
                    return note, head
        return None, head

    def remember_bulk(self) -> Json:
        items = self._fields.get("items")
        if (
            not isinstance(items, list)
            or not 0 < len(items) <= _MAX_BULK
            or not all(isinstance(item, dict) for item in items)
        ):
            raise InvalidInput(f"`items` is a list of 1 to {_MAX_BULK} objects, each with `text`.")
        notes = [(self._memory(item), inputs.text(item.get("text"))) for item in items]
        for memory, _ in notes:
            memory._scope.require("write")
        ids = [_job_id(memory, memory.remember(text)) for memory, text in notes]
        return {"job_ids": ids, "total": len(ids), "status": "done"}

    def job(self) -> Json:
        """A write is durable, and found by its words, before it is acknowledged: so every job is done."""
        job_id = inputs.text(self._fields.get("job_id"), "A job id")
        id, _, encoded = job_id.partition("-")
        try:
            memory = self._memory({"namespace": base64.urlsafe_b64decode(f"{encoded}==").decode()})
        except ValueError as error:
            raise NotFound("There is no such job.") from error
        scope = memory._scope
        scope.require("read" if scope.may("read") else "write")
        with scope.read() as transaction:
            scope.latest(transaction, id)
        return {"job_id": job_id, "status": "done", "blob_id": id, "owner": self._owner, "namespace": scope.space}

    def jobs(self) -> Json:
        ids, results = self._fields.get("job_ids"), []
        if not isinstance(ids, list) or len(ids) > _MAX_JOBS:
            raise InvalidInput(f"`job_ids` is a list of at most {_MAX_JOBS} ids.")
        for id in ids:
            try:
                results.append(_Call(self._calls, self._grant, {"job_id": id}).job())
            except NotFound:
                results.append({"job_id": inputs.well_formed(id), "status": "not_found"})
        return {"results": results}

    def recall(self) -> Json:
        given = inputs.metadata(self._fields.get("scoring_weights"), "`scoring_weights`")
        weights = {
            ours: given[theirs]
            for theirs, ours in (("semantic", "relevance"), ("recency", "recency"), ("importance", "importance"))
            if theirs in given
        }
        hits = _not_held(self._memory(), self._fields.get("query"), self._limit(10), weights)
        if self._fields.get("sort") == "recent":
            hits.sort(key=lambda hit: hit.at, reverse=True)
        return {"results": list(map(_result, hits)), "total": len(hits)}

    def analyze(self) -> Json:
        memory = self._memory()
        facts = memory.analyze(self._fields.get("text"), at=self._fields.get("occurred_at"))  # type: ignore[arg-type]
        listed = [{"text": fact.text, "id": _job_id(memory, fact), "blob_id": fact.id} for fact in facts]
        return {
            "facts": listed,
            "job_ids": [fact["id"] for fact in listed],
            "fact_count": len(listed),
            "status": "done",
            "owner": self._owner,
        }

    def ask(self) -> Json:
        answer = self._memory().ask(self._fields.get("question"))  # type: ignore[arg-type]
        used = answer.citations[: self._limit(5)]
        return {"answer": answer.text, "memories_used": len(used), "memories": list(map(_result, used))}

    def restore(self) -> Json:
        """The index is only ever a cache of the records, so this just waits until it has caught up."""
        status = self._memory().flush()
        return {
            "restored": 0,
            "skipped": status.records,
            "total": status.records,
            "namespace": status.space,
            "owner": self._owner,
        }

    def embed(self) -> Json:
        scope = self._memory()._scope
        scope.require("read")
        encoder = scope.engine.encoder(scope.engine.embedder_name())
        return {"vector": encoder.embed([scope.intake.query(self._fields.get("text"))])[0].pooled.tolist()}

    def stats(self) -> Json:
        return {"owner": self._owner}

    def namespaces(self) -> Json:
        after, limit = str(self._fields.get("updated_after") or ""), self._fields.get("limit") or "100"
        most = inputs.count(int(limit) if limit.isdecimal() and len(limit) < 9 else limit, "`limit`")
        names = [name for name in self._calls.seen_by(self._grant).spaces() if name > after]
        described = [each for name in names[:most] if (each := self._namespace(self._memory({"namespace": name})))]
        has_more = len(names) > most > 0
        return {
            "namespaces": described,
            "has_more": has_more,
            "next_cursor": names[most - 1] if has_more else None,
            "snapshot_version": 1,
        }

    def _namespace(self, memory: Memory) -> Json | None:
        scope = memory._scope
        with scope.read() as transaction:
            if not scope.may("read") or not (head := spaces.state(transaction, scope.space).head):
                return None
            return {
                "id": scope.space,
                "name": scope.space,
                "memory_count": spaces.state(transaction, scope.space).records,
                "storage_used": sum(size for _, size in queries.sizes(transaction, scope.space, 0, head)),
                "updated_at": clock.moment(
                    queries.log_entries(transaction, scope.space, head - 1, head)[0][-1]
                ).isoformat(),
            }

    def unsupported(self) -> Json:
        raise InvalidInput(
            "This server makes its own vectors, and keeps no blobs on Walrus. Use `remember` and `recall`."
        )


def _job_id(memory: Memory, record: Record) -> str:
    return f"{record.id}-{base64.urlsafe_b64encode(memory._space.encode()).decode().rstrip('=')}"


def _not_held(memory: Memory, query: Any, limit: int, weights: Json) -> list[Hit]:
    """The protocol has no way to mark what waits for review, so the next best take its place."""
    k = limit
    while True:
        hits = memory.recall(query, k=k, weights=weights)
        shown = [hit for hit in hits if not hit.details.get("held")]
        if len(shown) >= limit or len(hits) < k or k == inputs.MAX_RESULTS:
            return shown[:limit]
        k = min(2 * k, inputs.MAX_RESULTS)


def _result(hit: Hit) -> Json:
    return {
        "blob_id": hit.id,
        "text": hit.text,
        "distance": 1 - hit.score,
        "score": hit.score,
        "created_at": hit.at.isoformat(),
    }


SIGNED: dict[str, Callable[[_Call], Json]] = {
    "POST /api/remember": _Call.remember,
    "POST /api/remember/bulk": _Call.remember_bulk,
    "POST /api/remember/bulk/status": _Call.jobs,
    "POST /api/remember/manual": _Call.unsupported,
    "GET /api/remember/{job_id}": _Call.job,
    "POST /api/recall": _Call.recall,
    "POST /api/recall/manual": _Call.unsupported,
    "POST /api/analyze": _Call.analyze,
    "POST /api/ask": _Call.ask,
    "POST /api/restore": _Call.restore,
    "POST /api/embed": _Call.embed,
    "POST /api/stats": _Call.stats,
    "GET /v1/owners/{owner}/namespaces": _Call.namespaces,
}


def routes(calls: Calls) -> list[Route]:
    def signed(line: str, handle: Callable[[_Call], Json]) -> Route:
        async def endpoint(request: Request) -> Response:
            def answer(grant: Grant, body: bytes) -> Json:
                query = query_of(request, "updated_after", "limit") if handle is _Call.namespaces else query_of(request)
                fields = query | request.path_params if request.method == "GET" else parsed(body)
                return handle(_Call(calls, grant, fields))

            return JSONResponse(await calls.run(request, answer, handle.__name__.replace("restore", "flush")))

        method, path = line.split()
        return Route(path, endpoint, methods=[method])

    # The client asks a chain for its package's version before it will sign anything, so we answer in the chain's place.
    return [
        *(signed(line, handle) for line, handle in SIGNED.items()),
        Route("/version", lambda _: JSONResponse(VERSIONS)),
        Route(
            "/config",
            lambda request: JSONResponse(
                {"packageId": "0x1", "network": "local", "suiRpcUrl": f"{request.base_url}rpc"}
            ),
        ),
        Route(
            "/rpc",
            lambda _: JSONResponse({"jsonrpc": "2.0", "id": 1, "result": {"data": {"version": "1"}}}),
            methods=["POST"],
        ),
    ]
