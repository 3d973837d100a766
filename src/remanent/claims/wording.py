"""Word a statement so that it stands by itself: in the third person, and with its dates spelled out."""

import re
from datetime import date

from remanent.claims import cues, grammar
from remanent.claims.clauses import Word
from remanent.claims.reading import USER, Statement
from remanent.language.dates import Period, find_periods


def worded(statement: Statement, source: str, speaker: str, said: date) -> str:
    name = "the user" if speaker == USER else speaker
    words = [word for word in statement.clause.words if word not in statement.left_out]
    if statement.claim.attribute == "name" and statement.claim.own and statement.clause.verb == 0:
        return f"{name[0].upper()}{name[1:]} wants to be called {' '.join(word.text for word in words if word.lower in statement.claim.value)}."
    if statement.implied:
        words = statement.implied + [
            word for word in words if word.lower not in grammar.OTHER_PERSON | {"it"} or word is not words[0]
        ]
    pieces = [] if statement.implied else _subject_for(statement, name)
    agrees, named = bool(pieces) and pieces[0] == f"{name} ", bool(pieces)
    for before, word in zip([None, *words], words, strict=False):
        shown = word.text
        if word.lower == "i":
            shown, agrees, named = name, True, True
        elif word.lower in ("my", "me", "myself", "mine"):
            shown = {"my": "their" if named else f"{name}'s", "mine": f"{name}'s"}.get(word.lower, name)
            named = True
        elif agrees and word.lower not in grammar.ADVERBS:
            shown, agrees = _third_person(word), False
        elif before is None and pieces:
            shown = word.lower
        pieces += [_gap(source, before, word), shown] if before else [shown]
    text = "".join(pieces).strip(" ,;:(")
    text += ")" * (text.count("(") - text.count(")"))
    first = text.partition(" ")[0]
    return with_dates(f"{text[0].upper() if first.isalpha() and first.islower() else text[0]}{text[1:]}.", said)


def _subject_for(statement: Statement, name: str) -> list[str]:
    """For a clause that leaves its subject out."""
    clause = statement.clause
    if clause.verb != 0 or statement.claim.has("rule") or not statement.claim.own:
        return []
    first = next(word for word in clause.words if word.lower not in grammar.ADVERBS)
    return [f"{name} {'is ' if first.lower.endswith('ing') else 'has ' if first.lower == 'been' else ''}"]


def _third_person(verb: Word) -> str:
    word = verb.lower
    if word in grammar.THIRD_PERSON:
        return grammar.THIRD_PERSON[word]
    if (
        verb.is_past
        or word in grammar.MODALS | grammar.UNCHANGED_PAST - {"read"}
        or (word.endswith(("ing", "ly", "been")) and word not in grammar.VERBS)
    ):
        return word
    return re.sub(r"(?<=[^aeiou])y$", "ie", word) + ("es" if word.endswith(("s", "sh", "ch", "x", "z")) else "s")


def _gap(source: str, before: Word, word: Word) -> str:
    if word.start == before.start:  # two halves of a contraction
        return "" if word.lower == "'s" else " "
    between = source[before.end : word.start]
    return (
        re.sub(r"\s+", " ", between)
        if len(between) < 5 and not any(map(str.isalnum, between)) and (between or word.text[0] not in "-–—")
        else " "
    )


def with_dates(text: str, said: date) -> str:
    """ "Yesterday" means nothing later on, so the date follows it."""
    relative = {
        period.span[1]: period
        for period in find_periods(text, said)
        if period.relative and re.search(cues.COUNTED_FROM_TODAY, text[slice(*period.span)].lower())
    }
    for end, period in sorted(relative.items(), reverse=True):
        text = f"{text[:end]} ({_shown(period)}){text[end:]}"
    return text


def _shown(period: Period) -> str:
    return str(period.start) if period.start == period.end else f"{period.start} to {period.end}"
