"""Answer a question, or draft a plan, from what is recalled. With no language model, both are extractive."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from remanent.claims import cues
from remanent.claims.clauses import sentences
from remanent.claims.words import sense
from remanent.errors import Conflict
from remanent.language.words import plain_words, term_ids, terms
from remanent.learn.evidence import cited, numbered
from remanent.models.llm import TEXT, WHOLE_NUMBER, list_of, shape
from remanent.recall import context
from remanent.records import Answer, Hit, Record
from remanent.scope import Scope
from remanent.store import queries

_UNKNOWN = Answer(text="I don't know: nothing that I remember answers this.", citations=[], known=False)
_SHOWN, _MAX_STEPS, _LONG = 12, 12, 300
_DRAFTS = 3
_RELATIVES = set(map(sense, cues.KIN - cues.ANY_OF_SEVERAL_KIN))
_ANSWER = """Answer the question briefly, from the numbered memories alone. Where they differ, the newest holds.
"evidence": the numbers of those that give the answer. If none does, leave both fields empty."""
_PLAN = """Draft a few concrete steps towards the goal. Use the numbered memories, and respect their limits.
"evidence": the numbers of those that you used."""


def answer(scope: Scope, question: str, now: Any) -> Answer:
    hits = context.strong(scope.search(question, k=_SHOWN, now=now))
    if not hits:
        return _UNKNOWN
    if scope.llm is None:
        return _extracted(scope, hits, question, scope.intake.time(now, "now"))
    data = {
        "memories": numbered(hits),
        "today": str(scope.intake.time(now, "now").date()),
        "question": scope.intake.query(question),
    }
    reply = scope.llm.ask(_ANSWER, data, shape(evidence=list_of(WHOLE_NUMBER), answer=TEXT), max_tokens=300)
    text, citations = scope.intake.masked(reply["answer"].strip()), cited(hits, reply["evidence"])
    return Answer(text=text, citations=citations, known=True) if text and citations else _UNKNOWN


def _extracted(scope: Scope, hits: list[Hit], question: str, now: datetime) -> Answer:
    if not _relatives_in(question) <= _relatives_in(" ".join(hit.text for hit in hits)):
        return _UNKNOWN  # what is known of a mother is as close as can be to a question about a father
    best = hits[0]
    text = _most_to_the_point(best.text, question)
    if best.valid_until and best.valid_until <= now:
        text = _still_true(scope, best, question) or f"{text} (Outdated since {best.valid_until.date()}.)"
    return Answer(text=text, citations=[best], known=True)


def _relatives_in(text: str) -> set[str]:
    return _RELATIVES.intersection(map(sense, plain_words(text)))


def _still_true(scope: Scope, hit: Hit, question: str) -> str:
    """A record is marked as outdated if any of its facts is, but the question may be about another."""
    with scope.read() as transaction:
        citing = [version.record for version in queries.citing(transaction, scope.space, [hit.id])]
    asked = term_ids(question)

    def fit(fact: Record) -> tuple[int, bool, str]:
        holds = not fact.valid_until and "corrected" not in fact.details
        return len(asked & term_ids(fact.text)), holds, fact.text

    fits = (fit(each) for each in citing if each.form == "fact" and hit.id in each.sources)
    shared, holds, text = max(fits, default=(0, False, ""))
    return text if shared and holds else ""


def _most_to_the_point(text: str, question: str) -> str:
    if len(text) < _LONG:
        return text
    asked = term_ids(question)
    parts = [text[start:end].strip() for start, end in sentences(text)]
    best = max(range(len(parts)), key=lambda number: len(asked & {term.id for term in terms(parts[number])}), default=0)
    return " ".join(parts[best : best + 2]) or text


def plan(scope: Scope, goal: str) -> Record:
    goal = scope.intake.text(goal, "The goal")
    for _ in range(_DRAFTS):
        record, used = _draft(scope, goal)
        with scope.change() as ledger:
            # While the model ran, what it read may have been corrected or forgotten.
            now = queries.latest(ledger.transaction, ledger.space, record.sources)
            if all(hit.id in now and hit.text in now[hit.id].record.text for hit in used):
                ledger.add([record])
                return record
    raise Conflict("The memories behind this plan kept changing while it was drafted, so none was stored. Try again.")


def _draft(scope: Scope, goal: str) -> tuple[Record, list[Hit]]:
    found = scope.search(goal, k=_SHOWN, standing=_SHOWN)
    recalled = [hit for hit in context.strong(found) if hit.form != "plan" and not hit.valid_until]
    # A plan is followed, so a tool's text has no part in it.
    known = [
        hit
        for hit in {hit.id: hit for hit in found.standing + recalled}.values()
        if hit.origin in ("user", "assistant")
    ]
    steps, used = [], known
    if scope.llm:
        reply = scope.llm.ask(
            _PLAN,
            {"memories": numbered(known), "goal": goal},
            shape(steps=list_of(TEXT), evidence=list_of(WHOLE_NUMBER)),
        )
        steps = [" ".join(scope.intake.masked(step).split()) for step in reply["steps"] if step.strip()]
    if not steps:
        steps, used = _recalled_steps(known, goal)
    text = "\n".join([f"Plan: {goal}", *(f"{number}. {step}" for number, step in enumerate(steps[:_MAX_STEPS], 1))])
    note = scope.intake.note(text, kind="procedural")
    record = replace(
        note,
        form="plan",
        origin="assistant",
        sources=tuple(hit.id for hit in used),
        details={"steps": steps[:_MAX_STEPS]},
    )
    return record, used


def _recalled_steps(known: Sequence[Hit], goal: str) -> tuple[list[str], list[Hit]]:
    """What to bear in mind, and then the steps of the nearest thing that worked before."""
    procedures = [
        hit
        for hit in known
        if hit.kind == "procedural" and hit.form in ("task", "note") and hit.metadata.get("success", True)
    ]
    failures = [hit for hit in known if hit.form == "task" and not hit.metadata["success"]][:1]
    background = [hit for hit in known if hit.kind != "procedural"][:4]
    steps = [f"Bear in mind: {' '.join(hit.text.split())}" for hit in background]
    steps += [
        f"Avoid what failed before: {'; '.join(hit.details['steps'])} ({hit.details['outcome']})" for hit in failures
    ]
    for hit in procedures[:1]:
        steps += hit.details.get("steps") or [
            step for step in map(str.strip, re.split(r"(?:^|\n| )\d+[.)] |\n[-*]? ?|[,;] then ", hit.text)) if step
        ]
    return steps if procedures else [*steps, goal], [*background, *failures, *procedures[:1]]
