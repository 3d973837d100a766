"""Split what a clause says into an attribute and its value."""

import re
from itertools import pairwise

from remanent.claims import cues, grammar
from remanent.claims.anatomy import Anatomy, before_asides, first_run, is_number, is_topic, lowered, stems
from remanent.claims.attributes import ATTRIBUTES, NOUNS, STATES
from remanent.claims.claim import Claim
from remanent.claims.clauses import Word, plain

_IN_CHARGE = stems(cues.IN_CHARGE)
_FORMER = re.compile(cues.FORMER)
_LEADS = [
    (name, re.compile(rf"\b(?:{pattern})(?= )"), doubtful)
    for doubtful in (False, True)
    for name, attribute in ATTRIBUTES.items()
    if (pattern := attribute.maybe if doubtful else attribute.told)
]
_STATES = {word: name for name, words in STATES.items() for word in words.split()}
_DEFINITE = ("the", "our", "my")
_WORDS_TO_THE_VALUE = 5


def former_words(parts: Anatomy, claim: Claim) -> list[Word]:
    """Finds "from X" and "instead of X", notes X, and returns the words that a current fact must leave out."""
    words = parts.predicate
    if not claim.has("changes", "new") and " not " not in parts.phrase:
        return []
    for place in range(1, len(words)):
        if not (lead := _FORMER.search(plain(words[max(place - 3, 0) : place]))):
            continue
        end = next((at for at in range(place, len(words)) if words[at].lower in cues.AFTER_FORMER), len(words))
        former = words[place:end]
        is_value = any(word in parts.names or is_number(word) for word in former) or grammar.DETERMINERS.isdisjoint(
            lowered(former)
        )
        if (
            is_value
            and (lead[0] not in ("from", "dropped", "ditched", "left") or claim.has("changes"))
            and (named := lowered(filter(is_topic, former)) or lowered(w for w in former if w.lower in cues.TIMES))
        ):
            claim.former = [_number(word) for word in named]
            is_object = lead[0].startswith(("replac", "swap", "trad", "drop", "ditch", "left"))
            return former if is_object else words[place - lead[0].count(" ") - 1 : end]
    return []


def read_value(parts: Anatomy, claim: Claim, thing: list[Word], predicate: list[Word]) -> None:
    """`thing` is the subject without its owner."""
    claim.verb = parts.verb.lower if parts.verb and is_topic(parts.verb) else ""
    if _read_role(parts, claim) or (
        (claim.who or claim.own) and not thing and _read_attribute(parts, claim, predicate)
    ):
        return
    said = before_asides(predicate)
    value = _take_value(parts, claim, said)
    if not claim.value_type and (later := [word for word in predicate[len(said) :] if word in parts.names]):
        value = _take_value(parts, claim, predicate[predicate.index(later[0]) :])
    after = said[said.index(value[-1]) + 1 :] if value and value[-1] in said else []
    is_part = (
        bool(after)
        and is_topic(after[0])
        and after[0].lower not in cues.OWNING | cues.OF_OWNING
        and not after[0].is_past
    )
    if is_part or (
        claim.has("negative")
        and not claim.has("ends")
        and any(word.lower in cues.TIMES | cues.WHEN for word in said)
        and "after all" not in parts.phrase
    ):
        claim.marks.append("qualified")
    named = [word for word in parts.subject if word in parts.names and word not in thing]
    _take_topic(claim, [word for word in named + thing + said if word not in value and word is not parts.verb])
    if (
        thing
        and parts.is_copula
        and not claim.has("past", "negative", "vague")
        and thing[0].lower not in cues.INDEFINITE
    ):
        claim.marks.append("defines")
        noun = " ".join(lowered(filter(is_topic, thing)))
        if (attribute := NOUNS.get(noun)) and not claim.verb and (claim.who or attribute == "home"):
            takes_names = attribute not in ("occupation", "age")
            claim.attribute = attribute if takes_names == (claim.value_type == "name") else ""
            claim.doubtful = attribute == "occupation"


def _read_role(parts: Anatomy, claim: Claim) -> bool:
    """That "Kim is the treasurer" gives the value of "treasurer", as "the treasurer is Kim" does."""
    if not parts.main or not parts.subject or any(word not in parts.names for word in parts.subject):
        return False
    lead = [word.lower for word in parts.predicate[: _WORDS_TO_THE_VALUE + 1]]
    definite = next((place for place, word in enumerate(lead) if word in (*_DEFINITE, "home", "as")), None)
    in_charge = any(word.stem in _IN_CHARGE for word in parts.predicate[:definite]) and "on" not in lead[:definite]
    holds = (parts.is_copula and parts.main.lower in (*_DEFINITE, "home")) or not {
        "over",
        "replaced",
        "replaces",
    }.isdisjoint(lead[:definite])
    if definite is None or not (in_charge or holds) or claim.has("ends", "negative"):
        return False
    _take_topic(claim, before_asides(parts.predicate[definite:]))
    claim.verb, claim.value, claim.value_type = "lead" * in_charge, lowered(parts.subject), "name"
    claim.own, claim.who = not {"my", "our", "home"}.isdisjoint(lead), ""
    claim.attribute = NOUNS.get(" ".join(claim.topic), "") if claim.own and not in_charge else ""
    claim.marks += [] if in_charge or "my" in lead else ["defines"]
    return True


