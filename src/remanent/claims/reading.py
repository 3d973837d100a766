"""From a text to the statements in it that are worth keeping, each with its claim."""

import functools
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from remanent.claims import cues, grammar, values
from remanent.claims.anatomy import Anatomy
from remanent.claims.claim import USER, Claim
from remanent.claims.clauses import Clause, assertions
from remanent.claims.lasting import is_lasting, is_plainly_talk
from remanent.claims.lexicon import UNITS
from remanent.claims.marks import Change, change_in, marks_of, may_end
from remanent.claims.owners import carries_over, owner_of, person_named
from remanent.claims.words import Word, any_in, lowered, plain, topics, word_at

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


class _Read:
    """Most clauses of running talk are never read further than their anatomy, so the rest waits until it is wanted."""

    def __init__(self, clause: Clause) -> None:
        self.parts = Anatomy(clause)
        self.start, self.end = clause.words[0].start, clause.words[-1].end

    @functools.cached_property
    def change(self) -> Change:
        return change_in(self.parts)

    @functools.cached_property
    def claim(self) -> Claim:
        return Claim(marks=marks_of(self.parts, self.change), entities=_entities(self.parts))


def statements(text: str, speaker: str = USER, *, all_of_them: bool = False) -> Iterator[Statement]:
    read = list(map(_Read, assertions(text)))
    last_with_subject: Anatomy | None = None
    person: list[Word] = []
    for number, each in enumerate(read):
        parts = each.parts
        subject = last_with_subject if last_with_subject and carries_over(last_with_subject, parts) else parts
        in_passing = len(text) - (each.end - each.start) > _MUCH_ELSE
        if all_of_them or not (in_passing and is_plainly_talk(parts) and not may_end(parts)):
            statement = _statement(each, read[number - 1] if number else None, subject, person, speaker)
            claim = statement.claim
            claim.marks += ["in_passing"] if in_passing else []
            _note_surroundings(each, _nearby(read, number))
            if all_of_them or is_lasting(parts, claim):
                yield statement
                yield from _companions(statement, speaker)
        last_with_subject = subject if subject.subject else last_with_subject
        person = person_named(parts) or person


def _statement(read: _Read, previous: _Read | None, subject: Anatomy, person: list[Word], speaker: str) -> Statement:
    """`subject` is the clause that has its subject, and `person` the last that "he" or "she" could stand for."""
    parts, claim = read.parts, read.claim
    claim.who, thing = owner_of(subject, person)
    claim.own = claim.who == USER
    left_out = values.former_words(parts, claim)
    values.read_value(parts, claim, thing, [word for word in parts.predicate if word not in left_out])
    if previous and (implied := _introduced(parts, claim, previous)):
        left_out += parts.subject
    elif parts.pronoun in grammar.OTHER_PERSON and (implied := person):
        left_out += [word for word in parts.subject if word.lower == parts.pronoun]
    else:
        implied = [] if subject is parts else subject.subject
    claim.entities += [word.text for word in topics(implied) if word.text.istitle()]
    claim.who = speaker.lower() if claim.own else claim.who
    return Statement(parts.clause, claim, left_out, implied)


def _companions(statement: Statement, speaker: str) -> Iterator[Statement]:
    """In "I live in Graz with my wife Mia", a move leaves it true that the wife is Mia."""
    clause = statement.clause
    if not (statement.claim.attribute and statement.claim.own):
        return
    words = clause.words[clause.verb or 0 :]
    for owner, role, name in zip(words, words[1:], words[2:], strict=False):
        if owner.lower in grammar.OWN and role.lower in cues.KIN and name.text.istitle() and name.is_topic:
            said = [owner, role, word_at(grammar.IS), name]
            companion = _Read(Clause(said, 2, plain(said), opens_sentence=False))
            yield _statement(companion, None, companion.parts, [], speaker)


def _nearby(read: list[_Read], number: int) -> list[_Read]:
    neighbours = read[max(number - _NEARBY_CLAUSES, 0) : number + _NEARBY_CLAUSES + 1]
    return [each for each in neighbours if abs(each.start - read[number].start) < _NEARBY_CHARACTERS]


def _note_surroundings(read: _Read, nearby: list[_Read]) -> None:
    """News is often spread over clauses: one names the topic, one tells of the change, and one gives the value."""
    claim = read.claim
    if changes := [each for each in nearby if each.change.is_told]:
        claim.marks.append("amid_change")
        matters = [[] if each is read else _matter_of(each) for each in changes]
        claim.what_changed = [word for matter in matters for word in matter][:_MAX_AROUND] if all(matters) else []
    if claim.is_news:
        lending = [each for each in nearby if each is read or not _stands_alone(each)]
        words = lowered(word for each in lending for word in each.parts.words if word.is_topic or word.lower in UNITS)
        claim.around = [word for word in words if word not in claim.value][:_MAX_AROUND]


def _stands_alone(read: _Read) -> bool:
    """As "I speak Dutch" does: it has a value of its own, so it gives no other clause a topic."""
    is_of_the_present = not (read.change.is_told or read.change.happened)
    has_a_value = bool(read.parts.names) or (read.parts.verb is not None and len(topics(read.parts.predicate)) > 1)
    return is_of_the_present and read.parts.pronoun in grammar.FIRST_PERSON and has_a_value


def _matter_of(read: _Read) -> list[str]:
    """What a change is to. "I sold it" and "there was a reorg" leave that to another clause."""
    nouns = [word for word in read.parts.words if word.is_topic and word not in read.change.happened]
    return [word for word in lowered([*nouns, *read.parts.names]) if word not in cues.CHANGE_NOUNS]


def _introduced(parts: Anatomy, claim: Claim, previous: _Read) -> list[Word]:
    """In "I got a new phone, it's a Pixel", the claim is about the phone. Returns the words for that, if so."""
    if claim.verb or claim.is_denial or not claim.value_type or not cues.INTRODUCING.match(parts.phrase):
        return []
    told, nouns = previous.claim, _thing_that_changed(previous.parts, previous.claim)
    if not nouns:
        return []
    claim.topic, claim.own, claim.attribute, claim.doubtful = lowered(nouns), told.own, "", False
    claim.marks = [mark for mark in claim.marks if mark not in ("vague", "defines")] + ["defines"]
    claim.marks += [mark for mark in told.marks if mark in ("adds", "new") and not claim.has(mark)]
    return [word_at(grammar.MY if told.own else grammar.THE), *nouns]


def _thing_that_changed(parts: Anatomy, claim: Claim) -> list[Word]:
    """The nouns of "I have a new phone", "I changed dentists" or "my dentist has changed"."""
    if (claim.who and not claim.own) or claim.value_type or not claim.has("new", "changes"):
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
