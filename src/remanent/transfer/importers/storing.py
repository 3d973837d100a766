"""Check a batch of imported items, which may come from another machine, and store those that are new."""

from collections import Counter
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

from remanent import clock, inputs
from remanent.core.intake import Draft, Intake, add_once, differs, identified
from remanent.core.scope import Scope
from remanent.errors import InvalidInput
from remanent.records import Record
from remanent.store import queries
from remanent.store.ledger import Ledger
from remanent.text.words import prior_importance
from remanent.transfer.importers.items import Item
from remanent.transfer.importers.report import ImportReport

MAX_ITEMS = 1000


def store(scope: Scope, batch: object) -> ImportReport:
    skipped: Counter[str] = Counter()
    examples: dict[str, str] = {}
    drafts: list[tuple[Draft, Item]] = []
    for item in _items(batch):
        try:
            draft = _draft(scope.intake, item)
        except InvalidInput as error:
            skipped["invalid or past a limit"] += 1
            examples.setdefault("invalid or past a limit", str(error))
            continue
        if (expiry := draft.record.expires_at) and clock.micros(expiry) <= clock.now():
            skipped["expired"] += 1
        else:
            drafts.append((draft, item))
    added = kept = 0
    if drafts:
        with scope.change() as ledger:
            before, (foreign, still_here) = ledger.head, _not_from_here(ledger, drafts)
            stored = add_once(ledger, _without_conflicts(ledger, foreign), *scope.learning)
            added, kept = ledger.head - before, len(stored) + still_here
    skipped["forgotten earlier"] = len(drafts) - kept
    return ImportReport(format="", added=added, already_there=kept - added, skipped=dict(+skipped), examples=examples)


def _items(batch: object) -> list[Item]:
    if not isinstance(batch, list | tuple) or len(batch) > MAX_ITEMS:
        raise InvalidInput(f"A batch is a list of at most {MAX_ITEMS:,} items. `import_from` makes them from a file.")
    if not all(isinstance(each, Mapping) and "text" in each and each.keys() <= {*Item._fields} for each in batch):
        raise InvalidInput(f"An item is a dict with `text`, and any of: {', '.join(Item._fields[1:])}.")
    return [Item(**each) for each in batch]


def _draft(intake: Intake, item: Item) -> Draft:
    if item.form not in ("message", "note"):
        raise InvalidInput('An item\'s `form` is "message" or "note".')
    if item.exported_as is not None:
        inputs.record_id(item.exported_as)
    said, kind = intake.time(item.at), inputs.kind(item.kind)
    text = intake.text(item.text)
    record = Record(
        id="",
        text=text,
        kind=kind,
        at=said,
        speaker=None if item.speaker is None else intake.masked(_name(item.speaker, "A speaker")),
        thread=None if item.thread is None else _thread(intake, item.thread),
        metadata=intake.metadata(item.metadata),
        origin="import",
        valid_from=said if kind == "semantic" else None,
        expires_at=None if item.expires_at is None else intake.time(item.expires_at, "expires_at"),
        form=item.form,
        importance=prior_importance(text),
    )
    if item.id is None:
        return Draft(record, _by_content(inputs.text(item.key, "A key", may_be_blank=True), record))
    return identified(record, _name(item.id, "An id"))


def _name(value: Any, what: str) -> str:
    return inputs.name(inputs.text(value, what), what)


def _thread(intake: Intake, value: Any) -> str:
    """A name that looks like a secret is replaced by its hash, which keeps the conversation together."""
    name = inputs.text(value, "A thread")
    is_fit = len(name) <= inputs.MAX_NAME and intake.masked(name) == name
    return name if is_fit else f"thread-{blake2b(name.encode(), digest_size=6).hexdigest()}"


def _by_content(key: str, record: Record) -> str:
    """From the masked text, so that a record's id can't confirm a guess at a password."""
    return f"\0import\0{key}\0{record.text}"


def _not_from_here(ledger: Ledger, drafts: list[tuple[Draft, Item]]) -> tuple[list[Draft], int]:
    """Leave out what was exported from this very space, and is in it or was forgotten. Counts what is in it."""
    ids = [item.exported_as for _, item in drafts if item.exported_as]
    here = queries.latest(ledger.transaction, ledger.space, ids).keys()
    known = here | queries.forgotten(ledger.transaction, ledger.space, ids)
    return [draft for draft, item in drafts if item.exported_as not in known], sum(id in here for id in ids)


def _without_conflicts(ledger: Ledger, drafts: list[Draft]) -> list[Draft]:
    """Where an id comes back with other text, both texts are kept."""
    ids = [ledger.id_for(draft.identity or "") for draft in drafts]
    first = {id: record.text for id, record in queries.originals(ledger.transaction, ledger.space, ids).items()}
    settled = []
    for id, draft in zip(ids, drafts, strict=True):
        if differs(draft.record, first.setdefault(id, draft.record.text)):
            draft = draft._replace(identity=_by_content(draft.identity or "", draft.record))
        settled.append(draft)
    return settled
