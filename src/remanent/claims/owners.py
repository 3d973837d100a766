"""Whom a clause is about."""

from itertools import pairwise, takewhile
from typing import NamedTuple

from remanent.claims import cues, grammar
from remanent.claims.anatomy import Anatomy
from remanent.claims.claim import USER
from remanent.claims.words import CHANGE_STEMS, Word, any_in, following, place_of, stems
from remanent.claims.world import ORIGINS

_NAMING = stems(cues.NAMING)
_MAX_PERSON_PHRASE = 3  # words: "the new intern" is a person, but "the limit for each customer" is not


class Owner(NamedTuple):
    who: str
    thing: list[Word]
    """What is left of the subject: the thing of theirs that the clause is about."""


def owner_of(parts: Anatomy, last_named: list[Word]) -> Owner:
    subject = parts.subject
    words = [word.lower for word in subject]
    if parts.is_about_an_acquaintance:
        return Owner(cues.SOMEONE, [])
    if _is_the_speaker(parts):
        return Owner(USER, [])
    if grammar.POSSESSIVE in words[1:]:
        place = words.index(grammar.POSSESSIVE, 1)
        return Owner(words[place - 1], subject[place + 1 :])
    if _befalls_the_speaker(parts):
        return Owner(USER, [])
    if _changes_a_setting(parts):
        return Owner("", [])
    if any_in(subject[:2], cues.OTHERS):
        return Owner(cues.SOMEONE, subject)
    if person := _person(parts):
        return person
    if any_in(subject, cues.OTHERS):
        return Owner(cues.SOMEONE, subject)
    if parts.subject_is_a_name:
        return Owner(next(word.lower for word in subject if word in parts.names), [])
    if parts.pronoun in grammar.OTHER_PERSON or any_in(subject[:1], grammar.OTHERS_OWN):
        return Owner(last_named[-1].lower if last_named else cues.SOMEONE, [] if parts.pronoun else subject[1:])
    is_own = any_in(subject, grammar.OWN) or any_in(parts.words, grammar.SELF_AS_OBJECT) or _is_own_unsaid(subject)
    return Owner(USER if is_own else "", subject)


def carries_over(last: Anatomy, parts: Anatomy) -> bool:
    """In "my brother moved, now lives in Houston", it is he who lives there."""
    if parts.clause.verb != 0 or last.clause.sentence is not parts.clause.sentence or last.pronoun in grammar.SELF:
        return False
    is_someone = any(word.is_person or word in last.names for word in last.subject)
    agrees = parts.main is not None and parts.main.ends_in_s
    return is_someone or last.pronoun in grammar.OTHER_PERSON or agrees


def person_named(parts: Anatomy) -> list[Word]:
    """The first that a later "he" or "she" could stand for, with its determiner."""
    for place, word in enumerate(parts.words):
        if word.is_person or word in parts.names:
            has_determiner = place and parts.words[place - 1].lower in grammar.DETERMINERS
            return parts.words[place - 1 : place + 1] if has_determiner else [word]
    return []


def _is_the_speaker(parts: Anatomy) -> bool:
    if parts.clause.verb is None:
        first = parts.words[0]
        return not (first in parts.names or first.lower in grammar.DETERMINERS or first.is_person)
    return parts.pronoun in grammar.SELF or not parts.subject


def _befalls_the_speaker(parts: Anatomy) -> bool:
    """That "my doctor put me on statins" is about me."""
    after = following(parts.predicate, parts.verb)[:2]
    is_what_i_am_on = any_in(parts.subject[-1:], cues.AUTHORITIES) and any_in(after[:1], grammar.THING_PRONOUNS)
    return (is_what_i_am_on or any_in(after[:1], grammar.SELF_AS_OBJECT)) and any_in(after[1:], cues.PUTTING_ON)


def _changes_a_setting(parts: Anatomy) -> bool:
    """That "the landlord put the rent up" or "Ada moved the review to Friday" says nothing of them."""
    verb = parts.verb
    if verb is None or not verb.may_be_past or not (verb.stem in CHANGE_STEMS or verb.lower in cues.SETTING):
        return False
    after = following(parts.predicate, verb)
    if not any_in(after[:1], grammar.DEFINITE):
        return False
    gives_a_measure = any(
        before.lower == grammar.TO and (word.is_number or word.names_a_time) for before, word in pairwise(after)
    )
    return gives_a_measure or any_in(parts.subject[-1:], cues.AUTHORITIES)


def _is_own_unsaid(subject: list[Word]) -> bool:
    return len(subject) == 1 and subject[0].lower in cues.OWN_UNSAID


def _person(parts: Anatomy) -> Owner | None:
    """A subject such as "my sister" or "my sister Ada"."""
    subject = list(takewhile(lambda word: not word.is_pause, parts.subject))
    if any_in(subject[1:], grammar.OTHERS_OWN):  # "my brother and his wife"
        subject = subject[: place_of(subject, frozenset({grammar.AND}))]
    people = [] if any_in(subject, cues.TOOLS_MANAGED) else [word for word in subject if word.is_person]
    names = [word for word in subject if word in parts.names]
    if not people or parts.is_label or (_gives_a_name(parts) and not names):
        return None
    rest = following(subject, people[-1])[len(names) :]
    if len(rest) > 1 or (subject[0].lower == grammar.THE and len(subject) > _MAX_PERSON_PHRASE):
        return None
    return Owner((names or people)[-1].lower, [] if parts.pronoun else rest)


def _gives_a_name(parts: Anatomy) -> bool:
    """That "my manager is Ada" is about me, and "my manager is ill" about her."""
    main = parts.main
    if main is None or not parts.is_copula or main.lower in ORIGINS:
        return False
    return main in parts.names or main.lower in grammar.TITLES or main.stem in _NAMING
