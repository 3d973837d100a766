"""Turn what callers give into records, checked and masked, and store them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from itertools import islice
from typing import Any, NamedTuple

from remanent import inputs, messages
from remanent.errors import Conflict, InvalidInput
from remanent.records import Record
from remanent.security.injection import reads_as_an_order
from remanent.security.masking import asked_for, mask, mask_data, masked_replies
from remanent.security.personal import Patterns, mask_personal
from remanent.store import jobs, queries
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger, new_id
from remanent.store.scan import walk
from remanent.text.fence import without_harness
from remanent.text.words import prior_importance
from remanent.transcripts.identity import TURN_ID

UNRATED = "unrated"
"""In a note's details: nobody gave its importance, so the fact model will."""
_TURN = re.compile(rf"{TURN_ID}(?P<mark>[0-9a-f]{{16}})( \d+)?")  # an import numbers what was said twice
_NOT_SPEAKERS = ("system", "developer")
_LOOK_BACK = 16  # records; facts and other threads' messages lie between turns that have no thread

Earlier = Callable[[str | None], list[Record]]
"""Reads a thread's `last_turns`."""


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
    patterns: Patterns = ()

    def masked(self, text: str) -> str:
        text = mask(text) if self.mask_secrets else text
        return mask_personal(text, self.patterns) if self.patterns else text

    def masked_data(self, value: Any) -> Any:
        value = mask_data(value) if value and self.mask_secrets else value
        return mask_personal(value, self.patterns) if self.patterns else value

    def text(self, value: object, what: str = "The text", *, may_be_blank: bool = False) -> str:
        return self.masked(inputs.text(value, what, may_be_blank=may_be_blank))

    def query(self, value: object) -> str:
        return self.masked(inputs.query(value))

    def metadata(self, value: object) -> dict[str, Any]:
        checked: dict[str, Any] = self.masked_data(inputs.metadata(value))
        return checked

    def thread(self, value: object) -> str | None:
        if value is None:
            return None
        thread = inputs.label(value, "A thread")
        if self.masked(thread) != thread:  # masked, two threads could become one
            raise InvalidInput("This thread's name looks like a secret, which is never stored. Use a hash of it.")
        return thread

    def time(self, value: object, what: str = "at") -> datetime:
        return inputs.moment(value, self.zone, what)

    def note(
        self,
        text: object,
        *,
        kind: object,
        at: object = None,
        metadata: object = None,
        ttl: object = None,
        pinned: bool = False,
        importance: object = None,
    ) -> Record:
        said, checked, kind = self.time(at), self.text(text), inputs.kind(kind)
        # Our own context, or a harness's notice, is no fact. What else the note says is learned from it.
        kind = (
            "episodic"
            if kind == "semantic" and "<" in checked and without_harness(checked) != checked.strip()
            else kind
        )
        return Record(
            id=new_id(),
            text=checked,
            kind=kind,
            at=said,
            metadata=self.metadata(metadata),
            valid_from=said if kind == "semantic" else None,
            pinned=pinned,
            expires_at=None if ttl is None else self.time(None) + inputs.duration(ttl, "ttl"),
            details={UNRATED: True} if kind == "semantic" and importance is None else {},
            importance=prior_importance(checked)
            if importance is None
            else inputs.amount(importance, "`importance`", 1),
        )

    @staticmethod
    def screened(record: Record) -> Record:
        """Held for review if it comes from a tool or an import, and reads as an order."""
        if record.origin in ("tool", "import") and reads_as_an_order(record.text):
            return replace(record, details=record.details | {"held": True})
        return record

    def secrets_asked(
        self, turns: Sequence[tuple[str | None, str]], thread: str | None, earlier: Earlier | None
    ) -> Iterator[tuple[int, str]]:
        """Given each turn's origin and text: the index of each that replies with a secret, and the secret's kind."""
        previous = None
        for number, (origin, text) in enumerate(turns if self.mask_secrets else ()):
            if origin is None or not text:
                continue
            if previous is None and earlier and (replies := masked_replies(text)):
                stored = earlier(thread)
                if stored and stored[0].origin == origin and stored[0].text in replies.values():
                    del stored[0]  # this reply, sent again
                previous = stored[0].text if stored else None
            if previous and (kind := asked_for(previous)) and kind in masked_replies(text):
                yield number, kind
            previous = text

    def episodes(
        self, given: object, *, thread: object, at: object, metadata: object = None, earlier: Earlier | None = None
    ) -> list[Draft]:
        """`metadata` is for every message, and a message's own keys win."""
        name, said, shared = self.thread(thread), self.time(at), self.metadata(metadata)
        drafts = []
        for number, message in enumerate(messages.listed(given), 1):
            try:
                drafts.append(self._episode(messages.read(message), name, said, shared))
            except InvalidInput as error:
                raise InvalidInput(f"Message {number} can't be stored, so none was. {error}") from None
        turns = [turn_of(record.speaker, record.origin, record.text) for record, _, _ in drafts]
        for number, kind in self.secrets_asked(turns, name, earlier):
            text = masked_replies(drafts[number].record.text)[kind]
            record = replace(drafts[number].record, text=text, importance=prior_importance(text))
            drafts[number] = drafts[number]._replace(record=record)
        return drafts

    def _episode(self, message: messages.Message, thread: str | None, said: datetime, shared: dict[str, Any]) -> Draft:
        name, at, id = (message.fields.get(field) for field in ("name", "at", "id"))
        text = self.text(message.text, "Its text", may_be_blank=True)
        record = Record(
            id=new_id(),
            text=text,
            kind="episodic",
            at=said if at is None else self.time(at),
            speaker=self.masked(inputs.name(name, "Its name")) if name else message.role,
            thread=thread,
            metadata=shared | self.metadata(message.fields.get("metadata")),
            origin=message.origin,
            form="message",
            importance=prior_importance(text),
        )
        return Draft(record, None) if id is None else identified(record, inputs.label(id, "Its id"))


