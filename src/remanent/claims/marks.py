"""What a clause does besides stating: it may change, add, end or deny something, in the past or the future."""

from remanent.claims import cues, grammar
from remanent.claims.anatomy import Anatomy
from remanent.claims.claim import Mark
from remanent.claims.words import Word, any_in, before_asides, stems, topics

_CHANGE, _ENDING = stems(cues.CHANGE), stems(cues.ENDING)
_OF_AN_ENDING = _ENDING | stems(cues.ENDING_WORDS)


def marks_of(parts: Anatomy) -> list[Mark]:
    phrase = parts.phrase
    negative = parts.has_auxiliary(grammar.NEGATIONS)
    happened = [word for word in parts.predicate if word.may_be_past and word not in parts.names]
    changes = any(word.stem in _CHANGE for word in happened) or cues.CHANGE_PHRASES.search(phrase)
    ends = _ends(phrase, [] if negative else happened)
    is_rule = cues.RULE.match(phrase)
    found: dict[Mark, object] = {
        "chosen": parts.is_label or any_in(parts.subject, cues.CHOSEN),
        "changes": changes and not negative,
        "new": cues.NEWNESS.search(parts.clause.sentence),
        "begins": not negative and cues.BEGINNING.search(phrase),
        "for_a_while": cues.VISITING.search(phrase),
        "adds": cues.ADDITION.search(phrase),
        "ends": ends,
        "negative": negative or (parts.main and parts.main.lower == grammar.NO),
        "past": (parts.verb in happened and not parts.is_copula) or parts.has_auxiliary(grammar.PAST_AUXILIARIES),
        "ongoing": parts.verb and parts.verb.is_gerund,
        "together": any_in(parts.words, grammar.TOGETHER),
        "future": grammar.WILL in parts.auxiliaries or cues.FUTURE.search(phrase),
        "vague": _has_vague_subject(parts),
        "refers_back": ends and _names_nothing(parts),
        "named": parts.subject_is_a_name,
        "definite": parts.subject_is_a_name and any_in(parts.predicate, grammar.DEFINITE),
        "constraint": is_rule or cues.CONSTRAINT.search(phrase),
        "rule": is_rule,
    }
    return [mark for mark, present in found.items() if present]


def tells_of_change(parts: Anatomy, marks: list[Mark]) -> bool:
    return "changes" in marks or "ends" in marks or any_in(parts.words, cues.CHANGE_NOUNS)


def _ends(phrase: str, happened: list[Word]) -> bool:
    if any(word.stem in _ENDING for word in happened) and not cues.NOT_AN_ENDING.search(phrase):
        return True
    return bool(cues.ENDING_PHRASES.search(phrase.partition(" , ")[0]))


def _has_vague_subject(parts: Anatomy) -> bool:
    is_one_vague_word = len(parts.subject) == 1 and parts.subject[0].lower in grammar.VAGUE_SUBJECTS
    return is_one_vague_word or parts.pronoun in grammar.THING_PRONOUNS


def _names_nothing(parts: Anatomy) -> bool:
    return all(word.stem in _OF_AN_ENDING for word in topics(parts.subject + before_asides(parts.predicate)))
