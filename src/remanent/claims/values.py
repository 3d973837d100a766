"""Split what a clause says into an attribute and its value."""

import re
from itertools import pairwise

from remanent.claims import attributes, cues, grammar, lexicon
from remanent.claims.anatomy import Anatomy
from remanent.claims.attributes import ATTRIBUTES, NOUNS, STATES
from remanent.claims.claim import Claim, ValueType
from remanent.claims.words import (
    CHANGE_STEMS,
    Word,
    any_in,
    before_asides,
    before_reasons,
    first_run,
    following,
    lowered,
    place_of,
    plain,
    stems,
    topics,
)

_IN_CHARGE = stems(cues.IN_CHARGE)
_MANY = stems(lexicon.MANY_NOUNS)
_LEADS = [
    (name, re.compile(rf"\b(?:{pattern})(?= )"), doubtful)
    for doubtful in (False, True)
    for name, attribute in ATTRIBUTES.items()
    if (pattern := attribute.maybe if doubtful else attribute.told)
]
_ENDINGS = {name: re.compile(attribute.ended) for name, attribute in ATTRIBUTES.items() if attribute.ended}
_STATES = {word: name for name, words in STATES.items() for word in words.split()}
_AFTER_A_VALUE = grammar.PREPOSITIONS - {grammar.OF}
_OF_THE_WHOLE = lexicon.OWNING | lexicon.OF_OWNING
_AT_TIMES = lexicon.TIMES | cues.WHEN
_IN_A_DATE = lexicon.MONTHS | {lexicon.AGO}
_YEAR = re.compile(r"(?:19|20)\d\d")
_UNIT_OR_SEPARATOR = re.compile(r"^[$€£]|(?<=\d)(?:,|[a-z]{1,3}$)")
_WORDS_TO_THE_VALUE = 5


def former_words(parts: Anatomy, claim: Claim) -> list[Word]:
    """Finds "from X" and "instead of X", notes X, and returns the words that a current fact must leave out."""
    words = parts.predicate
    if not claim.has("changes", "new") and not any_in(words, grammar.NEGATIONS):
        return []
    for place in range(1, len(words)):
        lead = cues.BEFORE_FORMER.search(plain(words[max(place - 3, 0) : place]))
        if not lead or (lead["loose"] and not claim.has("changes")):
            continue
        if lead["loose"] and not lead["loose_verb"] and not _leads_somewhere(parts, words[place:]):
            continue
        former = words[place : place_of(words, cues.AFTER_FORMER, place)]
        if named := _named_as_former(parts, former):
            claim.former = _spelled(named)
            keeps_lead = lead["verb"] or lead["loose_verb"]
            return former if keeps_lead else words[place - lead[0].count(" ") - 1 : place] + former
    return []


def _leads_somewhere(parts: Anatomy, rest: list[Word]) -> bool:
    """As "from" does in "we moved from Redis", but not in "we buy from Acme instead"."""
    return any_in(rest, cues.BEFORE_NEW) or any(word.stem in CHANGE_STEMS for word in parts.words)


def _named_as_former(parts: Anatomy, words: list[Word]) -> list[Word]:
    """Neither "replaced the queue" nor "swapped dentists" names a value."""
    is_marked = any(word in parts.names or word.is_number for word in words)
    is_the_object = bool(words) and words[-1] is parts.words[-1] and following(parts.words, parts.main) == words
    if not is_marked and (is_the_object or any_in(words, grammar.DETERMINERS)):
        return []
    return topics(words) or [word for word in words if word.lower in lexicon.TIMES]


def read_value(parts: Anatomy, claim: Claim, thing: list[Word], predicate: list[Word]) -> None:
    """`thing` is the subject without its owner, and `predicate` is without any former value."""
    claim.verb = parts.verb.lower if parts.verb and parts.verb.is_topic else ""
    said = before_asides(predicate)
    asides = predicate[len(said) :]
    if (
        _read_role(parts, claim)
        or _introduces_someone(parts, claim)
        or (claim.who and not topics(thing) and _read_attribute(parts, claim, said))
    ):
        return
    if claim.is_news or claim.has("ends"):
        said = _without_reason(parts, said)
    if claim.has("ends") and not claim.has("changes"):
        said = _without_motive(parts, said)
    value = _take_value(parts, claim, _from_the_new_value(said) if claim.has("changes") else said)
    if not claim.value_type and (later := _value_in_an_aside(parts, claim, asides)):
        value = _take_value(parts, claim, later)
    if _is_about_a_part(said, value) or _is_denied_at_times(parts, claim, said):
        claim.marks.append("qualified")
    named = [word for word in parts.subject if word in parts.names and word not in thing]
    lead_in = [] if any_in(parts.subject[:1], grammar.BEFORE_A_REASON) else parts.before_the_speaker
    _take_topic(parts, claim, named + lead_in + thing + said, value)
    names_aside = [word for word in asides if word in parts.names]
    _take_next_value(parts, claim, [word for word in said + thing + names_aside if word not in value])
    if topics(thing):
        claim.marks.append("of_a_thing")
    if thing and _defines(parts, claim, thing):
        claim.marks.append("defines")
        _read_noun(claim, thing)


