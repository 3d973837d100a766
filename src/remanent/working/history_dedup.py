"""Tell the new messages in a request from the history that is sent with it, which may be trimmed or edited.

A message's id comes from what it says, so any process knows it again. When the same words are said anew, the id also
takes in all that came before them, and the hour: that tells a second "yes", or tomorrow's greeting, from a retry.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, takewhile

from remanent import clock
from remanent.core.intake import Draft
from remanent.core.scope import Scope
from remanent.erasure.plan import Plan, Tombstone
from remanent.erasure.policy import Cause
from remanent.hashing import keyed_id
from remanent.records import Record
from remanent.security.masking import masked_replies
from remanent.store import queries, spaces
from remanent.store.ledger import Ledger
from remanent.store.queries import Version
from remanent.transcripts.identity import digest
from remanent.working import conversation, structure
from remanent.working.values import Message

_RETRIED_WITHIN = 3600 * clock.SECOND
_EVERY_THREAD = ""
_LOOKED_BACK = 16  # messages


def record(
    scope: Scope, thread: str, sent: Sequence[Message], replies: Sequence[Message], follows: str, *, replies_only: bool
) -> list[Record]:
    messages = [*sent, *replies]
    said = list(map(structure.read, messages))
    roles = [each.role for each in said[: len(sent)]]
    turn = len(roles) - roles[::-1].index("assistant") if "assistant" in roles else 0
    # Before the gists, so that no id is derived from a password. History doesn't follow the last stored turn.
    for number, kind in conversation.secrets_asked(scope.intake, said, thread, None if turn else scope.last_turns):
        messages[number] = conversation.with_reply_masked(messages[number], kind)
    gists = [_gist(scope, message) for message in messages]
    continues = follows
    new: list[Draft] = []
    taken: set[str] = set()
    with scope.change() as ledger:
        if sent and _is_left_to_a_session(scope, ledger, gists[len(sent) - 1]):
            return []
        if not turn and not follows:  # with no history, only the thread's newest turn can be retried
            follows = _last_other_prompt(scope, ledger, thread, gists[: len(sent)])
        added = _gists_under_other_ids(scope, ledger, thread, len(messages))
        last_of_history = gists[turn - 1] if turn else None
        since_history = takewhile(lambda each: last_of_history not in each, added[: len(messages) - turn])
        lately_added, just_added = set().union(*added), set().union(*since_history)
        # A cleared space can't tell what it once held, so it takes nothing from the history that is sent.
        was_cleared = bool(turn and queries.last_cleared(ledger.transaction, ledger.space))

        def is_known(gist: str) -> bool:
            # The log knows erased ids too, so resent history doesn't bring back what was forgotten.
            return was_cleared or gist in lately_added or _is_known(ledger, thread, gist)

        def is_retry(gist: str) -> bool:
            return _unless_retried(ledger, _identity(thread, gist), continues, is_taken=False) is None

        for number, (message, gist) in enumerate(zip(messages, gists, strict=True)):
            if gist is None:
                continue
            before, follows = follows, _digest(follows + gist)
            identity = _identity(thread, gist)
            if (replies_only and number < len(sent)) or (number < turn and is_known(gist)):
                continue
            if turn <= number < len(sent) and gist in just_added:
                continue
            # A reply that was stored masked may come again without its question: in trimmed history, or as a retry.
            may_be_resent = number < turn or (continues and before == continues)
            if_asked = _gists_if_asked(scope, message) if may_be_resent else []
            if stored_as := next(filter(is_known if number < turn else is_retry, if_asked), None):
                follows = _digest(before + stored_as)
                continue
            if (free := _unless_retried(ledger, identity, before, is_taken=gist in taken)) is None:
                continue
            taken.add(gist)
            (draft,) = conversation.drafts(scope.intake, [message], thread=thread, at=None, by_id=False)
            details = {**draft.record.details, "follows": ledger.id_for(before)}
            new.append(draft._replace(record=replace(draft.record, details=details), identity=free))
        return conversation.add(scope, ledger, thread, new)


def add(scope: Scope, ledger: Ledger, thread: str, drafts: Sequence[Draft], *, is_session: bool) -> list[Record]:
    """For a caller that stores its own messages: a reply that `record` has just stored is not stored again."""
    if is_session:
        drafts = [each._replace(record=replace(each.record, details={"session": True})) for each in drafts]
    twins: dict[str | None, Record] = {}
    if drafts and any(each.record.origin == "assistant" for each in drafts[:2]):
        end = islice(conversation.backwards(ledger.transaction, ledger.space, thread, first_page=1), _LOOKED_BACK)
        for version in takewhile(_was_just_recorded, end):
            twins[_gist(scope, conversation.message_of(version))] = version.record
            if version.record.origin != "assistant":
                break
        twins.pop(None, None)
    gists = (_gist(scope, conversation.message_of(Version(0, 0, each.record, each.payload))) for each in drafts)
    known = [twins[gist] for gist in takewhile(twins.__contains__, islice(gists, len(twins)))]
    if not any(each.origin == "assistant" for each in known):
        known = []
    return known + conversation.add(scope, ledger, thread, drafts[len(known) :])


def _was_just_recorded(version: Version) -> bool:
    return "follows" in version.record.details and clock.now() - clock.micros(version.record.at) < _RETRIED_WITHIN


def _is_left_to_a_session(scope: Scope, ledger: Ledger, gist: str | None) -> bool:
    """A session has just stored the request's last message, in any thread, and so will store the reply too."""
    seen = set()
    newest = queries.page(ledger.transaction, ledger.space, form=conversation.MESSAGE, limit=4, newest_first=True)
    for version in newest:
        record = version.record
        is_open = record.thread not in seen and clock.now() - clock.micros(record.at) < _RETRIED_WITHIN
        if is_open and "session" in record.details and _gist(scope, conversation.message_of(version)) == gist:
            return True
        seen.add(record.thread)
    return False


