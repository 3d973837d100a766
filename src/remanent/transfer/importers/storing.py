"""Check a batch of imported items, which may come from another machine, and store those that are new."""

import functools
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from hashlib import blake2b
from typing import Any

from remanent import clock, inputs
from remanent.core.intake import Intake, identified
from remanent.core.scope import Scope
from remanent.errors import InvalidInput
from remanent.records import Record
from remanent.security.masking import masked_replies
from remanent.store import queries
from remanent.store.ledger import Ledger
from remanent.text.words import prior_importance
from remanent.transfer.importers.attribution import Attribution, amend
from remanent.transfer.importers.items import Identity, Item
from remanent.transfer.importers.matching import Incoming, by_content, candidates
from remanent.transfer.importers.report import ImportReport

MAX_ITEMS = 1000
_READ_AS_NOTES = (
    "An earlier release stored part of this chat as notes, and they stay as they are. "
    "To have speakers and times for all of it, import it into another space."
)


def store(scope: Scope, batch: object, trust: bool | None = None, me: object = None) -> ImportReport:
    """Each item is added, found to be there, or counted as skipped."""
    attribution = Attribution.given(scope, trust, None if me is None else scope.intake.masked(_name(me, "`me`")))
    skipped: Counter[str] = Counter()
    examples: dict[str, str] = {}
    incoming: list[Incoming] = []
    former, labels = None, _Labels(scope.intake)
    for item in _items(batch):
        try:
            former = former if item.follows else _former(scope.intake, item)
            each = _incoming(scope.intake, labels, item, former)
        except InvalidInput as error:
            skipped["invalid or past a limit"] += 1
            examples.setdefault("invalid or past a limit", str(error))
            continue
        if (expiry := each.record.expires_at) and clock.micros(expiry) <= clock.now():
            skipped["expired"] += 1
        else:
            incoming.append(each)
    report = ImportReport(format="", added=0, already_there=0, trusted=True, skipped={}, examples={})
    if incoming:
        with scope.change() as ledger:
            report = _write(scope, ledger, incoming, attribution)
    skipped["forgotten earlier"] = len(incoming) - report.added - report.already_there
    return replace(report, skipped=dict(+skipped), examples=examples)


def _write(scope: Scope, ledger: Ledger, incoming: list[Incoming], attribution: Attribution) -> ImportReport:
    possible = candidates(ledger, incoming)
    ids = list({id for each in possible for id in each})
    stored = {id: each.record for id, each in queries.latest(ledger.transaction, ledger.space, ids).items()}
    known = stored.keys() | queries.forgotten(ledger.transaction, ledger.space, [id for id in ids if id not in stored])
    new: dict[str, Record] = {}
    changed: dict[str, tuple[Record, Record]] = {}
    kept: list[Record] = []
    hints = []
    for each, its_ids in zip(incoming, possible, strict=True):
        id = next((id for id in its_ids if id in known), its_ids[-1])
        if id in stored:
            kept.append(record := attribution.of_stored(stored[id], each))
            if record is not stored[id]:
                changed[id] = stored[id], record
            if each.former and record.form != each.record.form:
                hints = [_READ_AS_NOTES]
        elif id not in known:
            kept.append(new.setdefault(id, attribution.of_new(replace(each.record, id=id))))
    if changed:
        amend(scope, ledger, list(changed.values()))
    ledger.add(list(new.values()), *scope.learning)
    return ImportReport(
        format="",
        added=len(new),
        already_there=len(kept) - len(new),
        updated=len(changed),
        trusted=all(record.origin != "import" or record.details.get("approved") for record in kept),
        hints=hints,
        skipped={},
        examples={},
    )


def _items(batch: object) -> list[Item]:
    if not isinstance(batch, list | tuple) or len(batch) > MAX_ITEMS:
        raise InvalidInput(f"A batch is a list of at most {MAX_ITEMS:,} items. `import_from` makes them from a file.")
    if not all(isinstance(each, Mapping) and "text" in each and each.keys() <= {*Item._fields} for each in batch):
        raise InvalidInput(f"An item is a dict with `text`, and any of: {', '.join(Item._fields[1:])}.")
    return [Item(**each) for each in batch]


def _former(intake: Intake, item: Item) -> Identity | None:
    if item.former is None:
        return None
    if (
        not isinstance(item.former, list | tuple)
        or len(item.former) != 2
        or not all(isinstance(each, str) for each in item.former)
    ):
        raise InvalidInput("An item's `former` is a key and a text.")
    key, text = map(inputs.well_formed, item.former)
    return Identity(key, intake.masked(text[: inputs.MAX_TEXT]))


def _incoming(intake: Intake, labels: "_Labels", item: Item, former: Identity | None) -> Incoming:
    if item.form not in ("message", "note"):
        raise InvalidInput('An item\'s `form` is "message" or "note".')
    if item.exported_as is not None:
        inputs.record_id(item.exported_as)
    said, kind = intake.time(item.at), inputs.kind(item.kind)
    text = intake.text(item.text)
    raw = text if item.raw is None else intake.text(item.raw)
    key = inputs.text(item.key, "A key", may_be_blank=True)
    if item.asked and intake.mask_secrets and (masked := masked_replies(text).get(_name(item.asked, "`asked`"))):
        # Earlier releases kept such a reply in clear, and know it by that.
        former, text, raw = former or (None if item.id else Identity(key, raw)), masked, masked
    record = Record(
        id="",
        text=text,
        kind=kind,
        at=said,
        speaker=labels.speaker(item.speaker),
        thread=labels.thread(item.thread),
        metadata=labels.metadata(item.metadata),
        origin="import",
        valid_from=said if kind == "semantic" else None,
        expires_at=None if item.expires_at is None else intake.time(item.expires_at, "expires_at"),
        form=item.form,
        importance=prior_importance(text),
    )
    if item.id is None:
        return Incoming(item, record, by_content(key, raw), raw, former)
    record, identity, _ = identified(record, _name(item.id, "An id"))
    return Incoming(item, record, identity or "", raw, former)


def _name(value: Any, what: str) -> str:
    return inputs.name(inputs.text(value, what), what)


class _Labels:
    """Checks and masks speakers, threads and metadata, which the messages of a chat share, once a batch."""

    def __init__(self, intake: Intake) -> None:
        self._intake, self._masked = intake, functools.cache(intake.masked)
        self._last: tuple[object, dict[str, Any]] = None, {}

    def speaker(self, value: object) -> str | None:
        return None if value is None else self._masked(_name(value, "A speaker"))

    def thread(self, value: object) -> str | None:
        """A name that looks like a secret is replaced by its hash, which keeps the conversation together."""
        if value is None:
            return None
        name = inputs.text(value, "A thread")
        is_fit = len(name) <= inputs.MAX_NAME and self._masked(name) == name
        return name if is_fit else f"thread-{blake2b(name.encode(), digest_size=6).hexdigest()}"

    def metadata(self, value: object) -> dict[str, Any]:
        if value is not self._last[0]:
            self._last = value, self._intake.metadata(value)
        return dict(self._last[1])
