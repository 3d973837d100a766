"""What a clause does besides stating: it may change, add, end or deny something, in the past or the future."""

import re

from remanent.claims import cues, grammar
from remanent.claims.anatomy import CHANGE, ENDING, Anatomy
from remanent.claims.claim import Mark

_CHANGE_PHRASE, _NEWNESS, _ADDITION, _ENDING_PHRASE, _FUTURE, _CONSTRAINT, _RULE = map(
    re.compile,
    (cues.CHANGE_PHRASES, cues.NEWNESS, cues.ADDITION, cues.ENDING_PHRASES, cues.FUTURE, cues.CONSTRAINT, cues.RULE),
)


def marks_of(parts: Anatomy) -> list[Mark]:
    phrase, verb = parts.phrase, parts.verb
    negative = not parts.auxiliaries.isdisjoint(grammar.NEGATIONS)
    common = [word for word in parts.predicate if word not in parts.names]
    happened = [
        word for word in common if word.is_past or word.lower in grammar.UNCHANGED_PAST or word.lower == "lapse"
    ]
    changes = any(word.stem in CHANGE for word in happened) or _CHANGE_PHRASE.search(phrase)
    ends = not negative and any(word.stem in ENDING for word in happened)
    is_rule = _RULE.match(phrase)
    found: dict[Mark, object] = {
        "chosen": parts.is_label or any(word.lower in cues.CHOSEN for word in parts.subject),
        "changes": changes and not negative,
        "new": _NEWNESS.search(parts.clause.sentence),
        "adds": _ADDITION.search(phrase),
        "ends": ends or _ENDING_PHRASE.search(phrase.partition(" , ")[0]),
        "negative": negative or (parts.main and parts.main.lower == "no"),
        "past": (verb in happened and not parts.is_copula) or not parts.auxiliaries.isdisjoint(("was", "were", "did")),
        "future": "will" in parts.auxiliaries or _FUTURE.search(phrase),
        "vague": parts.pronoun in ("it", "they")
        or (len(parts.subject) == 1 and parts.subject[0].lower in grammar.VAGUE_SUBJECTS),
        "constraint": is_rule or _CONSTRAINT.search(phrase),
        "rule": is_rule,
    }
    return [mark for mark, present in found.items() if present]


def tells_of_change(parts: Anatomy, marks: list[Mark]) -> bool:
    return "changes" in marks or "ends" in marks or any(word.lower in cues.CHANGE_NOUNS for word in parts.words)
