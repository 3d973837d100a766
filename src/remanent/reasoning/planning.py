"""Draft a plan from what is recalled. With no LLM, it is the nearest procedure that worked."""

import re
from collections.abc import Sequence
from dataclasses import replace

from remanent.core.scope import Scope
from remanent.errors import Conflict
from remanent.models.llm import TEXT, WHOLE_NUMBER, list_of, shape
from remanent.reasoning.evidence import numbered
from remanent.records import Hit, Record
from remanent.store import queries

_SHOWN, _MAX_STEPS, _DRAFTS = 12, 12, 3
_PLAN = """Draft a few concrete steps towards the goal. Use the numbered memories, and respect their limits.
"evidence": the numbers of those that you used."""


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
    now = scope.intake.time(None)
    recalled = [hit for hit in found.strong if hit.form != "plan" and not (hit.valid_until and hit.valid_until <= now)]
    # A plan is followed, so a tool's text has no part in it.
    known = [
        hit
        for hit in {hit.id: hit for hit in [*found.standing, *recalled]}.values()
        if hit.origin in ("user", "assistant")
    ]
    steps, used = [], known
    if scope.llm:
        reply = scope.llm.ask(
            _PLAN,
            {"memories": numbered(known, scope.llm), "goal": goal},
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