def _without_reason(parts: Anatomy, said: list[Word]) -> list[Word]:
    core = before_reasons(said)
    return core if any(word is not parts.verb for word in topics(core)) else said


def _without_motive(parts: Anatomy, said: list[Word]) -> list[Word]:
    """Why something ended, how long ago, and who has it now say nothing of what it was."""
    for place in range(2, len(said)):
        rest = said[place:]
        names_a_place = any(word in parts.names for word in rest[1:3]) and not any_in(said[:1], cues.GIVING)
        is_a_motive = bool(cues.BEFORE_A_MOTIVE.match(plain(rest))) and not names_a_place
        says_how_long_ago = rest[0].is_number and lexicon.AGO in lowered(rest[:3])
        if (is_a_motive or says_how_long_ago) and topics(said[1:place] + parts.subject):
            return said[:place]
    return said


def _from_the_new_value(words: list[Word]) -> list[Word]:
    place = place_of(words[:-1], cues.BEFORE_NEW, 1)
    return words[place + 1 :] or words


def _value_in_an_aside(parts: Anatomy, claim: Claim, asides: list[Word]) -> list[Word]:
    """As in "I got a new phone, a Pixel" and "I changed my shell, to fish"."""
    names = [word for word in asides if word in parts.names]
    if names:
        return asides[asides.index(names[0]) :]
    if claim.has("changes", "new") and any(word.is_number or word.names_a_time for word in asides[:3]):
        return asides
    return asides[2:] if claim.has("changes") and any_in(asides[1:2], cues.BEFORE_NEW) else []


def _is_about_a_part(said: list[Word], value: list[Word]) -> bool:
    """As "the Git hook" is not about Git as a whole."""
    after = topics(following(said, value[-1])[:1]) if value else []
    return any(not word.is_past and word.lower not in _OF_THE_WHOLE for word in after)


def _is_denied_at_times(parts: Anatomy, claim: Claim, said: list[Word]) -> bool:
    """As in "I don't drink coffee after six"."""
    if not claim.has("negative") or claim.has("ends"):
        return False
    return any_in(said, _AT_TIMES) and not cues.AFTER_ALL.search(parts.phrase)


def _defines(parts: Anatomy, claim: Claim, thing: list[Word]) -> bool:
    return (
        parts.is_copula
        and not claim.has("past", "negative", "vague", "ongoing")
        and not any_in(thing[:1], grammar.INDEFINITE)
    )


def _read_noun(claim: Claim, thing: list[Word]) -> None:
    """An attribute that is called by its name: "my employer is ..."."""
    attribute = NOUNS.get(plain(topics(thing)))
    if not attribute or claim.verb or not (claim.who or attribute == attributes.HOME):
        return
    if (ATTRIBUTES[attribute].value_type == "name") == (claim.value_type == "name"):
        claim.attribute, claim.doubtful = attribute, attribute == attributes.OCCUPATION


def _read_role(parts: Anatomy, claim: Claim) -> bool:
    """That "Kim is the treasurer" gives the value of "treasurer", as "the treasurer is Kim" does."""
    lead = parts.predicate[: _WORDS_TO_THE_VALUE + 1]
    start = place_of(lead, cues.BEFORE_A_ROLE)
    if not parts.subject_is_a_name or claim.is_denial or start == len(lead):
        return False
    verbs = lead[:start]
    in_charge = any(word.stem in _IN_CHARGE for word in verbs) and not any_in(verbs, cues.NOT_IN_CHARGE)
    is_the_role = parts.is_copula and parts.main is lead[start]
    if not (in_charge or is_the_role or any_in(verbs, cues.SUCCEEDING)):
        return False
    _take_topic(parts, claim, before_asides(parts.predicate[start:]), [])
    claim.verb = cues.LEADING if in_charge else ""
    claim.value, claim.value_type = lowered(topics(parts.subject) or parts.subject), "name"
    claim.own, claim.who = any_in(lead, cues.OWN_ROLE), ""
    claim.attribute = NOUNS.get(" ".join(claim.topic), "") if claim.own and not in_charge else ""
    claim.marks = [mark for mark in claim.marks if mark not in ("named", "definite")]
    if not in_charge and grammar.MY not in lowered(lead):  # "Kim is my friend" leaves room for others
        claim.marks.append("defines")
    return True


def _introduces_someone(parts: Anatomy, claim: Claim) -> bool:
    """Whatever "my new manager Kim" goes on to do, the news is who the manager is."""
    subject = parts.subject
    names = [word for word in subject if word in parts.names]
    if not names or not any_in(subject[:1], grammar.OWN) or plain(subject[1:2]) != cues.NEW:
        return False
    role = topics(subject[: subject.index(names[0])])
    if not role or role[-1].stem in _MANY or any(word.lower == grammar.POSSESSIVE for word in subject):
        return False
    _take_topic(parts, claim, role, _take_value(parts, claim, names))
    claim.own, claim.verb, claim.attribute = True, "", NOUNS.get(plain(role), "")
    claim.marks = ["new", "defines", "of_a_thing"]
    return True


