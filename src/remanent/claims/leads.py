"""Know an attribute, such as a home or an employer, by the words that lead up to its value."""

import re

from remanent.claims import attributes, cues, grammar, lexicon
from remanent.claims.anatomy import SMALL_TALK, Anatomy
from remanent.claims.attributes import ATTRIBUTES, NOUNS, STATES
from remanent.claims.claim import Claim
from remanent.claims.picking import take_topic, take_value
from remanent.claims.words import (
    Word,
    any_in,
    following,
    place_of,
    plain,
    topics,
)
from remanent.claims.world import ORIGINS

_LEADS = [
    (name, re.compile(rf"\b(?:{pattern})(?= )"), doubtful)
    for doubtful in (False, True)
    for name, attribute in ATTRIBUTES.items()
    if (pattern := attribute.maybe if doubtful else attribute.told)
]
_ENDINGS = {name: re.compile(attribute.ended) for name, attribute in ATTRIBUTES.items() if attribute.ended}
_STATES = {word: name for name, words in STATES.items() for word in words.split()}
_AFTER_A_VALUE = grammar.PREPOSITIONS - {grammar.OF}
WORDS_TO_THE_VALUE = 5


def read_attribute(parts: Anatomy, claim: Claim, said: list[Word]) -> bool:
    if claim.has("negative", "future"):
        return False
    phrase = plain(said)
    if ended := next((name for name, ending in _ENDINGS.items() if ending.search(phrase)), None):
        claim.attribute = ended
        claim.marks += [] if claim.has("ends") else ["ends"]
        return True
    only_ends = claim.has("ends") and not claim.has("changes")
    if only_ends and not any_in(topics(said)[:1], cues.PARTING_STATES):
        return False
    return _read_state(parts, claim, said) or _read_lead(parts, claim, said)


def read_noun(claim: Claim, thing: list[Word]) -> None:
    """An attribute that is called by its name: "my employer is ..."."""
    attribute = NOUNS.get(plain(topics(thing)))
    if not attribute or claim.verb or not (claim.who or attribute == attributes.HOME):
        return
    if (ATTRIBUTES[attribute].value_type == "name") == (claim.value_type == "name"):
        claim.attribute, claim.doubtful = attribute, attribute == attributes.OCCUPATION


def _read_state(parts: Anatomy, claim: Claim, said: list[Word]) -> bool:
    """As in "I'm vegan", but not "I cook for vegans" or "I bake vegan cakes"."""
    state = next(iter(topics(said)), None)
    if state is None or state.lower not in _STATES or parts.has_auxiliary(grammar.PAST_BE):
        return False
    before = said[: said.index(state)]
    if any_in(before, cues.NOT_YET) or any_in(before[-1:], grammar.PREPOSITIONS) or topics(following(said, state)[:1]):
        return False
    claim.attribute, claim.value, claim.verb = _STATES[state.lower], [state.lower], ""
    claim.marks = [mark for mark in claim.marks if mark != "ends"]
    return True


def _read_lead(parts: Anatomy, claim: Claim, said: list[Word]) -> bool:
    """An attribute that is known by the words that lead up to its value: "I live in ..."."""
    phrase = plain(said)
    if cues.DECLINING.match(phrase) or cues.NOW_AND_THEN.search(phrase):
        return False
    for name, lead, doubtful in _LEADS:
        found = lead.search(phrase)
        if not found or phrase.count(" ", 0, found.start()) > WORDS_TO_THE_VALUE or _is_bygone(parts, found[0]):
            continue
        if doubtful and name == attributes.EMPLOYER and claim.who in cues.CHILDREN:  # they start at schools too
            continue
        rest = said[phrase.count(" ", 0, found.end()) + 1 :]
        value = take_value(parts, claim, rest[: place_of(rest, _AFTER_A_VALUE, 1)])
        is_uncapitalised = not claim.value_type and value[:1] == rest[:1]  # "in porto", but not "in a flat"
        if name == attributes.NAME and not (_is_all_a_name(parts, rest) if doubtful else _may_be_a_name(parts, value)):
            continue
        if value and (claim.value_type == ATTRIBUTES[name].value_type or is_uncapitalised):
            claim.attribute = name
            claim.doubtful = doubtful or (is_uncapitalised and name in (attributes.HOME, attributes.EMPLOYER))
            take_topic(parts, claim, said, value)
            return True
    return False


def _is_all_a_name(parts: Anatomy, words: list[Word]) -> bool:
    """As in "I'm Ada", but not in "I'm Irish" or "I'm at Acme"."""
    return all(word in parts.names and word.text.istitle() and word.lower not in ORIGINS for word in words)


def _may_be_a_name(parts: Anatomy, value: list[Word]) -> bool:
    """As in "call me al", but not in "Call me paranoid" or "call me back"."""
    if all(word in parts.names for word in value):
        return True
    is_typed_without_capitals = all(word.text == word.lower for word in parts.words)
    is_talk = any(word.stem in SMALL_TALK for word in value) or cues.CONCEDING.search(parts.clause.sentence)
    return is_typed_without_capitals and not is_talk


def _is_bygone(parts: Anatomy, lead: str) -> bool:
    if (parts.verb and parts.verb.lower in lexicon.TRAVELLING) or cues.LONG_AGO.search(parts.phrase):
        return True
    return parts.has_auxiliary(grammar.PAST_BE) and not re.search(attributes.STILL_SO, lead)
