"""Facts, entities, answers, plans and reflections."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from remanent import inputs
from remanent.api.base import Base
from remanent.api.operations import operation
from remanent.forking import no_fork
from remanent.inputs import Time
from remanent.records import Answer, Entity, Record
from remanent.store import queries


class FactOperations(Base):
    @operation("write", span="create_memory")
    def analyze(self, text: str, *, at: Time | None = None) -> list[Record]:
        """Store a passage, and return the facts found in it, each stored too."""
        scope = self._scope
        passage = scope.intake.note(text, kind="episodic", at=at)
        with scope.change() as ledger:
            ledger.add([passage], *scope.learning)
            seq = ledger.head
        with no_fork:
            from remanent.facts.learning import learn

        learn(scope, seq, seq)
        if scope.engine.llm:
            scope.drain(seq)
        with scope.read() as transaction:
            ids = queries.derived_from(transaction, scope.space, [passage.id])
            found = [version.record for version in sorted(queries.latest(transaction, scope.space, ids).values())]
        facts = [record for record in found if passage.id in record.details.get("spans", ())]
        # A delegate that may only write must not learn what a repeated fact already held.
        return (
            facts
            if scope.may("read")
            else [replace(fact, details={}) for fact in facts if fact.sources == (passage.id,)]
        )

    @operation(
        "read",
        span="search_memory",
        about="Only the facts that name this person, place or system",
        past_too="Include those that no longer hold",
    )
    def facts(
        self,
        *,
        as_of: Time | None = None,
        about: str | None = None,
        where: Mapping[str, Any] | None = None,
        past_too: bool = False,
        limit: int | None = None,
    ) -> list[Record]:
        """List the facts that hold now, or held then, newest first."""
        with no_fork:
            from remanent.facts import listing

        return listing.facts(
            self._scope,
            None if as_of is None else self._scope.intake.time(as_of, "as_of"),
            about=None if about is None else inputs.name(about, "`about`"),
            where=self._scope.conditions(where),
            past_too=past_too,
            limit=inputs.limit(limit),
        )

    @operation("read", "erase", span="delete_memory")
    def withdraw(self, id: str) -> list[Record]:
        """Mark a fact as wrong: it goes, its sources stay whole, and it is not learned from those words again.

        Returns the facts that it had closed, which hold again.
        """
        with no_fork:
            from remanent.facts.withdrawal import withdraw

        return withdraw(self._scope, id)

    @operation("read", span="search_memory")
    def entities(self, *, limit: int = 100) -> list[Entity]:
        """List the people, places and systems that current facts name, with those that each is named alongside."""
        with no_fork:
            from remanent.facts.entities import entities

        return entities(self._scope, inputs.count(limit, "`limit`"))

    @operation("read", span="search_memory", question="What you want to know")
    def ask(self, question: str, *, now: Time | None = None) -> Answer:
        """Answer a question from memory, with citations, or say that it isn't known."""
        with no_fork:
            from remanent.reasoning.answering import answer

        return answer(self._scope, question, now)

    @operation("read", "write", span="create_memory", goal="What is to be achieved")
    def plan(self, goal: str) -> Record:
        """Draft steps towards a goal from what is remembered, and store them."""
        with no_fork:
            from remanent.reasoning.planning import plan

        return plan(self._scope, goal)

    @operation("read", "write", span="create_memory")
    def reflect(self) -> list[Record]:
        """Draw higher-level conclusions from recent facts now, without waiting for enough to gather."""
        with no_fork:
            from remanent.reasoning.reflection import reflect

        self._scope.engine.learner.settle(self._scope.space)
        return reflect(self._scope)

    @operation("read", span="search_memory")
    def reflections(self, *, limit: int | None = None) -> list[Record]:
        """List the reflections whose evidence still holds, newest first."""
        with no_fork:
            from remanent.reasoning.reflection import FORM, still_true

        scope = self._scope
        with scope.read() as transaction:
            found = queries.page(transaction, scope.space, form=FORM, limit=inputs.limit(limit), newest_first=True)
            return still_true(scope, [version.record for version in found], transaction)