def _read_attribute(parts: Anatomy, claim: Claim, said: list[Word]) -> bool:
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
    if cues.DECLINING.match(phrase):
        return False
    for name, lead, doubtful in _LEADS:
        found = lead.search(phrase)
        if not found or phrase.count(" ", 0, found.start()) > _WORDS_TO_THE_VALUE or _is_bygone(parts, found[0]):
            continue
        if doubtful and name == attributes.EMPLOYER and claim.who in cues.CHILDREN:  # they start at schools too
            continue
        rest = said[phrase.count(" ", 0, found.end()) + 1 :]
        value = _take_value(parts, claim, rest[: place_of(rest, _AFTER_A_VALUE, 1)])
        is_uncapitalised = not claim.value_type and value[:1] == rest[:1]  # "in porto", but not "in a flat"
        if value and (claim.value_type == ATTRIBUTES[name].value_type or is_uncapitalised):
            claim.attribute = name
            claim.doubtful = doubtful or (is_uncapitalised and name in (attributes.HOME, attributes.EMPLOYER))
            _take_topic(parts, claim, said, value)
            return True
    return False


def _is_bygone(parts: Anatomy, lead: str) -> bool:
    if parts.verb and parts.verb.lower in lexicon.TRAVELLING:
        return True
    return parts.has_auxiliary(grammar.PAST_BE) and not re.search(attributes.STILL_SO, lead)


def _take_value(parts: Anatomy, claim: Claim, words: list[Word]) -> list[Word]:
    value, claim.value_type = _value_in(parts, words)
    claim.value, claim.link = _spelled(value), _link(parts, value)
    return value


def _link(parts: Anatomy, value: list[Word]) -> str:
    before = parts.words[: parts.words.index(value[0])][-1:] if value else []
    return before[0].lower if any_in(before, grammar.PREPOSITIONS) else ""


def _take_next_value(parts: Anatomy, claim: Claim, others: list[Word]) -> None:
    marked = [word for word in others if word in parts.names or word.is_number or word.names_a_time]
    if not marked:
        periods = [word for before, word in pairwise(others) if before.lower in lexicon.EVERY]
        if any_in(periods[:1], lexicon.TIMES):
            claim.next_value, claim.next_type = _spelled(periods[:1]), "time"
        return
    value, value_type = _value_in(parts, [word for word in others if word in marked or not word.is_topic])
    if value_type and not (value_type == "time" and claim.has("past")):
        claim.next_value, claim.next_type = _spelled(value), value_type


def _value_in(parts: Anatomy, words: list[Word]) -> tuple[list[Word], ValueType]:
    """The first name or number; else a time that is all that is said; else the first ordinary words."""
    names = [word for word in words if word in parts.names]
    numbers = [word for word in words if word.is_number and word not in names]
    figures = [word for word in numbers if not _is_date(word, words)]
    if names and not (figures and _outranks(figures[0], names[0])):
        return first_run(words, names + [word for word in figures if word.lower not in lexicon.NUMBER_WORDS]), "name"
    if figures:
        return first_run(words, figures), "number"
    times = [word for word in words if word.names_a_time and (parts.is_copula or word.lower != lexicon.YESTERDAY)]
    ordinary = [word for word in topics(words) if word is not parts.verb and not (word.is_number or word in times)]
    if times and (not ordinary or times[0].start < ordinary[0].start):
        return numbers + first_run(words, times), "time"
    periods = [
        before for before, word in pairwise(words) if before.lower in lexicon.TIMES_OF_DAY and word in ordinary[:1]
    ]
    return first_run(words, periods + ordinary) or ([parts.verb] if parts.verb else []), ""


def _spelled(value: list[Word]) -> list[str]:
    return [_bare(word.lower) for word in value]


def _outranks(figure: Word, name: Word) -> bool:
    """In "two Labradors" the name is the value, and in "costs 20 at Lidl" the figure."""
    return figure.start < name.start and figure.lower not in lexicon.NUMBER_WORDS


def _is_date(number: Word, words: list[Word]) -> bool:
    place = words.index(number)
    near = words[max(place - 1, 0) : place + 3]
    if any_in(near[-2:-1], grammar.PREPOSITIONS - {grammar.OF}):  # "1550 from March"
        near = near[:-1]
    is_year = bool(_YEAR.fullmatch(number.lower)) and any_in(near[:1], lexicon.BEFORE_A_YEAR)
    return is_year or any_in(near, _IN_A_DATE)


def _bare(word: str) -> str:
    """A number without its unit or separators, so that "8s" and "eight seconds" agree."""
    is_figure = word[0] in "$€£" or word[0].isdigit()
    return _UNIT_OR_SEPARATOR.sub("", word) if is_figure else lexicon.NUMBER_WORDS.get(word, word)


def _take_topic(parts: Anatomy, claim: Claim, words: list[Word], value: list[Word]) -> None:
    nouns = [word for word in topics(words) if word not in value and word is not parts.verb]
    claim.topic = lowered(nouns)
    claim.compounds = [
        f"{first.lower} {second.lower}"
        for first, second in pairwise(nouns)
        if second.start == first.end + 1 and not first.is_number
    ]
