"""Reflection with no language model: what several facts about a person have in common, and that person's themes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from remanent.claims import tags
from remanent.claims.anatomy import SMALL_TALK
from remanent.claims.claim import USER
from remanent.claims.words import sense
from remanent.language.words import stem
from remanent.records import Record

_MIN_EVIDENCE, _MIN_GROWTH, _QUOTED, _AT_ONCE, _MAX_LISTED = 3, 2, 4, 3, 8
_LONGEST_QUOTED = 200

_Topic = tuple[str, str]
"""A person, and the sense of a word."""


class Theme(NamedTuple):
    key: str
    """The same when it comes up again with more evidence."""
    text: str
    evidence: list[Record]
    details: dict[str, Any]


def recurring(evidence: Sequence[Record]) -> Iterator[Theme]:
    known = {tuple(record.details["theme"]): record for record in evidence if "theme" in record.details}
    facts, spelled = _by_topic(evidence)
    fresh = [
        topic
        for topic in facts
        if len(facts[topic]) >= (len(known[topic].sources) + _MIN_GROWTH if topic in known else _MIN_EVIDENCE)
    ]
    used: set[str] = set()
    for who, word in sorted(fresh, key=lambda topic: -sum(fact.importance for fact in facts[topic]))[:_AT_ONCE]:
        ids = {fact.id for fact in facts[who, word]}
        if len(ids - used) >= _MIN_EVIDENCE:
            used |= ids
            yield _theme(who, word, spelled[word], facts[who, word])
    for who in sorted({who for who, _ in known}):
        theirs = [record for (whose, _), record in known.items() if whose == who][-_MAX_LISTED:]
        if len(theirs) > 1:
            listed = ", ".join(record.details["word"] for record in theirs)
            yield Theme(who, f"What keeps coming up{_for(who)}: {listed}.", theirs, {})


def _by_topic(evidence: Sequence[Record]) -> tuple[dict[_Topic, list[Record]], dict[str, str]]:
    """One fact of each source for each topic; and how each sense was first spelled."""
    by_source: dict[_Topic, dict[str, Record]] = defaultdict(dict)
    spelled: dict[str, str] = {}
    for record in evidence:
        source = record.sources[0] if record.sources else record.id
        for claim in tags.claims_of(record):
            for word in (*claim.topic, *claim.value):
                if word.isalpha() and word != claim.who and stem(word) not in SMALL_TALK:
                    by_source[claim.who, sense(word)][source] = record
                    spelled.setdefault(sense(word), word)
    return {topic: list(facts.values()) for topic, facts in by_source.items()}, spelled


def _theme(who: str, word: str, spelled: str, facts: list[Record]) -> Theme:
    weightiest = sorted(facts, key=lambda fact: -fact.importance)[:_QUOTED]
    quoted = " ".join(fact.text[:_LONGEST_QUOTED] for fact in weightiest)
    text = f"A recurring theme{_for(who)}: {spelled}. {quoted}"
    return Theme(f"{who} {word}", text, facts, {"theme": [who, word], "word": spelled})


def _for(who: str) -> str:
    return " for the user" if who == USER else f" for {who.title()}" if who else ""
