"""Whether a clause is worth keeping: not small talk, a request, or a thought of the moment."""

from itertools import pairwise

from remanent.claims import chatter, cues, grammar, lexicon, subjects
from remanent.claims.anatomy import SMALL_TALK, Anatomy
from remanent.claims.attributes import NAME
from remanent.claims.claim import Claim
from remanent.claims.verbs import find_verb
from remanent.claims.words import Word, any_in, before_asides, following, lowered, past_adverbs, place_of, stems
from remanent.language.english import SECOND_PERSON

_PASSING, _FLEETING = stems(chatter.PASSING), stems(chatter.FLEETING_SUBJECTS)
_ORDERS = grammar.VERBS - grammar.UNCHANGED_PAST - chatter.TERSE
_BEFORE_A_PLACE = grammar.PREPOSITIONS | grammar.NEGATIONS | {grammar.DOWN}
_LEAD_ON = grammar.ARTICLES | {grammar.TO, grammar.OF} | lexicon.NAMING_WORDS
_LONG, _SHORT, _VERY_SHORT = 20, 11, 6  # words


def is_plainly_talk(parts: Anatomy) -> bool:
    """Of a clause in a long message, and before its claim is read, which spares most of the work."""
    hailed = _ends_by_hailing(parts)
    if len(parts.names) > hailed or any(word.is_number or word.names_a_time for word in parts.words):
        return False
    is_talk = (
        parts.has_vague_subject
        or (parts.clause.verb is None and not any_in(parts.words[:3], chatter.PERSONAL))
        or (parts.pronoun in grammar.SELF and parts.main is not None and _is_of_the_moment(parts.main))
        or any_in(parts.words, SECOND_PERSON)
        or not _substance(parts)
    )
    return is_talk and not (cues.CONSTRAINT.search(parts.phrase) or cues.RULE.match(parts.phrase))


def _is_of_the_moment(main: Word) -> bool:
    return main.stem in _PASSING or main.lower in chatter.MOODS


def is_lasting(parts: Anatomy, claim: Claim) -> bool:
    if (parts.is_hearsay or cues.TO_BE_FORGOTTEN.match(parts.phrase)) and not claim.has("ends"):
        return False
    if _shows_off_something_new(parts, claim):
        return True
    if _is_a_passing_thought(parts, claim):
        return False
    is_attribute = bool(claim.attribute) and not claim.doubtful
    substance = _substance(parts)
    if (claim.has("rule") and substance) or claim.attribute == NAME or (is_attribute and parts.subject):
        return True
    if any(is_talk(parts, claim) for is_talk in _TALK):
        return False
    if not substance:
        return claim.has("refers_back") and bool(claim.around)
    if parts.clause.verb is None:
        return _is_a_telling_fragment(parts, claim, substance)
    if is_attribute or _is_specific(parts, claim, substance):
        return True
    if _is_a_remark(parts, claim):
        return False
    return claim.has("changes", "ends", "constraint") or _tells_something(parts, claim, substance)


def _is_a_passing_thought(parts: Anatomy, claim: Claim) -> bool:
    main = parts.main
    if main is None or main.stem not in _PASSING or main in parts.names or claim.has("ends", "constraint"):
        return False
    if parts.pronoun in grammar.FIRST_PERSON and (_tells_of_a_skill(parts) or cues.HABITUAL.search(parts.phrase)):
        return False
    names_someone_new = bool(parts.names) and (
        claim.has("changes") or (claim.is_news and main.stem in chatter.CONSULTING)
    )
    return (claim.own or not claim.who) and not names_someone_new


def _tells_of_a_skill(parts: Anatomy) -> bool:
    """As "I know Haskell" does, but not "I know Ada will come"."""
    rest = following(parts.predicate, parts.main)
    names_it = bool(rest) and rest[0] in parts.names and find_verb(rest) is None
    return names_it and any_in(parts.predicate, chatter.KNOWING)


def _shows_off_something_new(parts: Anatomy, claim: Claim) -> bool:
    """As "say hello to my new Pixel" does, and "my new boss Kim wants reports"."""
    if not claim.own or claim.value_type != "name" or claim.has("in_passing") or not claim.has("new"):
        return False
    return claim.has("defines") or f"{grammar.MY} {cues.NEW} {claim.value[0]}" in parts.phrase


def _is_addressed(parts: Anatomy, claim: Claim) -> bool:
    """An order, a remark about the listener, or a guess."""
    if claim.has("constraint") and not any_in(parts.subject, grammar.LISTENER):
        return False
    is_a_detail_of_ones_own = claim.value_type and claim.own and parts.subject
    if any_in(parts.words, SECOND_PERSON) and not is_a_detail_of_ones_own:
        return True
    return _is_a_guess(parts, claim) or _is_an_order(parts, claim)