def _last_other_prompt(scope: Scope, ledger: Ledger, thread: str, gists: Sequence[str | None]) -> str:
    """The id of the user's newest message in the thread that is none of these."""
    end = islice(conversation.backwards(ledger.transaction, ledger.space, thread, first_page=4), _LOOKED_BACK)
    prompts = (each for each in end if each.record.origin == "user")
    return next((each.record.id for each in prompts if _gist(scope, conversation.message_of(each)) not in gists), "")


def bar(scope: Scope, plan: Plan, ids: Sequence[str]) -> None:
    """Before these are forgotten or cut: log what they said, so that no thread stores it from resent history."""
    copies = [each.record.id for each in plan.citing(ids) if each.record.form == conversation.MESSAGE]
    versions = queries.versions(plan.transaction, plan.space, [*ids, *copies])
    messages = (conversation.message_of(each) for each in versions if each.record.form == conversation.MESSAGE)
    salt = spaces.state(plan.transaction, plan.space).salt
    barred = {keyed_id(_identity(_EVERY_THREAD, gist), salt) for each in messages if (gist := _gist(scope, each))}
    barred -= queries.logged(plan.transaction, plan.space, list(barred))
    plan.steps += [Tombstone(id, Cause.FORGET.value) for id in sorted(barred)]


def _identity(thread: str, gist: str) -> str:
    return f"{thread}\0\0{gist}"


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


def _gists_if_asked(scope: Scope, message: Message) -> list[str]:
    """The gists that a message would have as the reply to a request for a secret."""
    kinds = masked_replies(structure.read(message).text) if scope.intake.mask_secrets else {}
    return [gist for kind in kinds if (gist := _gist(scope, conversation.with_reply_masked(message, kind)))]


def _digest(text: str) -> str:
    return digest(text, digits=32)


def _gists_under_other_ids(scope: Scope, ledger: Ledger, thread: str, count: int) -> list[set[str]]:
    """For each message at the thread's end, newest first: all that it has said, unless its id tells that.

    It doesn't for one that came by `add` or by a fork, or that has been changed since.
    """
    end = list(islice(conversation.backwards(ledger.transaction, ledger.space, thread), count))
    versions = [each for each in end if "follows" not in each.record.details or each.record.sources]
    if changed := [each.record.id for each in end if each.seq != each.position]:
        versions += queries.versions(ledger.transaction, ledger.space, changed)
    gists: dict[str, set[str]] = {each.record.id: set() for each in end}
    for version in versions:
        if gist := _gist(scope, conversation.message_of(version)):
            gists[version.record.id].add(gist)
    return list(gists.values())


def _is_known(ledger: Ledger, thread: str, gist: str) -> bool:
    """Whether the thread ever stored it, or it was forgotten anywhere."""
    ids = (ledger.id_for(_identity(each, gist)) for each in (thread, _EVERY_THREAD))
    return any(queries.position(ledger.transaction, ledger.space, id) is not None for id in ids)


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