def _read_attribute(parts: Anatomy, claim: Claim, predicate: list[Word]) -> bool:
    if claim.has("negative", "future"):
        return False
    said = before_asides(predicate)
    if ended := next(
        (name for name, each in ATTRIBUTES.items() if each.ended and re.search(each.ended, plain(said))), None
    ):
        claim.attribute = ended
        claim.marks += ["ends"] * (not claim.has("ends"))
        return True
    first = next((word for word in said if is_topic(word)), None)
    if claim.has("ends") and not claim.has("changes") and not (first and first.lower in ("divorced", "separated")):
        return False
    if (
        first
        and first.lower in _STATES
        and "getting" not in lowered(said)
        and said[said.index(first) - 1].lower not in grammar.PREPOSITIONS
    ):
        if not any(map(is_topic, said[said.index(first) + 1 :][:1])) and not {"was", "were"} & parts.auxiliaries:
            claim.attribute, claim.value, claim.verb = _STATES[first.lower], [first.lower], ""
            claim.marks = [mark for mark in claim.marks if mark != "ends"]
            return True
    phrase = plain(said)
    for name, lead, doubtful in _LEADS:
        found = lead.search(phrase)
        if not found or phrase.count(" ", 0, found.start()) > _WORDS_TO_THE_VALUE:
            continue
        if (not parts.auxiliaries.isdisjoint(("was", "were")) and not re.search("day|promoted|hired", found[0])) or (
            parts.verb and parts.verb.lower in cues.TRAVELLING
        ):
            continue
        rest = said[phrase.count(" ", 0, found.end()) + 1 :]
        end = next(
            (place for place, word in enumerate(rest) if place and word.lower in grammar.PREPOSITIONS - {"of"}), None
        )
        value = _take_value(parts, claim, rest[:end], after_verb=True)
        is_bare = bool(value) and value[0] is rest[0]  # "i live in porto", but not "i live in a flat"
        if claim.value_type == ATTRIBUTES[name].value_type or (is_bare and not claim.value_type):
            claim.attribute, claim.doubtful = name, doubtful or (not claim.value_type and name in ("home", "employer"))
            _take_topic(claim, [word for word in said if word not in value and word is not parts.verb])
            return bool(value)
    return False


def _take_value(parts: Anatomy, claim: Claim, words: list[Word], *, after_verb: bool = False) -> list[Word]:
    """The first name or number; else a time that is all that is said; else the first ordinary words."""
    if claim.has("changes") and not after_verb:
        words = words[
            next((place + 1 for place, word in enumerate(words[:-1]) if word.lower in cues.BEFORE_NEW and place), 0) :
        ]
    times = [
        word for word in words if word.lower in cues.NAMED_TIMES and (parts.is_copula or word.lower != "yesterday")
    ]
    marked = [word for word in words if word in parts.names or (is_number(word) and not _is_date(word, words))]
    ordinary = [
        word for word in words if is_topic(word) and (after_verb or word is not parts.verb) and not is_number(word)
    ]
    if marked and (
        marked[0] in parts.names or not set(marked) & set(parts.names) or marked[0].lower not in cues.NUMBER_WORDS
    ):
        is_name = marked[0] in parts.names
        value = first_run(words, marked if is_name else list(filter(is_number, marked)))
        claim.value_type = "name" if is_name else "number"
    elif marked:
        value, claim.value_type = first_run(words, [word for word in marked if word in parts.names]), "name"
    elif times and not (ordinary and ordinary[0].start < times[0].start and not claim.has("changes")):
        value, claim.value_type = first_run(words, times + list(filter(is_number, words))), "time"
        value = [word for word in words if is_number(word) and word not in value] + value
    else:
        value, claim.value_type = first_run(words, ordinary) or [parts.verb] * bool(parts.verb), ""
    claim.value = [_number(word.lower) for word in value]
    return value


def _is_date(number: Word, words: list[Word]) -> bool:
    place = words.index(number)
    near = lowered(words[max(place - 1, 0) : place + 3])
    is_year = re.fullmatch(r"(?:19|20)\d\d", number.lower) and not {"in", "since"}.isdisjoint(near[:1])
    return bool(is_year) or "ago" in near or any(word in cues.MONTHS for word in near)


def _number(word: str) -> str:
    """Without its unit or separators, so that "8s" and "eight seconds" agree."""
    return (
        cues.NUMBER_WORDS.get(word) or re.sub(r"^[$€£]|(?<=\d)(?:,|[a-z]{1,3}$)", "", word)
        if word[0] in "$€£0123456789" or word in cues.NUMBER_WORDS
        else word
    )


def _take_topic(claim: Claim, words: list[Word]) -> None:
    nouns = list(filter(is_topic, words))
    claim.topic = lowered(nouns)
    claim.compounds = [
        f"{first.lower} {second.lower}" for first, second in pairwise(nouns) if second.start == first.end + 1
    ]