def _is_a_guess(parts: Anatomy, claim: Claim) -> bool:
    modals = parts.auxiliaries & grammar.MODALS - {grammar.WILL}
    is_an_inability = modals <= grammar.ABILITY and claim.has("negative")
    is_a_limit = modals <= grammar.ABILITY | grammar.OBLIGATION and bool(claim.value_type)
    is_a_skill = modals <= grammar.ABILITY and claim.own and claim.verb in lexicon.SKILLS
    return bool(modals) and not (is_an_inability or is_a_limit or is_a_skill)


def _is_an_order(parts: Anatomy, claim: Claim) -> bool:
    """For this once, that is. One that holds from now on is worth keeping."""
    if claim.value_type == "name" and claim.own and cues.FROM_NOW_ON.search(parts.clause.sentence):
        return False
    if _opens_with_verb_and_object(parts):
        return True
    first = past_adverbs(parts.words)[:1]
    is_bare_verb = not parts.subject and any_in(first, _ORDERS) and not claim.has("past", "ends")
    return is_bare_verb or any_in(first, chatter.URGING)


def _opens_with_verb_and_object(parts: Anatomy) -> bool:
    """In "adjust my plan based on this", what was taken for a subject is an order."""
    first = parts.words[0]
    could_be_a_verb = first.is_topic and not (first.may_be_past or first.is_gerund or first in parts.names)
    return could_be_a_verb and not parts.pronoun and any_in(parts.subject[1:2], grammar.DEFINITE)


def _is_a_leftover(parts: Anatomy, claim: Claim) -> bool:
    """It leans on the clause before it: "which I built myself"."""
    if claim.has("in_passing") and parts.words[-1].lower in _LEAD_ON and len(parts.words) < _VERY_SHORT + 2:
        return True  # what it led to was a quotation
    is_news = claim.has("changes", "constraint") or (claim.is_denial and not claim.has("in_passing"))
    return bool(grammar.LEANING.match(parts.phrase)) and not is_news


def _is_a_passing_resolve(parts: Anatomy, claim: Claim) -> bool:
    """As "I'll try the Thai place" is, with no date to it."""
    is_dated = any(word.lower in lexicon.TIMES or word.is_number for word in parts.words)
    is_a_resolve = parts.pronoun == grammar.SPEAKER and grammar.WILL in parts.auxiliaries
    return is_a_resolve and not (is_dated or parts.is_copula or claim.has("constraint", "new"))


def _substance(parts: Anatomy) -> list[Word]:
    words = parts.words[:-1] if _ends_by_hailing(parts) else parts.words
    return [
        word
        for word in words
        if word.is_content
        and word.lower not in grammar.ADVERBS
        and (word.stem not in SMALL_TALK or word.lower in subjects.ALWAYS_NAMES)  # "AWS" has the stem of "awful"
    ]


def _ends_by_hailing(parts: Anatomy) -> bool:
    """As in "that's great, Ada"."""
    if len(parts.words) < 2 or parts.words[-1] not in parts.names:
        return False
    before = parts.words[-2]
    return before.lower == "," or ((parts.has_vague_subject or len(parts.words) == 2) and before.stem in SMALL_TALK)


def _is_a_telling_fragment(parts: Anatomy, claim: Claim, substance: list[Word]) -> bool:
    """It has no verb: "big fan of jazz", "new job at Acme", "yoga on Mondays"."""
    if claim.has("constraint") or any_in(parts.words[:3], chatter.PERSONAL):
        return True
    is_news = bool(parts.names) and (claim.is_news or claim.has("adds", "ends") or bool(claim.attribute))
    is_a_note = len(parts.words) <= _VERY_SHORT and parts.words[0].is_topic and _has_a_detail(parts)
    if len(substance) > 1 and (is_news or is_a_note):
        return True
    is_placed = bool(claim.value_type) and parts.words[0].lower in _BEFORE_A_PLACE  # "on Fedora now", "down to 80"
    return is_placed and not claim.has("in_passing") and claim.has("new", "changes", "ends")


def _has_a_detail(parts: Anatomy) -> bool:
    last = parts.words[-1]
    is_detail = last in parts.names or last.lower in lexicon.RECURRING
    return is_detail and any_in(parts.words, grammar.PREPOSITIONS) and parts.words[0].stem not in SMALL_TALK


def _is_specific(parts: Anatomy, claim: Claim, substance: list[Word]) -> bool:
    """It names, counts or dates something."""
    is_news_of_a_name = (claim.own or claim.is_news) and any(word in parts.names for word in parts.subject)
    has_detail = any(word in parts.names or word.is_number or word.names_a_time for word in substance)
    return has_detail and (bool(claim.value_type) or is_news_of_a_name)


def _is_a_remark(parts: Anatomy, claim: Claim) -> bool:
    """On how something is just now: "the weather is grim", "the house is so quiet"."""
    if claim.has("chosen", "constraint") or not parts.subject:
        return False
    is_a_verdict = parts.is_copula and not parts.verb and parts.has_auxiliary(chatter.INTENSIFIERS)
    is_fleeting = parts.subject[-1].stem in _FLEETING and len(parts.subject) < 3
    return is_fleeting or (is_a_verdict and not claim.who)


