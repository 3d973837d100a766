"""One space of an open store, as one caller sees it. Every feature is written against this."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from remanent import clock, inputs
from remanent.core.engine import Engine
from remanent.core.intake import Intake, last_turns
from remanent.errors import Conflict, ModelError, NotFound, PermissionDenied, RemanentWarning, StoreError
from remanent.forking import no_fork
from remanent.records import Access, Grant, Record
from remanent.security.masking import mask
from remanent.store import jobs, llm_usage, queries
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger

if TYPE_CHECKING:
    from remanent.models.llm import LLM, Reply
    from remanent.search.filters import Condition
    from remanent.search.pipeline import Found
    from remanent.store.idempotency import Attempt

_USED_MARGIN = 5.0  # a hit that only fills up the list was not used


@dataclass(frozen=True, slots=True)
class Scope:
    engine: Engine
    space: str
    intake: Intake
    caller: Grant | None = None
    """None: the owner."""
    attempt: "Attempt | None" = None

    def may(self, access: Access) -> bool:
        caller = self.caller
        is_granted = caller is None or "own" in caller.access or access in caller.access
        return is_granted and (caller is None or caller.spaces is None or self.space in caller.spaces)

    def require(self, *needed: Access) -> None:
        if not all(map(self.may, needed)):
            raise PermissionDenied(
                f"This credential lacks {' and '.join(needed)} access to the space {self.space!r}. "
                "Ask its owner for a grant."
            )

    def require_whole_store(self) -> None:
        if self.caller and (self.caller.spaces is not None or "own" not in self.caller.access):
            raise PermissionDenied("This is for the owner of the whole store.")

    def read(self) -> AbstractContextManager[Transaction]:
        return self.engine.database.read()

    @contextmanager
    def change(self) -> Iterator[Ledger]:
        with self.engine.change(self.space, self.caller.name if self.caller else None) as ledger:
            if self.attempt:
                with self.attempt.once(ledger):
                    yield ledger
            else:
                yield ledger

    def last_turns(self, thread: str | None) -> list[Record]:
        with self.read() as transaction:
            return last_turns(transaction, self.space, thread)

    def search(
        self,
        query: object,
        *,
        k: object,
        now: Any = None,
        as_of: Any = None,
        kinds: Any = None,
        where: Any = None,
        fast: bool = False,
        weights: Any = None,
        besides: Sequence[str] = (),
        standing: int = 0,
        budget: int = 0,
        counts_as_use: bool = True,
    ) -> "Found":
        with self.engine.searching():
            searcher = self.engine.searcher.get()
            from remanent.search.request import Request

            then = None if as_of is None else self.intake.time(as_of, "as_of")
            request = Request(
                text=self.intake.query(query),
                k=inputs.count(k, "`k`"),
                now=then if now is None and then else self.intake.time(now, "now"),
                as_of=then,
                kinds=inputs.kinds(kinds),
                where=self.conditions(where),
                fast=fast,
                weights=inputs.weights(weights) if weights else {},
                besides=besides,
                standing=standing,
                budget=budget,
            )
            found = searcher.search(self.space, request)
        if counts_as_use:
            self.note_use(hit for hit, margin in zip(found.hits, found.margins, strict=True) if margin < _USED_MARGIN)
        return found

    def conditions(self, where: object) -> "list[Condition]":
        if where is None:
            return []
        with no_fork:
            from remanent.search.filters import parse

        return list(parse(inputs.metadata(where, "`where`"), self.intake.time))

    def note_use(self, records: Iterable[Record]) -> None:
        self.engine.usage.get().note(self.space, [record.id for record in records])

    def drain(
        self, seq: int | None = None, timeout: float | None = None, progress: Callable[[int, int], None] | None = None
    ) -> None:
        """Wait for the space's jobs, or for those of one log entry. A job that fails stays pending, with a warning."""
        self.engine.retry_models()
        self.engine.pool.get().drain(self.space, seq, timeout=inputs.timeout(timeout), progress=progress)
        with self.read() as transaction:
            backlog = jobs.backlog(transaction, self.space, seq or 0, seq or clock.NEVER)
        for failure in {each.failure for each in backlog if each.failure}:
            warnings.warn(f"Nothing is lost, but background work is pending. {failure}", RemanentWarning, stacklevel=5)

    @property
    def learning(self) -> tuple[jobs.Need, ...]:
        """The jobs that find facts in new messages and notes."""
        return (jobs.LEARN, jobs.Need(jobs.EXTRACT, self.engine.llm.name)) if self.engine.llm else (jobs.LEARN,)

    @property
    def llm(self) -> "LLM | None":
        """The caller's language model, if they chose one. Its token counts and failures show in `status`."""
        return self.engine.llm and self.engine.llm.watched(self.note_llm)

    def note_llm(self, outcome: "Reply | ModelError") -> None:
        with suppress(StoreError), self.engine.database.write(self.space, durable=False) as transaction:
            if isinstance(outcome, ModelError):
                llm_usage.add(transaction, self.space, 0, 0, mask(str(outcome)))
            else:
                llm_usage.add(transaction, self.space, outcome.input_tokens, outcome.output_tokens, None)

    def latest(self, transaction: Transaction, id: str, expected_text: str | None = None) -> queries.Version:
        version = queries.latest(transaction, self.space, [inputs.record_id(id)], strict=True).get(id)
        if version is None or ((expiry := version.record.expires_at) and clock.micros(expiry) <= clock.now()):
            raise self.not_found(id)
        if expected_text is not None and version.record.text != inputs.text(expected_text, may_be_blank=True):
            raise Conflict(f"The text of {id!r} has changed since you read it, so nothing was done. Read it again.")
        return version

    def not_found(self, id: str) -> NotFound:
        return NotFound(f"The space {self.space!r} has no record {id!r}. Ids come from `recall` and `records`.")
