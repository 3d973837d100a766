"""Reflection with no LLM: gather what one person has said on one matter, in different messages."""

from collections.abc import Iterator, Sequence

from remanent.facts.neighbours import distance
from remanent.index.tags import has_name
from remanent.records import UPCOMING, Record

_FEWEST, _QUOTED, _AT_ONCE = 3, 5, 3
_ONE_MATTER = 72  # bits of a topic hash
_LONGEST_QUOTED = 200


def recurring(evidence: Sequence[Record]) -> Iterator[list[Record]]:
    """Groups of facts, oldest first, of which each is near every other. A group is given again once it has grown."""
    facts = [each for each in evidence if "topic" in each.details and each.details["category"] not in UPCOMING]
    groups: list[list[Record]] = []
    for fact in facts:
        if len(fact.text) <= _LONGEST_QUOTED and fact.details.get("parts") != []:
            group = next((group for group in groups if all(_is_near(fact, other) for other in group)), None)
            groups.append([fact]) if group is None else group.append(fact)
    reflected = [set(record.sources) for record in evidence if record.form == "reflection"]
    fresh = [
        group
        for group in groups
        if len({(fact.sources or (fact.id,))[0] for fact in group}) >= _FEWEST
        and not any(cited.issuperset(fact.id for fact in group) for cited in reflected)
    ]
    yield from sorted(fresh, key=lambda group: -sum(fact.importance for fact in group))[:_AT_ONCE]


def _is_near(fact: Record, other: Record) -> bool:
    is_same_person = fact.speaker == other.speaker or not (has_name(fact) or has_name(other))
    return is_same_person and distance(fact, other) <= _ONE_MATTER


def digest(facts: Sequence[Record]) -> str:
    """It claims nothing but the count: the rest is the speaker's own words, with their dates."""
    who = facts[0].speaker if has_name(facts[0]) else "The user"
    quotes = "; ".join(f'"{fact.text}" ({fact.at.date()})' for fact in facts[-_QUOTED:])
    return f"{who} has come back to one matter {len(facts)} times: {quotes}."
