"""Read stored messages for their statements, each with the turns before it, and make records of those."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any, NamedTuple

from remanent.core.scope import Scope
from remanent.facts.dates import dated
from remanent.facts.extraction import WORTH_KEEPING, Extracted, Message, Statement, extract, question_in
from remanent.records import Record
from remanent.search.corpus_stats import corpus_stats_of
from remanent.search.index.tags import ROLES
from remanent.store import kv, queries
from remanent.store.database import Transaction
from remanent.store.queries import Version
from remanent.text.fence import without_fenced, without_harness
from remanent.text.language import may_be_foreign

ROLE_PLAY = "role-play"
"""Starts the name of the mark on a message after which its speaker is playing a part."""
_PRECEDING = 4
_LONGEST_PAUSE = timedelta(days=2)


class Reading(NamedTuple):
    source: Version
    extracted: Extracted
    asker: Record | None
    """The turn whose question it may answer."""


def is_source(record: Record) -> bool:
    """What a person said. A model's words and a tool's output are kept, but teach nothing."""
    is_said = record.kind == "episodic" and record.form in ("message", "note") and not record.sources
    is_a_persons = record.origin in ("user", "import") and record.speaker not in ROLES - {"user"}
    return is_said and is_a_persons and not record.expires_at and not record.details.get("held")


def own_words(text: str) -> str:
    """With our own context and a harness's notices blanked out, and every other character where it was."""
    kept = without_harness(without_fenced(text))
    if kept == text.strip():
        return text
    shown, position = [], 0
    for line in filter(None, map(str.strip, kept.splitlines())):
        if (start := text.find(line, position)) >= 0:
            shown += ["\n" * (start - position), line]
            position = start + len(line)
    return "".join(shown)


def is_readable(scope: Scope, text: str) -> bool:
    """The fact model knows only English. In a space that is mostly in other languages, a doubtful text isn't."""
    if not may_be_foreign(text):
        return True
    with scope.engine.indexes.get().current(scope.space) as (index, _, _):
        return not corpus_stats_of(index).is_foreign


def preceding(transaction: Transaction, space: str, source: Version) -> list[Record]:
    """The last few turns before a message in its conversation, newest first."""
    record = source.record
    if record.form != "message":
        return []
    earlier = queries.page(
        transaction,
        space,
        form="message",
        thread=record.thread,
        after=source.position,
        limit=_PRECEDING,
        newest_first=True,
    )
    turns = (version.record for version in earlier)
    return [turn for turn in turns if turn.thread == record.thread and abs(record.at - turn.at) < _LONGEST_PAUSE]


def read(
    scope: Scope,
    sources: Sequence[Version],
    threshold: float = WORTH_KEEPING,
    between: Callable[[], None] = lambda: None,
) -> list[Reading]:
    with scope.read() as transaction:
        before = [preceding(transaction, scope.space, source) for source in sources]
        own = [
            next((turn for turn in turns if turn.speaker == source.record.speaker), None)
            for source, turns in zip(sources, before, strict=True)
        ]
        marked = kv.among(transaction, scope.space, ROLE_PLAY, [turn.id for turn in own if turn])
    askers = [
        turns[0] if turns and turns[0] is not last and turns[0].origin != "tool" else None
        for turns, last in zip(before, own, strict=True)
    ]
    messages = [
        Message(text if is_readable(scope, text) else "", question_in(asker.text) if asker else "")
        for text, asker in zip((own_words(source.record.text) for source in sources), askers, strict=True)
    ]
    # Role-play is rare, so all are read at once as if there were none, and the turns within it again.
    readings, playing = [], set(marked)
    for source, message, extracted, last, asker in zip(
        sources, messages, extract(messages, threshold, between), own, askers, strict=True
    ):
        if last and last.id in playing:
            [extracted] = extract([message._replace(played=own_words(last.text))], threshold)
        (playing.add if extracted.role_play else playing.discard)(source.record.id)
        readings.append(Reading(source, extracted, asker))
    return readings


def fact_identity(source: Record, text: str) -> str:
    return f"fact\0{source.id}\0{text}"


def approval_of(source: Record) -> dict[str, bool]:
    """A fact is trusted as far as its source is."""
    return {name: True for name in ("approved", "third_party") if source.details.get(name)}


def description(statement: Statement, topic: str) -> dict[str, Any]:
    """What a model made of a fact, for its details."""
    return {"category": statement.category, "names": list(statement.names), "topic": topic}


def as_fact(id: str, statement: Statement, topic: str, source: Record, details: Mapping[str, Any] = {}) -> Record:
    spans = {source.id: list(statement.span)}
    fact = Record(
        id=id,
        text=statement.text,
        kind="semantic",
        at=source.at,
        speaker=source.speaker,
        metadata=source.metadata,
        origin=source.origin,
        sources=(source.id,),
        valid_from=source.at,
        form="fact",
        details={**description(statement, topic), "spans": spans, **approval_of(source), **details},
        importance=statement.importance,
    )
    return dated(replace(fact, speaker=statement.speaker) if statement.speaker else fact, statement.text)
