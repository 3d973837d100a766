"""Turn what callers give into records, checked and masked, and store them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from typing import Any, NamedTuple

from remanent import inputs, messages
from remanent.errors import Conflict, InvalidInput
from remanent.records import Record
from remanent.store import jobs, queries
from remanent.store.ledger import Ledger, new_id
from remanent.trust.redact import mask, mask_data


class Draft(NamedTuple):
    record: Record
    identity: str | None
    """Set where the caller gave an id: the same identity is the same message."""
    payload: bytes = b""


@dataclass(frozen=True)
class Intake:
    """Everything that is stored passes through here."""

    zone: tzinfo | None
    mask_secrets: bool

    def masked(self, text: str) -> str:
        return mask(text) if self.mask_secrets else text

    def text(self, value: object, what: str = "The text", *, may_be_blank: bool = False) -> str:
        return self.masked(inputs.text(value, what, may_be_blank=may_be_blank))

    def query(self, value: object) -> str:
        return self.masked(inputs.query(value))

    def metadata(self, value: object) -> dict[str, Any]:
        checked = inputs.metadata(value)
        return mask_data(checked) if checked and self.mask_secrets else checked

    def thread(self, value: object) -> str | None:
        if value is None:
            return None
        thread = inputs.label(value, "A thread")
        if self.masked(thread) != thread:  # masked, two threads could become one
            raise InvalidInput("This thread's name looks like a secret, which is never stored. Use a hash of it.")
        return thread

    def time(self, value: object, what: str = "at") -> datetime:
        return inputs.moment(value, self.zone, what)

    def note(self, text: object, *, kind: object, at: object, metadata: object, ttl: object, pinned: object) -> Record:
        said = self.time(at)
        return Record(
            id=new_id(),
            text=self.text(text),
            kind=inputs.kind(kind),
            at=said,
            metadata=self.metadata(metadata),
            valid_from=said if kind == "semantic" else None,
            pinned=bool(pinned),
            expires_at=None if ttl is None else self.time(None) + inputs.duration(ttl, "ttl"),
        )

    def episodes(self, given: object, *, thread: object, at: object) -> list[Draft]:
        name, said = self.thread(thread), self.time(at)
        drafts = []
        for number, message in enumerate(messages.listed(given), 1):
            try:
                drafts.append(self._episode(messages.read(message), name, said))
            except InvalidInput as error:
                raise InvalidInput(f"Message {number} can't be stored, so none was. {error}") from None
        return drafts

    def _episode(self, message: messages.Message, thread: str | None, said: datetime) -> Draft:
        name, at, id = (message.fields.get(field) for field in ("name", "at", "id"))
        record = Record(
            id=new_id(),
            text=self.text(message.text, "Its text", may_be_blank=True),
            kind="episodic",
            at=said if at is None else self.time(at),
            speaker=self.masked(inputs.name(name, "Its name")) if name else message.role,
            thread=thread,
            metadata=self.metadata(message.fields.get("metadata")),
            origin=message.origin,
            form="message",
        )
        return Draft(record, None if id is None else f"{thread or ''}\0{inputs.label(id, 'Its id')}")


def add_once(ledger: Ledger, drafts: Sequence[Draft], *then: jobs.Need) -> list[Record]:
    """Store the drafts that aren't there yet, and return a record for each."""
    records = [replace(record, id=ledger.id_for(identity)) if identity else record for record, identity, _ in drafts]
    identified = [record.id for record, draft in zip(records, drafts, strict=True) if draft.identity]
    first = queries.originals(ledger.transaction, ledger.space, identified)
    stored = {
        id: version.record for id, version in queries.latest(ledger.transaction, ledger.space, list(first)).items()
    }
    new = []
    for number, record in enumerate(records, 1):
        if record.id not in first:
            first[record.id] = stored[record.id] = record
            new.append(record)
        elif first[record.id].text != record.text:
            raise Conflict(
                f"Message {number} has the id of another message in its thread, so none was stored. "
                f"Give it an id of its own, or correct the other with update({record.id!r}, ...)."
            )
    ledger.add(new, *then, payloads={record.id: draft.payload for record, draft in zip(records, drafts, strict=True)})
    return [stored[record.id] for record in records]


def erase_with_derived(ledger: Ledger, ids: Sequence[str], *, operation: str = "forget") -> list[str]:
    erased: list[str] = []
    while ids:
        gone = ledger.erase(ids, operation=operation)
        erased += gone
        ids = queries.derived_from(ledger.transaction, ledger.space, gone)
    return erased
