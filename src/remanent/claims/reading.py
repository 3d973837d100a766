"""From a text to the statements in it that are worth keeping, each with its claim."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from remanent.claims import cues, grammar, values
from remanent.claims.anatomy import Anatomy
from remanent.claims.claim import USER, Claim
from remanent.claims.clauses import Clause, assertions
from remanent.claims.lasting import is_lasting
from remanent.claims.marks import marks_of, tells_of_change
from remanent.claims.owners import carries_over, owner_of, person_named
from remanent.claims.words import Word, any_in, lowered, topics, word_at

__all__ = ["USER", "Statement", "statements"]

_NEARBY_CLAUSES, _NEARBY_CHARACTERS, _MAX_AROUND = 4, 240, 30
_MUCH_ELSE = 64  # characters


class Statement(NamedTuple):
    clause: Clause
    claim: Claim
    left_out: list[Word]
    """The words that name a former value, or that `implied` takes the place of."""
    implied: list[Word]
    """The earlier words that its pronoun, or its missing subject, stands for."""

    @property
    def span(self) -> tuple[int, int]:
        return self.clause.words[0].start, self.clause.words[-1].end


class _Read(NamedTuple):
    parts: Anatomy
    claim: Claim
    tells_of_change: bool


def statements(text: str, speaker: str = USER, *, all_of_them: bool = False) -> Iterator[Statement]:
    read = list(map(_read, assertions(text)))
    last_with_subject: Anatomy | None = None
    person: list[Word] = []
    for number, (parts, claim, _) in enumerate(read):
        subject = last_with_subject if last_with_subject and carries_over(last_with_subject, parts) else parts
        claim.who, thing = owner_of(subject, person)
        claim.own = claim.who == USER
        left_out = values.former_words(parts, claim)
        values.read_value(parts, claim, thing, [word for word in parts.predicate if word not in left_out])
        if number and (implied := _introduced(parts, claim, read[number - 1])):
            left_out += parts.subject
        elif parts.pronoun in grammar.OTHER_PERSON and (implied := person):
            left_out += [word for word in parts.subject if word.lower == parts.pronoun]
        else:
            implied = [] if subject is parts else subject.subject
        if claim.own:
            claim.who = speaker.lower()
        _note_surroundings(claim, _nearby(read, number))
        if len(text) - (parts.words[-1].end - parts.words[0].start) > _MUCH_ELSE:
            claim.marks.append("in_passing")
        if all_of_them or is_lasting(parts, claim):
            yield Statement(parts.clause, claim, left_out, implied)
        last_with_subject = subject if subject.subject else last_with_subject
        person = person_named(parts) or person


def _read(clause: Clause) -> _Read:
    parts = Anatomy(clause)
    marks = marks_of(parts)
    return _Read(parts, Claim(marks=marks, entities=_entities(parts)), tells_of_change(parts, marks))


def _nearby(read: list[_Read], number: int) -> list[_Read]:
    start = read[number].parts.words[0].start
    neighbours = read[max(number - _NEARBY_CLAUSES, 0) : number + _NEARBY_CLAUSES + 1]
    return [each for each in neighbours if abs(each.parts.words[0].start - start) < _NEARBY_CHARACTERS]


def _note_surroundings(claim: Claim, nearby: list[_Read]) -> None:
    """News is often spread over clauses: one names the topic, one tells of the change, and one gives the value."""
    if any(each.tells_of_change for each in nearby):
        claim.marks.append("amid_change")
    if claim.is_news:
        words = lowered(word for each in nearby for word in topics(each.parts.words))
        claim.around = [word for word in words if word not in claim.value][:_MAX_AROUND]


def _introduced(parts: Anatomy, claim: Claim, previous: _Read) -> list[Word]:
    """In "I got a new phone, it's a Pixel", the claim is about the phone. Returns the words for that, if so."""
    told, nouns = previous.claim, _thing_that_changed(previous.parts, previous.claim)
    if not nouns:
        return []
    if claim.verb or claim.is_denial or not claim.value_type or not cues.INTRODUCING.match(parts.phrase):
        return []
    claim.topic, claim.own, claim.attribute, claim.doubtful = lowered(nouns), True, "", False
    claim.marks = [mark for mark in claim.marks if mark not in ("vague", "defines")] + ["defines"]
    claim.marks += [mark for mark in told.marks if mark in ("adds", "new") and not claim.has(mark)]
    return [word_at(grammar.MY), *nouns]


def _thing_that_changed(parts: Anatomy, claim: Claim) -> list[Word]:
    """The nouns of "I have a new phone", "I changed dentists" or "my dentist has changed"."""
    if not claim.own or claim.value_type or not claim.has("new", "changes"):
        return []
    if claim.has("of_a_thing"):
        return topics(parts.subject) if claim.has("changes") else []
    has_an_object = claim.has("changes") or any_in(parts.predicate, grammar.DETERMINERS)
    return [word for word in parts.predicate if word.lower in claim.value and word is not parts.verb and has_an_object]


def _entities(parts: Anatomy) -> list[str]:
    names = [word.text for word in parts.names[:1]]
    for before, word in pairwise(parts.names):
        names.append(f"{names.pop()} {word.text}" if word.start == before.end + 1 else word.text)
    relatives = [word.lower for before, word in pairwise(parts.words) if before.lower in grammar.OWN and word.is_person]
    return list(dict.fromkeys(names + relatives))