def _tells_something(parts: Anatomy, claim: Claim, substance: list[Word]) -> bool:
    """For a clause in ordinary words only. Most of these are talk, so it must be short and stand by itself."""
    told = [word for word in substance if word in parts.predicate]
    said = before_asides(parts.predicate)
    if (
        not told
        or claim.who == cues.SOMEONE
        or len(said) > _SHORT
        or _is_an_intention(parts, claim)
        or _points_outside(said)
    ):
        return False
    if claim.has("vague"):
        return claim.own and claim.has("new", "amid_change")
    if _is_a_passing_act(parts, claim) or (claim.is_event and not claim.is_news and told == [parts.verb]):
        return False
    if claim.who or parts.is_label:
        return True
    is_definite = parts.words[0].lower == grammar.THE or (parts.is_copula and bool(claim.verb))
    return len(parts.words) < _SHORT and (is_definite or claim.has("new", "adds"))


def _is_a_passing_act(parts: Anatomy, claim: Claim) -> bool:
    """As "I'm crying" and "I was starting to panic" are."""
    ends_there = all(word.lower in grammar.PREPOSITIONS for word in following(parts.words, parts.main))
    is_bare = ends_there and parts.main is not None and parts.main.is_gerund and not claim.has("defines")
    return is_bare or (claim.has("ongoing") and claim.has("past"))


def _points_outside(words: list[Word]) -> bool:
    """As "I love those" does, but not "I cycle these days"."""
    times = {before for before, word in pairwise(words) if word.lower in lexicon.TIMES}
    return any(word.lower in grammar.POINTING and word not in times for word in words[:_VERY_SHORT])


def _is_a_mood(parts: Anatomy, claim: Claim) -> bool:
    """As "I'm excited to see Rome" and "I'm trying to choose" are, whatever they go on to name."""
    main = parts.main
    if main is None or main in parts.names or claim.has("ends", "constraint", "chosen"):
        return False
    is_a_state = parts.is_copula or parts.clause.verb == 0
    return is_a_state and main.lower in chatter.MOODS and not (claim.has("defines") and claim.value_type)


def _is_someone_elses_prose(parts: Anatomy, claim: Claim) -> bool:
    """A long clause about nobody, one about an unnamed "it" or "she", or a line of code."""
    if claim.own:
        return False
    is_unknown = claim.who == cues.SOMEONE and bool(parts.pronoun) and parts.pronoun not in grammar.SELF
    if is_unknown or claim.has("vague"):
        return not (claim.is_news or claim.is_denial or claim.has("constraint", "adds") or _is_brief_and_named(parts))
    return len(parts.words) > _LONG or (parts.is_label and _is_pasted(parts, claim))


def _is_pasted(label: Anatomy, claim: Claim) -> bool:
    is_a_call = any(word.lower == "(" and word.start == before.end for before, word in pairwise(label.words))
    is_an_equation = claim.has("in_passing") and grammar.EQUALS in label.auxiliaries
    return is_a_call or is_an_equation or (len(label.subject) == 1 and any_in(label.subject, chatter.HEADINGS))


def _is_brief_and_named(parts: Anatomy) -> bool:
    return len(parts.words) < _SHORT and any(word in parts.names for word in parts.predicate[:_VERY_SHORT])


def _is_an_intention(parts: Anatomy, claim: Claim) -> bool:
    opening = parts.predicate[:4]
    has_infinitive = grammar.TO in lowered(opening[: place_of(opening, grammar.DEFINITE)])  # not "the bus to work"
    attends = parts.verb is not None and parts.verb.lower in lexicon.ATTENDING
    is_a_goal = claim.has("defines") and any_in(parts.subject[-1:], chatter.GOALS)
    is_obliged = bool(claim.who) and has_infinitive and not (claim.verb or attends or is_a_goal or claim.has("past"))
    return is_obliged or (claim.own and claim.has("future"))


def _is_no_note_of_oneself(parts: Anatomy, claim: Claim) -> bool:
    """In running talk, a clause with no subject is mostly a piece of another: "making it cosy", "based in Ohio"."""
    if parts.clause.verb != 0 or not claim.own or not claim.has("in_passing") or claim.has("constraint"):
        return False
    first = past_adverbs(parts.words)[0]
    if first.is_gerund:
        is_a_subject = any_in(parts.words[1:], grammar.AUXILIARIES)
        return is_a_subject or not (claim.value_type or claim.is_news)
    follows_the_speaker = parts.clause.opens_sentence or grammar.SPOKEN_OF_ONESELF.search(parts.clause.sentence)
    return not follows_the_speaker and not claim.has("changes", "ends", "begins")


_TALK = (
    _is_addressed,
    _is_a_mood,
    _is_a_passing_resolve,
    _is_a_leftover,
    _is_someone_elses_prose,
    _is_no_note_of_oneself,
)
