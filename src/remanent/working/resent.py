"""Tell the new messages in a request from the history that is sent with it, which may be trimmed or edited.

A message's id comes from what it says, so any process knows it again. When the same words are said anew, the id also
takes in all that came before them: that tells a second "yes" from a retry.
"""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import islice

from remanent.records import Record
from remanent.scope import Scope
from remanent.store import queries
from remanent.working import conversation, structure
from remanent.working.values import Message
from remanent.writing import Draft


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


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


def record(
    scope: Scope, thread: str, sent: Sequence[Message], replies: Sequence[Message], follows: str
) -> list[Record]:
    gists = [_gist(scope, message) for message in (*sent, *replies)]
    roles = [structure.read(message).role for message in sent]
    turn = len(roles) - roles[::-1].index("assistant") if "assistant" in roles else 0
    new: list[Draft] = []
    with scope.change() as ledger:
        transaction, space = ledger.transaction, ledger.space
        # Messages that came by `add` have other ids. They are known by being at the thread's end.
        end = islice(conversation.backwards(transaction, space, thread), len(sent) + len(replies))
        added = [
            None if "follows" in each.record.details else _gist(scope, conversation.message_of(each)) for each in end
        ]
        just_added, known, taken = set(added[: len(sent) - turn + len(replies)]), set(added), set()
        for number, (message, gist) in enumerate(zip((*sent, *replies), gists, strict=True)):
            if gist is None:
                continue
            before, follows = follows, _digest(follows + gist)
            identity = f"{thread}\0\0{gist}"
            id, mark = ledger.id_for(identity), ledger.id_for(before)
            if number < turn:
                # The log knows erased ids too, so resent history doesn't bring back what was forgotten.
                if gist in known or queries.position(transaction, space, id) is not None:
                    continue
                first = None
            else:
                first = queries.latest(transaction, space, [id]).get(id)
                if (gist in just_added and number < len(sent)) or (
                    first and first.record.details.get("follows") == mark
                ):
                    continue
            if first or gist in taken or queries.forgotten(transaction, space, [id]):  # or said anew
                identity += f"\0{before}"
                if queries.latest(transaction, space, [ledger.id_for(identity)]):
                    continue
            taken.add(gist)
            (draft,) = conversation.drafts(scope.intake, [message], thread=thread, at=None, by_id=False)
            marked = replace(draft.record, details={**draft.record.details, "follows": mark})
            new.append(draft._replace(record=marked, identity=identity))
        return conversation.add(scope, ledger, thread, new)
