"""Tell the new messages in a request from the history that is sent with it, which may be trimmed or edited.

A message's id comes from what it says, so any process knows it again. When the same words are said anew, the id also
takes in all that came before them, and the hour: that tells a second "yes", or tomorrow's greeting, from a retry.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from remanent import clock
from remanent.records import Record
from remanent.scope import Scope
from remanent.store import queries
from remanent.store.ledger import Ledger
from remanent.transcripts.identity import digest
from remanent.working import conversation, structure
from remanent.working.values import Message
from remanent.writing import Draft

_RETRIED_WITHIN = 3600 * clock.SECOND


def record(
    scope: Scope, thread: str, sent: Sequence[Message], replies: Sequence[Message], follows: str
) -> list[Record]:
    messages = [*sent, *replies]
    gists = [_gist(scope, message) for message in messages]
    roles = [structure.read(message).role for message in sent]
    turn = len(roles) - roles[::-1].index("assistant") if "assistant" in roles else 0
    new: list[Draft] = []
    taken: set[str] = set()
    with scope.change() as ledger:
        added = _gists_added_directly(scope, ledger, thread, len(messages))
        lately_added, just_added = set(added), set(added[: len(messages) - turn])
        for number, (message, gist) in enumerate(zip(messages, gists, strict=True)):
            if gist is None:
                continue
            before, follows = follows, _digest(follows + gist)
            identity = f"{thread}\0\0{gist}"
            # The log knows erased ids too, so resent history doesn't bring back what was forgotten.
            if number < turn and (gist in lately_added or _was_ever_stored(ledger, identity)):
                continue
            if turn <= number < len(sent) and gist in just_added:
                continue
            if (free := _unless_retried(ledger, identity, before, is_taken=gist in taken)) is None:
                continue
            taken.add(gist)
            (draft,) = conversation.drafts(scope.intake, [message], thread=thread, at=None, by_id=False)
            details = {**draft.record.details, "follows": ledger.id_for(before)}
            new.append(draft._replace(record=replace(draft.record, details=details), identity=free))
        return conversation.add(scope, ledger, thread, new)


def _gist(scope: Scope, message: Message) -> str | None:
    """What stays the same when a caller sends a message back. None for one that is not part of the conversation."""
    said = structure.read(message)
    if said.role in structure.SYSTEM_ROLES:
        return None
    ids = sorted(structure.calls(message) | structure.results(message))  # callers clear old results
    words = " ".join(ids) or "".join(scope.intake.masked(said.text).split())
    if said.role == "user":
        if not words:
            return None
        words += "".join(structure.attachments(message))
    return _digest(f"{said.role}\0{message.get('name')}\0{words or message.get('id')}")


def _digest(text: str) -> str:
    return digest(text, digits=32)


def _gists_added_directly(scope: Scope, ledger: Ledger, thread: str, count: int) -> list[str | None]:
    """Messages that came by `add` have other ids. They are known by being at the thread's end. The newest first."""
    end = islice(conversation.backwards(ledger.transaction, ledger.space, thread), count)
    return [None if "follows" in each.record.details else _gist(scope, conversation.message_of(each)) for each in end]


def _was_ever_stored(ledger: Ledger, identity: str) -> bool:
    return queries.position(ledger.transaction, ledger.space, ledger.id_for(identity)) is not None


def _unless_retried(ledger: Ledger, identity: str, before: str, *, is_taken: bool) -> str | None:
    """The identity to store a message under; None if it has just been stored, after the same messages."""
    now = clock.now()
    anew, an_hour_ago = (f"{identity}\0{before}\0{now // _RETRIED_WITHIN - back}" for back in (0, 1))
    first, *later = map(ledger.id_for, (identity, anew, an_hour_ago))
    stored = queries.latest(ledger.transaction, ledger.space, [first, *later])
    for _, _, earlier, _ in stored.values():
        if earlier.details.get("follows") == ledger.id_for(before) and now - clock.micros(earlier.at) < _RETRIED_WITHIN:
            return None
    is_used = is_taken or first in stored or queries.forgotten(ledger.transaction, ledger.space, [first])
    return anew if is_used else identity
