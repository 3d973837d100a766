"""A thread's messages as records. Each is an ordinary episode, whose payload keeps what its text can't."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice, takewhile
from typing import Any

from remanent import messages
from remanent.core.intake import Draft, Earlier, Intake, add_once, turn_of
from remanent.core.scope import Scope
from remanent.erasure.apply import erase
from remanent.erasure.policy import Cause
from remanent.erasure.provenance import EVICTED
from remanent.errors import Conflict, InvalidInput
from remanent.records import Record
from remanent.security.masking import mask, masked_replies
from remanent.store import queries, scan, spaces
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger, new_id
from remanent.store.queries import Version
from remanent.store.scan import walk
from remanent.text.fence import fenced, one_line
from remanent.working import checks, entry_changes, structure
from remanent.working.entries import listing
from remanent.working.entry_changes import DELETE
from remanent.working.values import Address, Message, Transcript

MESSAGE, SUMMARY, INSTRUCTIONS = "message", "summary", "instructions"
_ROLES = ("user", "assistant", *structure.SYSTEM_ROLES)


def drafts(
    intake: Intake, given: object, *, thread: str | None, at: object, by_id: bool = True, earlier: Earlier | None = None
) -> list[Draft]:
    """As `Intake.episodes`, with each message's structure as its payload."""
    for_us = ("at", "metadata", "name", "id") if by_id else ("at", "metadata", "name")
    masked, read, bare, payloads = [], [], [], []
    listed, number = messages.listed(given), 0
    try:
        for number, each in enumerate(listed):
            masked.append(structure.masked(structure.plain(each), intake.masked_data))
            read.append(structure.read(masked[number]))
        for number, kind in secrets_asked(intake, read, thread, earlier):
            masked[number] = with_reply_masked(masked[number], kind)
            read[number] = structure.read(masked[number])
        for number, message in enumerate(masked):
            said = read[number]
            spoken = {"role": said.role, "content": said.text}
            is_all_there = message == spoken and said.role in _ROLES and said.text.isprintable()
            payloads.append(b"" if is_all_there else checks.payload(json.dumps(message).encode()))
            bare.append(spoken | {key: message[key] for key in for_us if key in message and "role" in message})
    except InvalidInput as error:
        raise InvalidInput(f"Message {number + 1} can't be stored, so none was. {error}") from None
    episodes = intake.episodes(bare, thread=thread, at=at)
    return [Draft(draft.record, draft.identity, payload) for draft, payload in zip(episodes, payloads, strict=True)]


def secrets_asked(
    intake: Intake, said: Sequence[messages.Message], thread: str | None, earlier: Earlier | None
) -> Iterator[tuple[int, str]]:
    return intake.secrets_asked([turn_of(each.role, each.origin, each.text) for each in said], thread, earlier)


def with_reply_masked(message: Message, kind: str) -> Message:
    """A copy of a message that replies to a request for this kind of secret."""
    copy: Message = structure.plain(message)
    for holder, key in structure.free_strings(copy):
        if key in ("content", "text", "output"):
            holder[key] = masked_replies(mask(holder[key])).get(kind, holder[key])
    return copy


def message_of(version: Version) -> Message:
    if version.payload:
        message: Message = json.loads(version.payload.decode())
        return message
    record = version.record
    if record.speaker in _ROLES:
        return {"role": record.speaker, "content": record.text}
    if record.origin == "tool":  # without its call's id, no provider takes it as a result
        return {"role": "user", "content": fenced([f"tool: {one_line(record.text)}"])}
    named = {"name": record.speaker} if record.speaker else {}
    return {"role": "assistant" if record.origin == "assistant" else "user", **named, "content": record.text}


def in_order(transaction: Transaction, space: str, thread: str, after: int | None = None) -> Iterator[Version]:
    return walk(transaction, space, form=MESSAGE, thread=thread, after=after)


