"""One space of an open store, as one caller sees it. Every feature is written against this."""

from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from remanent import clock, inputs
from remanent.engine import Engine
from remanent.errors import ModelError, NotFound, StoreError
from remanent.store import jobs, queries, usage
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger
from remanent.trust.redact import mask
from remanent.writing import Intake

if TYPE_CHECKING:
    from remanent.models.llm import LLM, Reply
    from remanent.recall.search import Found


@dataclass(frozen=True, slots=True)
class Scope:
    engine: Engine
    space: str
    intake: Intake

    def read(self) -> AbstractContextManager[Transaction]:
        return self.engine.database.read()

    def change(self) -> AbstractContextManager[Ledger]:
        return self.engine.change(self.space)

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
    ) -> "Found":
        searcher = self.engine.searcher.get()
        from remanent.recall.request import Request

        then = None if as_of is None else self.intake.time(as_of, "as_of")
        request = Request(
            text=self.intake.query(query),
            k=inputs.count(k, "`k`"),
            now=then if now is None and then else self.intake.time(now, "now"),
            as_of=then,
            kinds=inputs.kinds(kinds),
            where=inputs.metadata(where, "`where`"),
            fast=fast,
        )
        return searcher.search(self.space, request)

    @property
    def learning(self) -> tuple[jobs.Need, ...]:
        """The jobs that find facts in new messages and notes."""
        return ()

    @property
    def llm(self) -> "LLM | None":
        """The caller's language model, if they chose one. Its token counts and failures show in `status`."""
        return self.engine.llm and self.engine.llm.watched(self.note_llm)

    def note_llm(self, outcome: "Reply | ModelError") -> None:
        with suppress(StoreError), self.engine.database.write(self.space, durable=False) as transaction:
            if isinstance(outcome, ModelError):
                usage.add(transaction, self.space, 0, 0, mask(str(outcome)))
            else:
                usage.add(transaction, self.space, outcome.input_tokens, outcome.output_tokens, None)

    def latest(self, transaction: Transaction, id: str) -> queries.Version:
        version = queries.latest(transaction, self.space, [inputs.record_id(id)]).get(id)
        if version is None or ((expiry := version.record.expires_at) and clock.micros(expiry) <= clock.now()):
            raise self.not_found(id)
        return version

    def not_found(self, id: str) -> NotFound:
        return NotFound(f"The space {self.space!r} has no record {id!r}. Ids come from `recall` and `records`.")
