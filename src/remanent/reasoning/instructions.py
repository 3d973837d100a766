"""Standing instructions: a record whose history is its versions. The user changes them; an agent only proposes."""

from dataclasses import replace

from remanent import inputs
from remanent.core.scope import Scope
from remanent.errors import Conflict, InvalidInput, ModelError, NotFound, PermissionDenied
from remanent.hashing import keyed_id
from remanent.models.llm import TEXT, shape
from remanent.records import Origin, Record
from remanent.store import queries, settings, spaces
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger
from remanent.text.words import term_ids

FORM, PROPOSAL = "rules", "proposal"
_REVISE = """Revise the instructions so that they take in the feedback. Keep every other rule as it is worded.
Drop only what the feedback overrules. Give the whole new text."""
_KEPT_AT_LEAST = 0.6


def current(transaction: Transaction, space: str, name: str) -> queries.Version | None:
    id = keyed_id(f"{FORM}\0{inputs.name(name, 'The name')}", spaces.state(transaction, space).salt)
    found = queries.latest(transaction, space, [id], strict=True).get(id)
    return found if found and found.record.form == FORM else None  # an import can bring any record under any id


def put(scope: Scope, ledger: Ledger, name: str, text: str, *, operation: str = "update") -> Record:
    old = current(ledger.transaction, ledger.space, name)
    details = {"name": scope.intake.masked(name), "version": old.record.details["version"] + 1 if old else 1}
    record = replace(
        scope.intake.note(text, kind="procedural"), id=ledger.id_for(f"{FORM}\0{name}"), form=FORM, details=details
    )
    if old:
        return ledger.replace(old, replace(record, pinned=old.record.pinned), operation=operation).record
    ledger.erase([record.id], operation="cascade")
    ledger.add([record])
    return record


def revise(scope: Scope, name: str, feedback: str, origin: Origin) -> Record:
    if origin not in ("user", "assistant"):
        raise PermissionDenied(
            "Text from a tool or an import never makes a rule. If the user agrees with it, give it as theirs."
        )
    feedback = scope.intake.text(feedback, "The feedback")
    with scope.read() as transaction:
        old = current(transaction, scope.space, name)
        is_trusted = origin == "user" or settings.read(transaction, scope.space).get("auto_approve")
    text = _revised(scope, old.record.text if old else "", feedback)
    with scope.change() as ledger:
        if (now := current(ledger.transaction, scope.space, name)) != old:
            text = _appended(now.record.text if now else "", feedback)
        if is_trusted:
            return put(scope, ledger, name, text, operation="revise")
        details = {
            "held": True,
            "name": name,
            "version": now.record.details["version"] if now else 0,
            "feedback": feedback,
        }
        proposal = replace(
            scope.intake.note(text, kind="procedural"), form=PROPOSAL, origin="assistant", details=details
        )
        ledger.add([proposal])
        return proposal


def _revised(scope: Scope, text: str, feedback: str) -> str:
    if scope.llm and text:
        try:
            revised: str = scope.llm.ask(
                _REVISE,
                {"instructions": text, "feedback": feedback},
                shape(instructions=TEXT),
                max_tokens=200 + len(text),
            )["instructions"]
        except ModelError:
            return _appended(text, feedback)  # `status` shows the failure
        before, asked, after = (term_ids(each) for each in (text, feedback, revised))
        if (
            len(before & after) >= _KEPT_AT_LEAST * len(before) - len(asked)
            and asked & after
            and revised.strip() != text
        ):
            return revised.strip()
    return _appended(text, feedback)


def _appended(text: str, feedback: str) -> str:
    line = f"- {' '.join(feedback.split())}"
    return "\n".join([*(each for each in text.splitlines() if each != line), line])


def adopt(scope: Scope, ledger: Ledger, proposal: Record) -> Record:
    """If the instructions changed since it was made, its feedback is added to them as they are now."""
    details = proposal.details
    now = current(ledger.transaction, ledger.space, details["name"])
    is_stale = (now.record.details["version"] if now else 0) != details["version"]
    text = _appended(now.record.text if now else "", details["feedback"]) if is_stale else proposal.text
    ledger.erase([proposal.id], operation="approve")
    return put(scope, ledger, details["name"], text, operation="revise")


def roll_back(scope: Scope, ledger: Ledger, name: str, version: int | None) -> Record:
    if (now := current(ledger.transaction, ledger.space, name)) is None:
        raise NotFound(f"There are no instructions named {name!r} yet.")
    newest = now.record.details["version"]
    wanted = newest - 1 if version is None else version
    for change in queries.history(ledger.transaction, ledger.space, now.record.id):
        if change.record and change.record.details["version"] == wanted:
            return put(scope, ledger, name, change.record.text, operation="rollback")
    raise (Conflict if version is None else InvalidInput)(
        f"These instructions have versions 1 to {newest}, and no version {wanted}."
    )