def backwards(
    transaction: Transaction, space: str, thread: str, before: int | None = None, first_page: int = 32
) -> Iterator[Version]:
    return walk(transaction, space, form=MESSAGE, thread=thread, after=before, newest_first=True, first_page=first_page)


def add(scope: Scope, ledger: Ledger, thread: str, new: Sequence[Draft]) -> list[Record]:
    records = add_once(ledger, new, *scope.learning)
    _note_instructions(ledger, thread, records)
    return records


def _note_instructions(ledger: Ledger, thread: str, records: Sequence[Record]) -> None:
    """Point at the newest system message, so that a window finds it however far back it lies."""
    if newest := next((each for each in reversed(records) if each.speaker in structure.SYSTEM_ROLES), None):
        pointer = side_record(
            INSTRUCTIONS, thread, newest.at, ledger.id_for(f"{INSTRUCTIONS}\0\0{thread}"), [newest.id]
        )
        ledger.erase([pointer.id], operation=DELETE)
        ledger.add([pointer])


def side_record(form: str, thread: str, at: datetime, id: str, sources: Sequence[str], **details: Any) -> Record:
    """A record about a thread. It is listed apart from the messages, and has no text to compete with theirs."""
    apart = listing(form, (thread,))
    return Record(
        id=id,
        text="",
        kind="episodic",
        at=at,
        thread=apart,
        origin="assistant",
        sources=tuple(sources),
        form=form,
        details=details,
    )


def side_records(transaction: Transaction, space: str, form: str, thread: str) -> Iterator[Version]:
    return walk(transaction, space, form=form, thread=listing(form, (thread,)), newest_first=True, first_page=1)


def read(scope: Scope, thread: str, *, limit: int | None, before: int | None, since: int | None) -> Transcript:
    with scope.read() as transaction:
        state = spaces.state(transaction, scope.space)
        unchanged = since is not None and state.erased <= since <= state.head
        if not unchanged or queries.ended(transaction, scope.space, since or 0, state.head):
            since = None
        if since is None and limit is not None:
            found = list(islice(backwards(transaction, scope.space, thread, before, min(limit, 128) or 1), limit))[::-1]
        else:
            found = _before(before, in_order(transaction, scope.space, thread, since))
    return Transcript(messages=list(map(message_of, found)), head=state.head, whole=since is None)


def _before(position: int | None, versions: Iterator[Version]) -> list[Version]:
    return list(takewhile(lambda version: position is None or version.position < position, versions))


def fork(ledger: Ledger, thread: str, to: str, before: int | None) -> int:
    """Each copy cites its original, so that forgetting a message reaches the forks."""
    if any(in_order(ledger.transaction, ledger.space, to)):
        raise Conflict(f"The thread {to!r} already has messages. Fork to a new name.")
    originals = _before(before, in_order(ledger.transaction, ledger.space, thread))
    made = [
        replace(each.record, id=new_id(), thread=to, sources=(*each.record.sources, each.record.id))
        for each in originals
    ]
    ledger.add(made, payloads={copy.id: each.payload for copy, each in zip(made, originals, strict=True)})
    _note_instructions(ledger, to, made)
    return len(made)


def pop(ledger: Ledger, thread: str) -> list[Message]:
    last = list(islice(backwards(ledger.transaction, ledger.space, thread, first_page=1), 1))
    erase(ledger, [version.record.id for version in last], Cause.DELETE)
    return list(map(message_of, last))


def clear(ledger: Ledger, thread: str) -> None:
    """With the facts that have outlived its evicted messages."""
    transaction, space = ledger.transaction, ledger.space
    entry_changes.erase(ledger, "state", [Address((thread,))])
    outliving = queries.latest(transaction, space, scan.mentioning(transaction, space, "fact", f'"{EVICTED}":'))
    quotes = (each for fact in outliving.values() for each in fact.record.details.get(EVICTED, {}).items())
    evicted = [id for id, quote in quotes if quote.get("thread") == thread]
    erase(ledger, [*(version.record.id for version in in_order(transaction, space, thread)), *evicted], Cause.DELETE)