def turn_of(role: str | None, origin: str, text: str) -> tuple[str | None, str]:
    """For `Intake.secrets_asked`. Instructions neither ask nor reply, and get no origin."""
    return None if role in _NOT_SPEAKERS else origin, text


def last_turns(transaction: Transaction, space: str, thread: str | None) -> list[Record]:
    """The last two things said in a thread, newest first."""
    recent = islice(walk(transaction, space, thread=thread, newest_first=True, first_page=2), _LOOK_BACK)
    said = (each.record for each in recent if each.record.form == "message" and each.record.thread == thread)
    return list(islice((record for record in said if record.text and record.speaker not in _NOT_SPEAKERS), 2))


def identified(record: Record, id: str) -> Draft:
    """The same id is the same message, whether it is added, imported or captured by a hook."""
    if turn := _TURN.fullmatch(id):
        return Draft(replace(record, details={"turn": turn["mark"]}), id.removeprefix(TURN_ID))
    return Draft(record, f"{record.thread or ''}\0{id}")


def differs(record: Record, earlier_text: str) -> bool:
    """A turn's mark is a hash of its words, so only their spacing or masking can vary."""
    if record.text == earlier_text or "turn" in record.details:
        return False
    # A reply that is sent again follows another turn, so only one of the two may have been masked.
    pairs = (record.text, earlier_text), (earlier_text, record.text)
    return not any(masked in masked_replies(clear).values() for clear, masked in pairs)


def add_once(ledger: Ledger, drafts: Sequence[Draft], *then: jobs.Need) -> list[Record]:
    """Store the drafts that aren't there yet. Returns a record for each, but for those that were forgotten."""
    transaction, space = ledger.transaction, ledger.space
    records = [
        Intake.screened(replace(record, id=ledger.id_for(identity)) if identity else record)
        for record, identity, _ in drafts
    ]
    ids = [record.id for record, draft in zip(records, drafts, strict=True) if draft.identity]
    stored = {id: version.record for id, version in queries.latest(transaction, space, ids).items()}
    first = queries.originals(transaction, space, list(stored))
    forgotten = queries.forgotten(transaction, space, [id for id in ids if id not in stored])
    new = []
    for number, record in enumerate(records, 1):
        if record.id not in stored and record.id not in forgotten:
            first[record.id] = stored[record.id] = record
            new.append(record)
        elif differs(record, first.get(record.id, record).text):
            raise Conflict(
                f"Message {number} has the id of another message in its thread, so none was stored. "
                f"Give it an id of its own, or correct the other with update({record.id!r}, ...)."
            )
    teaches = any(record.origin in ("user", "import") for record in new)
    payloads = {record.id: draft.payload for record, draft in zip(records, drafts, strict=True) if draft.payload}
    ledger.add(new, *then * teaches, payloads=payloads)
    return [stored[record.id] for record in records if record.id in stored]
