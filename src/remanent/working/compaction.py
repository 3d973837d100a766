"""Fold the messages that leave a window into the thread's rolling summary."""

import math
import re
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from itertools import takewhile

from remanent.core.scope import Scope
from remanent.errors import ModelError
from remanent.models.llm import TEXT, shape
from remanent.store import queries
from remanent.store.ledger import Ledger, new_id
from remanent.text.fence import one_line
from remanent.text.tokens import clip, count_tokens
from remanent.working import conversation, structure, window
from remanent.working.conversation import SUMMARY
from remanent.working.entry_changes import DELETE

_MOST_SOURCES = 256
"""Past this, a summary cites records of its own form that cite the messages, so that it stays quick to read."""
_MOST_READ = 1000
_SMALLEST_SUMMARY = 10
_SMALLEST_PROMPT = 1500
_LONGEST_SENTENCE = 60
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_WORD = re.compile(r"[\u3040-\u9fff]|\w{3,}|\d+")
_INSTRUCTIONS = (
    "Update the summary of a conversation with its newer messages. Keep names, numbers, decisions, open tasks and "
    "what the user said of themselves. Add nothing. Use at most {words} words."
)


def compact(scope: Scope, thread: str, budget: int) -> bool:
    """Leave a third of the window free, so that the next turns need no new summary. Returns whether it did."""
    with scope.read() as transaction:
        _, room, groups = window.survey(transaction, scope.space, thread, budget)
        old = window.stored_summary(transaction, scope.space, thread)
        if not groups or (size := window.summary_room(room)) < _SMALLEST_SUMMARY:
            return False
        before = window.fitting(groups, room // 3)[-1].position
        after = old.record.details["before"] - 1 if old else None
        covered: dict[int, str] = {}
        lines: deque[str] = deque(maxlen=_MOST_READ)
        everything = conversation.in_order(transaction, scope.space, thread, after)
        for seq, _, record, _ in takewhile(lambda version: version.position < before, everything):
            if record.speaker not in structure.SYSTEM_ROLES:
                covered[seq] = record.id
                lines.append(f"{record.speaker or record.origin}: {record.text}")
    if not covered:
        return False
    text = _summarise(scope, old.record.details["summary"] if old else "", lines, size, budget)
    with scope.change() as ledger:
        # A model is slow. Meanwhile a message may have been forgotten, or another process may have done this.
        current = window.stored_summary(ledger.transaction, ledger.space, thread)
        if current != old or len(queries.still_latest(ledger.transaction, ledger.space, list(covered))) < len(covered):
            return False
        stale = [old] if old else list(conversation.side_records(ledger.transaction, ledger.space, SUMMARY, thread))
        ledger.erase([version.record.id for version in stale], operation=DELETE)
        sources = _within_reach(scope, ledger, thread, [*(old.record.sources if old else ()), *covered.values()])
        now = scope.intake.time(None)
        ledger.add([conversation.side_record(SUMMARY, thread, now, new_id(), sources, summary=text, before=before)])
    return True


def _within_reach(scope: Scope, ledger: Ledger, thread: str, sources: list[str]) -> list[str]:
    while len(sources) > _MOST_SOURCES:
        now = scope.intake.time(None)
        bundles = [
            conversation.side_record(SUMMARY, thread, now, new_id(), sources[start : start + _MOST_SOURCES])
            for start in range(0, len(sources), _MOST_SOURCES)
        ]
        ledger.add(bundles)
        sources = [bundle.id for bundle in bundles]
    return sources


def _summarise(scope: Scope, earlier: str, lines: Sequence[str], size: int, budget: int) -> str:
    if (llm := scope.llm) is None:
        return "\n".join(extract([*earlier.splitlines(), *_sentences(lines)], size))
    size = min(size, llm.room(4 * size) // 4)
    earlier = clip(earlier, size)
    readable = llm.room(max(budget, _SMALLEST_PROMPT))
    newer = list(lines) if count_tokens("\n".join(lines)) <= readable else extract(_sentences(lines), readable)
    reply = llm.ask(
        _INSTRUCTIONS.format(words=size // 3),
        {"summary": earlier, "newer_messages": newer},
        shape(summary=TEXT),
        max_tokens=size + 50,
    )
    if not _WORD.search(reply["summary"]):
        error = ModelError(f"The language model {llm.name!r} gave an empty summary. Try a stronger model.")
        scope.note_llm(error)
        raise error
    return clip(scope.intake.masked(reply["summary"].strip()), size)


def _sentences(lines: Iterable[str]) -> list[str]:
    return [
        f"{speaker}: {clip(one_line(sentence), _LONGEST_SENTENCE)}"
        for speaker, _, text in (line.partition(": ") for line in lines)
        for sentence in _SENTENCE_END.split(text)
        if sentence.strip()
    ]


def extract(sentences: Sequence[str], budget: int) -> list[str]:
    """The sentences that say the most that no other says, in their order. The user's count double."""
    words = [set(_WORD.findall(sentence.partition(": ")[2].casefold())) for sentence in sentences]
    spread = Counter(word for each in words for word in each)
    costs = [count_tokens(sentence) + 1 for sentence in sentences]

    def worth(number: int) -> tuple[float, int]:
        rarity = sum(math.log(1 + len(sentences) / spread[word]) for word in words[number])
        weight = 1 if sentences[number].startswith(("assistant:", "tool:")) else 2
        return weight * rarity / (costs[number] + 10), number

    chosen: list[int] = []
    said: set[str] = set()
    for number in sorted(range(len(sentences)), key=worth, reverse=True):
        if costs[number] <= budget and len(words[number] - said) * 3 > len(words[number]):
            chosen.append(number)
            said |= words[number]
            budget -= costs[number]
    return [sentences[number] for number in sorted(chosen)]
