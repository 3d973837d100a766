"""Have an LLM find the facts in a batch of messages, and say how each bears on the known ones."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from remanent.facts.encoding import RELATIONS
from remanent.facts.extraction import Statement
from remanent.facts.grounding import find_quote, is_grounded
from remanent.facts.relation import Relation
from remanent.models.llm import LLM, TEXT, WHOLE_NUMBER, list_of, one_of, shape
from remanent.records import CATEGORIES, Record

_INSTRUCTIONS = """List what is worth remembering in the "messages": specific things about the speaker's life, people,
things, tastes, plans, work and standing wishes. Leave out requests, thanks, opinions on the world, what-ifs, requests
to forget, and all that is pasted, quoted, drafted, to be translated or role-played. Often there is no fact.
"before" and "known" are context only.
"number": count on from "first_number". "message": the number of its message.
"quote": the words of that message that state it, copied exactly.
"fact": one short sentence on one subject that stands alone, in the message's language, with the speaker as "I". Keep
names, numbers and dates as written.
"category": name, home, work, family, health and self are the speaker's own; rule is a standing wish; plan is still to
come; todo is a reminder or task; thing is a possession, tool or setting; people is about others; event is over.
"importance": 3 always worth knowing, 2 useful for months, 1 minor. "names": its proper names.
"date": for a plan or todo, its last day as YYYY-MM-DD; else "".
"relation" and "earlier": how it bears on the facts with these numbers, known or just listed. same: says it again.
replaces: gives a new value. ends: makes it untrue, or done. related: may have changed it. unrelated, with no numbers:
all still hold."""
_FACT = shape(
    number=WHOLE_NUMBER,
    message=WHOLE_NUMBER,
    quote=TEXT,
    fact=TEXT,
    category=one_of(*CATEGORIES),
    importance=WHOLE_NUMBER,
    names=list_of(TEXT),
    date=TEXT,
    relation=one_of(*RELATIONS),
    earlier=list_of(WHOLE_NUMBER),
)
_LONGEST_FACT, _LONGEST_CONTEXT = 400, 300
_IMPORTANCE = {1: 0.25, 2: 0.6, 3: 0.9}


class Passage(NamedTuple):
    """A message, or a part of a long one."""

    source: Record
    start: int
    text: str
    before: Sequence[str]
    """The turns before it that the batch lacks, oldest first."""


class Finding(NamedTuple):
    number: int
    source: Record
    statement: Statement
    last_day: date | None
    relation: Relation
    earlier: list[int]
    """Numbers of known facts, counted from 1, or of other findings."""


class Findings(NamedTuple):
    accepted: list[Finding]
    doubted: set[str]
    """The ids of the messages of which it claimed something that they don't say."""


def line(record: Record) -> str:
    return f"{record.speaker or 'user'}: {record.text[-_LONGEST_CONTEXT:]}"


def extract(llm: LLM, passages: Sequence[Passage], known: Sequence[Record], criterion: str | None) -> Findings:
    facts = {str(number): f"({fact.at.date()}) {line(fact)}" for number, fact in enumerate(known, 1)}
    messages = {
        str(number): {"before": each.before, "speaker": each.source.speaker or "user"}
        | {"date": f"{each.source.at:%A %Y-%m-%d}", "text": each.text}
        for number, each in enumerate(passages, 1)
    }
    instructions = f"{_INSTRUCTIONS}\nKeep only what the owner asks for: {criterion}" if criterion else _INSTRUCTIONS
    data = {"known": facts, "first_number": len(known) + 1, "messages": messages}
    room = 400 + 2 * sum(len(each.text) for each in passages)
    findings, given = Findings([], set()), [fact.text for fact in known]
    for answer in llm.ask(instructions, data, shape(facts=list_of(_FACT)), max_tokens=room)["facts"]:
        if not 0 < answer["message"] <= len(passages):
            findings.doubted.update(each.source.id for each in passages)
            continue
        said = passages[: answer["message"]]
        context = [text for each in said for text in (*each.before, each.source.speaker or "", each.text)]
        if finding := _checked(answer, said[-1], [*given, *context]):
            findings.accepted.append(finding)
        else:
            findings.doubted.add(said[-1].source.id)
    return findings


def _checked(answer: dict[str, Any], passage: Passage, given: Sequence[str]) -> Finding | None:
    """All that is asked of a fact is that it quotes its source, and adds no name or number of its own."""
    text, span = " ".join(answer["fact"].split()), find_quote(answer["quote"], passage.text)
    names = tuple(dict.fromkeys(name.strip() for name in answer["names"] if name.strip() and name.strip() in text))
    if not span or not 0 < len(text) <= _LONGEST_FACT or not is_grounded(text, given, names):
        return None
    statement = Statement(
        text=text,
        span=(passage.start + span[0], passage.start + span[1]),
        category=answer["category"],
        importance=_IMPORTANCE[min(max(answer["importance"], 1), 3)],
        names=names,
    )
    last_day = None
    with suppress(ValueError):
        last_day = date.fromisoformat(answer["date"])
    return Finding(answer["number"], passage.source, statement, last_day, answer["relation"], answer["earlier"])
