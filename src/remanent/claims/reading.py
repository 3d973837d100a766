"""From a text to the statements in it that are worth keeping, each with its claim."""

from collections.abc import Iterator
from typing import NamedTuple

from remanent.claims import cues, grammar, values
from remanent.claims.anatomy import PEOPLE, SMALL_TALK, Anatomy, is_number, is_topic, lowered, stems
from remanent.claims.claim import Claim
from remanent.claims.clauses import Clause, Word, assertions
from remanent.claims.marks import marks_of, tells_of_change
from remanent.language.english import SECOND_PERSON

USER = "user"
_PASSING, _NAMING = stems(cues.PASSING), stems(cues.NAMING)
_SHORT = 12  # words
_NEARBY = 240  # characters


class Statement(NamedTuple):
    clause: Clause
    claim: Claim
    left_out: list[Word]
    """The words that name a former value."""
    implied: list[Word]
    """The earlier words that its "he" or "she", or its missing subject, stands for."""

    @property
    def span(self) -> tuple[int, int]:
        return self.clause.words[0].start, self.clause.words[-1].end


def statements(text: str, speaker: str = USER, *, all_of_them: bool = False) -> Iterator[Statement]:
    read = [(parts, marks_of(parts)) for parts in map(Anatomy, assertions(text))]
    changing = [tells_of_change(parts, marks) for parts, marks in read]
    last: Anatomy | None = None
    person: list[Word] = []
    previous: tuple[Anatomy, Claim] | None = None
    for number, (parts, marks) in enumerate(read):
        claim = Claim(marks=marks, entities=_entities(parts))
        continues = last is not None and not parts.subject and last.clause.sentence is parts.clause.sentence
        subject = last if last and continues and _may_carry_over(last, parts) else parts
        thing = _find_owner(subject, claim, person)
        left_out = values.former_words(parts, claim)
        values.read_value(parts, claim, thing, [word for word in parts.predicate if word not in left_out])
        referent = _referent(parts, claim, previous)
        if claim.own:
            claim.who = speaker.lower()
        near = [
            at
            for at in range(max(number - 4, 0), min(number + 5, len(read)))
            if abs(read[at][0].words[0].start - parts.words[0].start) < _NEARBY
        ]
        if (is_amid_change := any(changing[at] for at in near)) or claim.has("new"):
            claim.around = lowered(
                word for at in near for word in read[at][0].words if is_topic(word) and word.lower not in claim.value
            )
            claim.marks += ["amid_change"] * is_amid_change
        if all_of_them or _is_lasting(parts, claim):
            implied = (
                subject.subject
                if subject is not parts
                else person
                if parts.pronoun in grammar.OTHER_PERSON
                else referent
            )
            yield Statement(parts.clause, claim, left_out, implied)
        previous = parts, claim
        last, person = subject if subject.subject else last, _person_named(parts) or person


def _referent(parts: Anatomy, claim: Claim, previous: tuple[Anatomy, Claim] | None) -> list[Word]:
    """In "I got a new phone, it's a Pixel", the claim is about the phone."""
    if previous is None or parts.pronoun != "it" or not parts.is_copula or claim.verb or claim.has("ends", "negative"):
        return []
    before, told = previous
    if not told.own or told.value_type or not told.value or not told.has("new", "changes"):
        return []
    claim.topic, claim.own, claim.who = told.value, True, USER
    claim.marks = [mark for mark in claim.marks if mark != "vague"] + ["defines"] + ["adds"] * told.has("adds")
    nouns = [word for word in before.words if word.lower in told.value]
    return [Word("my", "my", "my", nouns[0].start - 1, nouns[0].start - 1), *nouns]


def _may_carry_over(last: Anatomy, parts: Anatomy) -> bool:
    """In "my brother moved, now lives in Houston", it is he who lives there."""
    is_someone = (
        any(word.stem in PEOPLE or word in last.names for word in last.subject) or last.pronoun in grammar.OTHER_PERSON
    )
    agrees = parts.main is not None and parts.main.lower.endswith("s")
    return parts.clause.verb == 0 and last.pronoun not in grammar.SELF and (is_someone or agrees)


def _find_owner(parts: Anatomy, claim: Claim, person: list[Word]) -> list[Word]:
    """Settle whom the claim is about, and return what is left of the subject: the thing of theirs that it is about."""
    subject = parts.subject
    words = [word.lower for word in subject]
    people = [word for word in subject if word.stem in PEOPLE]
    names = [word for word in subject if word in parts.names]
    is_fragment = (
        parts.clause.verb is None
        and parts.words[0] not in parts.names
        and parts.words[0].lower not in grammar.DETERMINERS
    )
    if parts.pronoun in grammar.SELF or (not subject and parts.clause.verb == 0) or is_fragment or words == ["today"]:
        claim.who, claim.own = USER, True
        return []
    if "'s" in words[1:]:
        owner = words[words.index("'s", 1) - 1]
        claim.own, claim.who = owner == USER, owner
        return subject[words.index("'s", 1) + 1 :]
    if (
        people
        and not parts.is_label
        and (names or not _gives_a_name(parts))
        and people[-1] in subject[-2 - len(names) :]
        and (words[0] != "the" or len(subject) < 4)
    ):
        claim.who = (names or people)[-1].lower
        return subject[subject.index(people[-1]) + 1 + len(names) :] if not parts.pronoun else []
    if not cues.OTHERS.isdisjoint(words) and not claim.has("vague"):
        claim.who = "someone"
        return subject
    if names and names == subject:
        claim.who = names[0].lower
        return []
    if parts.pronoun in grammar.OTHER_PERSON or words[:1] in (["his"], ["her"], ["their"]):
        claim.who = person[-1].lower if person else "someone"
        return [] if parts.pronoun else subject[1:]
    claim.own = not grammar.OWN.isdisjoint(words) or words == ["home"] or " me " in f"{parts.phrase} "
    claim.who = USER * claim.own
    return subject


