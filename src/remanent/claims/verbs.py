"""Find a clause's verb. No tagger is needed: pronouns, auxiliaries and endings give it away."""

from itertools import pairwise

from remanent.claims import grammar
from remanent.claims.words import VERB_STEMS, Word, any_in, past_adverbs, place_of

_BEFORE_A_NOUN = grammar.DETERMINERS | grammar.PREPOSITIONS | {grammar.POSSESSIVE}
_NEVER_IN_A_LABEL = grammar.AUXILIARIES | grammar.SUBJECT_PRONOUNS
_BEFORE_AN_OBJECT = grammar.DETERMINERS | grammar.SELF_AS_OBJECT
_BEFORE_A_WHOLE = grammar.DEFINITE | {grammar.ALL}
_IN_ANOTHER_CLAUSE = grammar.SUBJECT_PRONOUNS | grammar.RELATIVE_WORDS
_MAX_SUBJECT, _MAX_LABEL = 8, 5


def find_verb(words: list[Word]) -> int | None:
    """Where the verb group starts; 0 if the subject is left out, and None if there is no verb."""
    rest = past_adverbs(words)
    if not rest:
        return None
    if colon := _end_of_label(words):
        return colon
    adverbs = len(words) - len(rest)
    if _opens_with_verb(rest, after_adverb=adverbs > 0):
        return 0
    if place := _after_subject(words[: adverbs + _MAX_SUBJECT]) or _after_an_aside(words):
        return place
    return 0 if rest[0].lower in grammar.VERBS and len(rest) > 1 else None


def _end_of_label(words: list[Word]) -> int | None:
    """In "editor: Vim" the colon does a verb's work."""
    colon = place_of(words[: _MAX_LABEL + 1], grammar.LABEL_SIGNS, 1)
    label = words[:colon]
    if colon > _MAX_LABEL or colon >= len(words) - 1:
        return None
    return None if any_in(label, _NEVER_IN_A_LABEL) or any(word.is_past for word in label) else colon


def _opens_with_verb(words: list[Word], *, after_adverb: bool) -> bool:
    first = words[0]
    if first.lower in grammar.AUXILIARIES:
        return True
    if len(words) < 2 or any_in(words[1:4], grammar.AUXILIARIES):
        return False
    if first.may_be_past:
        is_a_name = first.text.istitle() and first.stem not in VERB_STEMS and words[1].is_past  # "Memcached died"
        return not is_a_name
    if first.is_gerund and _has_a_later_verb(words):  # "painting helps me relax"
        return False
    leads_on = first.text.islower() and len(words) > 2 and words[1].lower in _BEFORE_A_NOUN
    return first.stem in VERB_STEMS and (first.is_gerund or (first.ends_in_s and (after_adverb or leads_on)))


def _has_a_later_verb(words: list[Word]) -> bool:
    is_next = words[1].ends_in_s and words[1].stem in VERB_STEMS and any_in(words[2:3], _BEFORE_AN_OBJECT)
    return is_next or (any_in(words, grammar.BE) and not any_in(words, _IN_ANOTHER_CLAUSE))


def _after_subject(words: list[Word]) -> int | None:
    """An auxiliary, or the word after a pronoun, is surely a verb; but a likely one well before it comes first."""
    likely = None
    for place, (before, word) in enumerate(pairwise(words), 1):
        follows_pronoun = _is_subject_pronoun(before, place - 1)
        if word.lower in grammar.AUXILIARIES or (follows_pronoun and word.lower not in grammar.JOINERS):
            return likely if likely and (follows_pronoun or place > likely + 1) else _with_adverbs(words, place)
        if likely is None and place > 1 and word.lower == grammar.ME and before.is_content:
            likely = place - 1
        if likely is None and _is_inflected(before, word, words[place + 1 : place + 2]):
            likely = _with_adverbs(words, place)
    return likely


def _after_an_aside(words: list[Word]) -> int | None:
    """A subject that is long for what stands between its commas."""
    commas = [place for place, word in enumerate(words[:-1], 1) if word.lower == ","]
    return commas[1] if len(commas) > 1 and words[commas[1]].lower in grammar.AUXILIARIES else None


def _is_subject_pronoun(word: Word, place: int) -> bool:
    return word.lower in grammar.SUBJECT_PRONOUNS and (word.lower not in grammar.ALSO_OBJECTS or place < 2)


def _is_inflected(before: Word, word: Word, after: list[Word]) -> bool:
    if before.lower in _BEFORE_A_NOUN or before.is_pause or not word.text.islower():
        return False
    if word.is_past or word.lower in grammar.ALWAYS_VERBS:
        return True
    if word.may_be_past and any_in(after, grammar.DETERMINERS):
        return True
    if word.stem in VERB_STEMS:
        follows_people = before.is_person and any_in(after, _BEFORE_A_NOUN)  # "Ada and her son work at ..."
        return (word.ends_in_s or before.ends_in_s or follows_people) and not word.is_gerund
    takes_an_object = any_in(after, _BEFORE_A_WHOLE)
    return word.is_topic and word.ends_in_s and before.is_content and takes_an_object


def _with_adverbs(words: list[Word], place: int) -> int:
    while place > 1 and words[place - 1].lower in grammar.ADVERBS:
        place -= 1
    return place
