"""Split what a clause says into an attribute and its value."""

from remanent.claims import cues, grammar, lexicon
from remanent.claims.anatomy import Anatomy
from remanent.claims.attributes import NOUNS
from remanent.claims.claim import Claim
from remanent.claims.leads import WORDS_TO_THE_VALUE, read_attribute, read_noun
from remanent.claims.picking import listed_in, spelled, take_next_value, take_topic, take_value
from remanent.claims.words import (
    CHANGE_STEMS,
    Word,
    any_in,
    before_asides,
    before_reasons,
    following,
    lowered,
    place_of,
    plain,
    stems,
    topics,
)

_IN_CHARGE = stems(cues.IN_CHARGE)
_MANY = stems(lexicon.MANY_NOUNS)
_OF_THE_WHOLE = lexicon.OWNING | lexicon.OF_OWNING
_AT_TIMES = lexicon.TIMES | cues.WHEN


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
            claim.former = spelled(named)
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
        or (claim.who and not topics(thing) and read_attribute(parts, claim, said))
    ):
        return
    if claim.is_news or claim.has("ends"):
        said = _without_reason(parts, said)
    if claim.has("ends") and not claim.has("changes"):
        said = _without_motive(parts, said)
    value = take_value(parts, claim, _from_the_new_value(said) if claim.has("changes") else said)
    if not claim.value_type and (later := _value_in_an_aside(parts, claim, asides)):
        value = take_value(parts, claim, later)
    if value and claim.value_type != "time":
        claim.listed = listed_in([value[-1], *following(predicate, value[-1])])
    if _is_about_a_part(said, value) or _is_denied_at_times(parts, claim, said):
        claim.marks.append("qualified")
    named = [word for word in parts.subject if word in parts.names and word not in thing]
    lead_in = [] if any_in(parts.subject[:1], grammar.BEFORE_A_REASON) else parts.before_the_speaker
    take_topic(parts, claim, named + lead_in + thing + said, value)
    names_aside = [word for word in asides if word in parts.names]
    take_next_value(parts, claim, [word for word in said + thing + names_aside if word not in value])
    if topics(thing):
        claim.marks.append("of_a_thing")
    if thing and _defines(parts, claim, thing):
        claim.marks.append("defines")
        read_noun(claim, thing)


def _without_reason(parts: Anatomy, said: list[Word]) -> list[Word]:
    core = before_reasons(said)
    return core if any(word is not parts.verb for word in topics(core)) else said


def _without_motive(parts: Anatomy, said: list[Word]) -> list[Word]:
    """Why something ended, how long ago, and who has it now say nothing of what it was."""
    for place in range(2, len(said)):
        rest = said[place:]
        names_a_place = any(word in parts.names for word in rest[1:3]) and not any_in(said[:1], cues.GIVING)
        is_a_motive = bool(cues.BEFORE_A_MOTIVE.match(plain(rest))) and not names_a_place
        is_a_motive = is_a_motive and not _is_an_object(parts, said[place - 1], rest)
        says_how_long_ago = rest[0].is_number and lexicon.AGO in lowered(rest[:3])
        if (is_a_motive or says_how_long_ago) and topics(said[1:place] + parts.subject):
            return said[:place]
    return said


def _is_an_object(parts: Anatomy, before: Word, rest: list[Word]) -> bool:
    """As in "allergic to milk" and "listen to jazz", but not in "quit to travel"."""
    takes_one = before is parts.verb or before.is_gerund or before.lower in lexicon.RELATIONS
    return takes_one and rest[0].lower == grammar.TO and (len(rest) < 3 or not any_in(rest[1:2], grammar.VERBS))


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


def _read_role(parts: Anatomy, claim: Claim) -> bool:
    """That "Kim is the treasurer" gives the value of "treasurer", as "the treasurer is Kim" does."""
    lead = parts.predicate[: WORDS_TO_THE_VALUE + 1]
    start = place_of(lead, cues.BEFORE_A_ROLE)
    if not parts.subject_is_a_name or claim.is_denial or start == len(lead):
        return False
    verbs = lead[:start]
    in_charge = any(word.stem in _IN_CHARGE for word in verbs) and not any_in(verbs, cues.NOT_IN_CHARGE)
    is_the_role = parts.is_copula and parts.main is lead[start]
    if not (in_charge or is_the_role or any_in(verbs, cues.SUCCEEDING)):
        return False
    take_topic(parts, claim, before_asides(parts.predicate[start:]), [])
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
    take_topic(parts, claim, role, take_value(parts, claim, names))
    claim.own, claim.verb, claim.attribute = True, "", NOUNS.get(plain(role), "")
    claim.marks = ["new", "defines", "of_a_thing"]
    return True
