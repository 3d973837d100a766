"""Choose the messages that fit a budget. The work grows with the budget, never with the thread."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from remanent.errors import InvalidInput
from remanent.records import Record
from remanent.store import queries, spaces
from remanent.store.database import Transaction
from remanent.store.queries import Version
from remanent.store.scan import walk
from remanent.text.fence import fenced, one_line
from remanent.text.tokens import clip
from remanent.working import conversation, structure, thinking
from remanent.working.conversation import INSTRUCTIONS, MESSAGE, SUMMARY
from remanent.working.values import Message, Window

_HEADING = "Summary of earlier messages:"


class Group(NamedTuple):
    """Messages that stay or go together, such as a tool call and its results."""

    position: int
    messages: list[Message]
    tokens: int


class FirstStage(NamedTuple):
    system: list[Message]
    room: int
    """The budget, less the system messages."""
    groups: list[Group]
    """Newest first: those that fit the room, and one more if there is one."""


def survey(transaction: Transaction, space: str, thread: str, budget: int) -> FirstStage:
    standing = _system_messages(transaction, space, thread)
    system = [structure.sendable(conversation.message_of(version)) for version in standing]
    system = [message for number, message in enumerate(system) if message not in system[:number]]
    room = left = budget - sum(map(structure.tokens, system))
    if room < 0:
        raise InvalidInput(f"The system messages alone take {budget - room:,} tokens. Raise `budget` above that.")
    groups = []
    for group in _groups(conversation.backwards(transaction, space, thread), {each.seq for each in standing}):
        groups.append(group)
        if (left := left - group.tokens) < 0:
            break
    return FirstStage(system, room, groups)


def _system_messages(transaction: Transaction, space: str, thread: str) -> list[Version]:
    """Those that open the thread, and the newest."""
    start = walk(transaction, space, form=MESSAGE, thread=thread, first_page=2)
    found = list(takewhile(lambda each: conversation.message_of(each).get("role") in structure.SYSTEM_ROLES, start))
    if pointer := next(conversation.side_records(transaction, space, INSTRUCTIONS, thread), None):
        found += queries.latest(transaction, space, pointer.record.sources).values()
    return found


def _groups(newest_first: Iterator[Version], passed_over: set[int]) -> Iterator[Group]:
    group = Group(0, [], 0)
    for version in newest_first:
        if version.seq in passed_over:
            continue
        message = structure.sendable(conversation.message_of(version))
        if group.messages and not structure.belong_together(message, group.messages[0]):
            yield group
            group = Group(0, [], 0)
        group = Group(version.position, [message, *group.messages], group.tokens + structure.tokens(message))
    if group.messages:
        yield group


def fitting(groups: list[Group], room: int) -> list[Group]:
    """The newest group is always among them."""
    for count, group in enumerate(groups):
        if (room := room - group.tokens) < 0:
            return groups[: max(count, 1)]
    return groups


def stored_summary(transaction: Transaction, space: str, thread: str) -> Version | None:
    newest = next(conversation.side_records(transaction, space, SUMMARY, thread), None)
    return newest if newest and newest.record.details else None


def summary_room(room: int) -> int:
    """The most tokens for a summary's own text."""
    return min(room // 3 - structure.tokens(_summary_message("")), 2000)


def _summary_message(text: str) -> Message:
    return {"role": "user", "content": fenced([_HEADING, *map(one_line, text.splitlines())])}


def window(transaction: Transaction, space: str, thread: str, budget: int, *, with_summary: bool) -> Window:
    system, room, groups = survey(transaction, space, thread, budget)
    summary: Record | None = None
    opening = []
    overflows = sum(group.tokens for group in groups) > room
    stored = stored_summary(transaction, space, thread) if with_summary and overflows else None
    if stored and summary_room(room) > 0:
        summary = replace(stored.record, text=stored.record.details["summary"], thread=thread)
        opening = [_summary_message(clip(summary.text, summary_room(room)))]
        room -= structure.tokens(opening[0])
        groups = [group for group in groups if group.position >= summary.details["before"]] or groups[:1]
    kept = fitting(groups, room)
    if kept and kept[0].tokens > room:
        structure.shorten(kept[0].messages, room)
    chosen = [*system, *opening, *_paired(kept[::-1])]
    if (tokens := sum(map(structure.tokens, chosen))) > budget:
        raise InvalidInput(f"The newest message can't be cut to fit. Raise `budget` to at least {tokens:,}.")
    first_thought = min((each.position for each in kept if thinking.signatures(each.messages)), default=None)
    is_whole = not overflows and len(chosen) == len(system) + sum(len(each.messages) for each in groups)
    intact = is_whole and (first_thought is None or spaces.state(transaction, space).erased < first_thought)
    return Window(messages=chosen, tokens=tokens, summary=summary, trimmed=len(kept) < len(groups), intact=intact)


def _paired(groups: list[Group]) -> list[Message]:
    """Without calls and results whose other half is gone, which providers refuse. The last calls may be running."""
    kept = [message for group in groups for message in group.messages]
    running = {id for group in groups[-1:] for message in group.messages for id in structure.calls(message)}
    while True:
        made, answered = list(map(structure.calls, kept)), list(map(structure.results, kept))
        all_made, all_answered = set().union(*made), running.union(*answered)
        whole = [
            message
            for message, calls, results in zip(kept, made, answered, strict=True)
            if calls <= all_answered and results <= all_made
        ]
        if len(whole) == len(kept):
            return kept
        kept = whole
