"""Describe what is a fact as it stands: a note, a correction, or a fact kept from an earlier release."""

from dataclasses import replace
from typing import Any

from remanent.core.intake import UNRATED
from remanent.core.scope import Scope
from remanent.facts.dates import dated
from remanent.facts.extraction import Message, describe, extract
from remanent.facts.model import fact_model, verbatim_topic
from remanent.facts.sources import description, is_readable, own_words
from remanent.records import Record
from remanent.search.index import tags

LONGEST = 1000
"""A longer note is a document: it is searched, but not compared with facts."""
_LIKELY = 0.05  # its writer has said that it is worth keeping, so this only rules out what the model can't read
_MAX_PARTS = 8


def is_placed(record: Record) -> bool:
    """Whether it takes a place on the timeline."""
    return tags.is_fact(record) and len(record.text) <= LONGEST and not record.details.get("held")


def described(scope: Scope, fact: Record) -> Record:
    """With its category, names, topic hash, dates and, unless its writer gave one, importance."""
    text = fact.text if is_readable(scope, fact.text) else ""
    [(statements, _)] = extract([Message(own_words(text))], _LIKELY)
    whole = describe(text)
    main = max(
        statements,
        key=lambda each: (tags.is_constraint(each.category, each.importance), each.importance),
        default=whole,
    )
    names = tuple(dict.fromkeys(name for each in statements for name in each.names))
    details: dict[str, Any] = {name: value for name, value in fact.details.items() if name not in (UNRATED, "claims")}
    category = main.category if statements else details.get("category", "thing")
    topic = fact_model().topics([text])[0] if text else verbatim_topic(fact.text)
    details |= description(replace(main, names=names, category=category), topic)
    if len(statements) != 1 and fact.form == "note":
        details["parts"] = [list(each.span) for each in statements[:_MAX_PARTS]]
    is_rated = (fact.form == "note" and UNRATED not in fact.details) or not statements
    fact = replace(
        fact,
        details=details,
        importance=fact.importance if is_rated else main.importance,
        valid_until=fact.valid_until if "closed_by" in details else None,
    )
    return dated(fact, fact.text) if len(statements) == 1 else fact
