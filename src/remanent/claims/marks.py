"""What a clause does besides stating: it may change, add, end or deny something, in the past or the future."""

from typing import NamedTuple

from remanent.claims import cues, grammar
from remanent.claims.anatomy import Anatomy
from remanent.claims.claim import Mark
from remanent.claims.words import CHANGE_STEMS, ENDING_STEMS, Word, any_in, before_asides, before_reasons, stems, topics

_TURNS = CHANGE_STEMS | ENDING_STEMS
_OF_AN_ENDING = ENDING_STEMS | stems(cues.ENDING_WORDS)


class Change(NamedTuple):
    happened: list[Word]
    """The clause's words that may be in the past tense."""
    changes: bool
    ends: bool
    is_told: bool
    """Whether it tells of any change, if only by the way."""


def change_in(parts: Anatomy) -> Change:
    negative = parts.has_auxiliary(grammar.NEGATIONS)
    core = before_reasons(parts.predicate)
    happened = [word for word in core if word.may_be_past and word not in parts.names]
    has_cue = any(word.stem in CHANGE_STEMS for word in happened) or bool(cues.CHANGE_PHRASES.search(parts.phrase))
    changes, ends = has_cue and not negative, _ends(parts.phrase, [] if negative else happened)
    is_the_reason = any(word.is_past and word.stem in _TURNS for word in parts.predicate[len(core) :])
    return Change(happened, changes, ends, changes or ends or is_the_reason or any_in(parts.words, cues.CHANGE_NOUNS))


def may_end(parts: Anatomy) -> bool:
    """A quick test, by single words."""
    return any(word.stem in ENDING_STEMS or word.lower in cues.NO_LONGER for word in parts.words)


def marks_of(parts: Anatomy, change: Change) -> list[Mark]:
    phrase = parts.phrase
    negative = parts.has_auxiliary(grammar.NEGATIONS)
    happened, changes, ends, _ = change
    begins = not negative and cues.BEGINNING.search(phrase)
    is_rule = cues.RULE.match(phrase)
    found: dict[Mark, object] = {
        "chosen": parts.is_label or any_in(parts.subject, cues.CHOSEN),
        "changes": changes,
        "new": cues.NEWNESS.search(parts.clause.sentence),
        "presently": cues.PRESENTLY.search(phrase),
        "begins": begins,
        "for_a_while": cues.VISITING.search(phrase) or (cues.JUST_NOW.search(phrase) and not (begins or changes)),
        "adds": cues.ADDITION.search(phrase),
        "ends": ends,
        "at_times": cues.AT_TIMES.search(phrase),
        "negative": negative or (parts.main and parts.main.lower == grammar.NO),
        "goes_on": negative and not ends and parts.main and parts.main.stem in ENDING_STEMS,
        "past": (parts.verb in happened and not parts.is_copula) or parts.has_auxiliary(grammar.PAST_AUXILIARIES),
        "bygone": _is_of_an_old_one(parts) or _names_a_former(parts) or cues.LONG_AGO.search(phrase),
        "ongoing": parts.verb and parts.verb.is_gerund,
        "in_a_role": begins and cues.ROLE.search(phrase),
        "together": any_in(parts.words, grammar.TOGETHER),
        "future": grammar.WILL in parts.auxiliaries or cues.FUTURE.search(phrase),
        "vague": parts.has_vague_subject,
        "refers_back": ends and _names_nothing(parts),
        "named": parts.subject_is_a_name,
        "definite": parts.subject_is_a_name and any_in(parts.predicate, grammar.DEFINITE),
        "constraint": is_rule or cues.CONSTRAINT.search(phrase),
        "rule": is_rule,
    }
    return [mark for mark, present in found.items() if present]


def _ends(phrase: str, happened: list[Word]) -> bool:
    if any(word.stem in ENDING_STEMS for word in happened) and not cues.NOT_AN_ENDING.search(phrase):
        return True
    return bool(cues.ENDING_PHRASES.search(phrase.partition(" , ")[0]))


def _is_of_an_old_one(parts: Anatomy) -> bool:
    return any_in(parts.subject[1:2], cues.BYGONE) and not parts.pronoun


def _names_a_former(parts: Anatomy) -> bool:
    """As "lunch with my old boss Sue" does."""
    words = parts.words
    return len(parts.names) == 1 and any(
        first.lower in cues.BYGONE and role.is_person and name in parts.names
        for first, role, name in zip(words, words[1:], words[2:], strict=False)
    )


def _names_nothing(parts: Anatomy) -> bool:
    return all(word.stem in _OF_AN_ENDING for word in topics(parts.subject + before_asides(parts.predicate)))