def _gives_a_name(parts: Anatomy) -> bool:
    """That "my manager is Ada" is about me, and "my manager is ill" about her."""
    main = parts.main
    return (
        parts.is_copula
        and main is not None
        and (main in parts.names or main.lower in grammar.TITLES or main.stem in _NAMING)
    )


def _person_named(parts: Anatomy) -> list[Word]:
    for place, word in enumerate(parts.words):
        if word.stem in PEOPLE or word in parts.names:
            return [each for each in parts.words[max(place - 1, 0) : place] if each.lower in grammar.DETERMINERS] + [
                word
            ]
    return []


def _entities(parts: Anatomy) -> list[str]:
    joined: list[str] = []
    for before, word in zip([None, *parts.names], parts.names, strict=False):
        joined.append(f"{joined.pop()} {word.text}" if before and word.start == before.end + 1 else word.text)
    relatives = [
        word.lower
        for before, word in zip(parts.words, parts.words[1:], strict=False)
        if before.lower in grammar.OWN and word.stem in PEOPLE
    ]
    return list(dict.fromkeys(joined + relatives))


def _is_lasting(parts: Anatomy, claim: Claim) -> bool:
    """Not small talk, a request, or a thought of the moment."""
    words, main = parts.words, parts.main
    is_passing = main and main.stem in _PASSING and main not in parts.names and (claim.own or not claim.who)
    if parts.is_embedded or (is_passing and not claim.has("ends", "constraint")):
        return False
    if claim.has("rule") or claim.attribute == "name" or (claim.attribute and not claim.doubtful and parts.subject):
        return True
    if _is_addressed(parts, claim):
        return False
    called = [
        word
        for word in words[-1:]
        if word in parts.names
        and (words[-2:][0].lower == "," or (claim.has("vague") and words[-2:][0].stem in SMALL_TALK))
    ]
    substance = [
        word
        for word in words
        if word.is_content and word.stem not in SMALL_TALK and word.lower not in grammar.ADVERBS and word not in called
    ]
    if not substance:
        return claim.has("ends") and claim.has("vague") and bool(claim.around)
    if parts.clause.verb is None:
        is_news = claim.value_type == "name" and (claim.has("new", "amid_change", "adds") or bool(claim.attribute))
        return (
            claim.has("constraint")
            or (len(substance) > 1 and is_news)
            or not cues.PERSONAL.isdisjoint(lowered(words[:3]))
        )
    told = [word for word in substance if word in parts.predicate]
    is_specific = bool(claim.value_type) and any(
        word in parts.names or is_number(word) or word.lower in cues.NAMED_TIMES for word in substance
    )
    if is_specific or (claim.attribute and not claim.doubtful) or claim.has("changes", "ends", "constraint"):
        return True
    if claim.has("vague"):
        return claim.own and claim.has("new", "amid_change", "past") and bool(told)
    if (
        not told
        or (claim.own and claim.has("future"))
        or (claim.who and "to" in lowered(parts.predicate[:4]) and not claim.verb and not claim.has("past"))
    ):
        return False
    return (
        bool(claim.who)
        or parts.is_label
        or (
            len(words) < _SHORT
            and (words[0].lower == "the" or claim.has("new") or (parts.is_copula and bool(claim.verb)))
        )
    )


def _is_addressed(parts: Anatomy, claim: Claim) -> bool:
    """An order, a remark about the listener, or a guess."""
    said = set(lowered(parts.words))
    modals = parts.auxiliaries & grammar.MODALS - {"will"}
    if claim.has("constraint") and "you" not in lowered(parts.subject):
        return False
    if not said.isdisjoint(SECOND_PERSON) and not (claim.value_type and claim.own and parts.subject):
        return True
    if (
        modals
        and not (modals == {"can"} and claim.has("negative"))
        and not (modals <= {"can", "must"} and claim.value_type)
    ):
        return True
    first = next((word for word in parts.words if word.lower not in grammar.ADVERBS), parts.words[0]).lower
    if parts.subject:
        return first in cues.URGING
    return first in cues.URGING or (
        first in grammar.VERBS - grammar.UNCHANGED_PAST - cues.TERSE and not claim.has("past", "ends")
    )
