"""The facts that a record states, found with no language model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import islice

from remanent.claims import cues
from remanent.claims.claim import USER, Claim
from remanent.claims.importance import importance_of_fact
from remanent.claims.reading import Statement, statements
from remanent.claims.wording import worded
from remanent.index.facets import has_name
from remanent.language.dates import find_periods
from remanent.language.fence import without_fenced
from remanent.language.harness import without_harness
from remanent.records import Record

_PASTED = 2500  # a longer message is mostly someone else's text, so only what is said in the first person counts
_MAX_FACTS = 200
_NOT_PEOPLE = ("assistant", "tool", "system", "developer", "function")


@dataclass(frozen=True, slots=True)
class Finding:
    text: str
    span: tuple[int, int]
    claim: Claim


def is_source(record: Record) -> bool:
    """What a person said. A model's words and a tool's output are kept, but teach nothing."""
    is_said = record.kind == "episodic" and record.form in ("message", "note") and not record.sources
    is_a_persons = record.origin in ("user", "import") and record.speaker not in _NOT_PEOPLE
    return is_said and is_a_persons and not record.expires_at and not record.details.get("held")


def speaker_of(record: Record) -> str:
    return record.speaker if record.speaker and has_name(record) else USER


def own_words(text: str) -> str:
    """With our own context and a harness's notices blanked out, and every other character where it was."""
    kept = without_harness(without_fenced(text))
    if kept == text:
        return text
    shown, position = [], 0
    for line in filter(None, map(str.strip, kept.splitlines())):
        if (start := text.find(line, position)) >= 0:
            shown += ["\n" * (start - position), line]
            position = start + len(line)
    return "".join(shown)


def findings(record: Record) -> list[Finding]:
    text, speaker = own_words(record.text), speaker_of(record)
    found: Iterator[Statement] = statements(text, speaker)
    if len(text) > _PASTED and record.form == "message":
        found = (statement for statement in found if statement.claim.own and statement.clause.verb)
    return [
        Finding(worded(statement, text, speaker, record.at.date()), statement.span, statement.claim)
        for statement in islice(found, _MAX_FACTS)
    ]


def approval_of(source: Record) -> dict[str, bool]:
    """A fact is trusted as far as its source is."""
    return {"approved": True} if source.details.get("approved") else {}


def as_fact(id: str, finding: Finding, source: Record) -> Record:
    fact = Record(
        id=id,
        text=finding.text,
        kind="semantic",
        at=source.at,
        speaker=source.speaker,
        metadata=source.metadata,
        origin=source.origin,
        sources=(source.id,),
        valid_from=source.at,
        form="fact",
        details={"claims": [finding.claim.to_json()], "spans": {source.id: list(finding.span)}} | approval_of(source),
        importance=importance_of_fact(finding.text, finding.claim),
    )
    return dated(fact, source.text[slice(*finding.span)], finding.claim)


def dated(fact: Record, words: str, claim: Claim) -> Record:
    """With the period in which it holds, if its words give one. They count from the day on which they were said."""
    said = fact.at
    periods = find_periods(words, said.date())
    if len(periods) != 1:
        return fact
    period, lead = periods[0], words[slice(*periods[0].span)].lower()
    start, end = _midnight(period.start, said), _midnight(period.end + timedelta(1), said)
    is_until = bool(cues.UNTIL.match(lead))
    is_passing = cues.PASSING_STATE.search(words.lower()) and not cues.OPEN_ENDED.match(lead)
    if (is_until or is_passing) and _can_lapse(claim):
        return replace(fact, valid_from=min(said, end) if is_until else start, valid_until=end)
    if start < said and _dates_its_start(claim, lead):
        return replace(fact, valid_from=start, details=fact.details | {"by": min(end, said).isoformat()})
    return fact


def _can_lapse(claim: Claim) -> bool:
    """Whether it is a person's state for a time, such as being on call."""
    return bool(claim.who) and not claim.attribute and not claim.has("changes", "ends", "constraint", "defines")


def _dates_its_start(claim: Claim, lead: str) -> bool:
    """In "the launch moved to March", the date is the value, and not when the change was made."""
    is_the_value = claim.value_type == "time" and claim.has("changes")
    return not is_the_value and (claim.has("past", "changes", "ends") or bool(cues.SINCE.match(lead)))


def _midnight(day: date, like: datetime) -> datetime:
    return datetime.combine(day, time(), like.tzinfo)
