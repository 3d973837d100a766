"""How likely it is that a new value takes an old one's place: a logistic model over signs of both claims.

There are two sets of weights, fitted by benchmarks/fit_rivalry.py. One sees words only, and spares most pairs the
embedding model; the other sees meanings too.
"""

import functools
import json
import math
from collections.abc import Mapping
from importlib import resources

from remanent.claims import subjects
from remanent.claims.attributes import ATTRIBUTES, noun_for
from remanent.claims.claim import Claim
from remanent.learn.overlap import (
    among,
    are_of_one_subject,
    frame,
    has_its_own_use,
    holds_all,
    is_hinted_at,
    is_linked_as,
    is_one_at_a_time,
    is_open_ended,
    same_word,
    says_what_it_does,
    shared,
    subjects_of,
    telling,
    touches_the_subject,
    unshared,
)
from remanent.learn.senses import Senses

Signs = Mapping[str, float]

_WORTH_A_LOOK, _WORTH_A_LOOK_AT_NEWS = 0.05, 0.005
_CLOSE = 0.35
_MAX_CONTEXT = 12  # words


def chance(old: Claim, new: Claim, senses: Senses) -> float:
    signs = signs_in_words(old, new)
    by_words = weighed(signs, _weights()["words"])
    is_worth_a_look = by_words >= (_WORTH_A_LOOK_AT_NEWS if _is_plain_news(new) else _WORTH_A_LOOK)
    if not is_worth_a_look or not (meaning := signs_in_meaning(old, new, senses)):
        return by_words
    return weighed({**signs, **meaning}, _weights()["meaning"])


def weighed(signs: Signs, weights: Signs) -> float:
    return 1 / (1 + math.exp(-sum(weights[name] * sign for name, sign in signs.items())))


@functools.cache
def _weights() -> dict[str, Signs]:
    weights: dict[str, Signs] = json.loads(resources.files("remanent.learn").joinpath("rivalry.json").read_bytes())
    return weights


def signs_in_words(old: Claim, new: Claim) -> Signs:
    return {
        "bias": 1,
        **_signs_of_change(new),
        **_signs_of_one_topic(old, new),
        **_signs_of_one_subject(old, new),
        **_signs_of_one_sort(old, new),
    }


def _signs_of_change(new: Claim) -> Signs:
    return {
        "changes": new.has("changes"),
        "amid change": new.has("amid_change") and not new.has("changes"),
        "new": new.has("new"),
        "plain news": _is_plain_news(new),
        "presently": new.has("presently"),
        "begins": new.has("begins"),
        "no news": not new.is_news,
        "is an event": new.is_event,
        "is to come": new.has("future"),
        "is ongoing": new.has("ongoing"),
        "left another value": bool(new.former),
    }


def _signs_of_one_topic(old: Claim, new: Claim) -> Signs:
    common, only_old, only_new = shared(old, new), unshared(old, new), unshared(new, old)
    same_verb = bool(old.verb) and same_word(old.verb, new.verb)
    same_wording = same_verb and not only_old and not only_new
    message = [*frame(new), *new.around, *noun_for(new.attribute)]
    is_touched_on = bool(among([*telling(old), *noun_for(old.attribute)], message))
    are_many = not among(common or [old.verb], telling(old)) and bool(common or old.verb)
    return {
        "shares a head": bool(common),
        "shares two words": len(common) > 1,
        "shares any word": bool(among(frame(old), [*frame(new), *new.around])),
        "same topic": bool(common) and not only_old and not only_new,
        "same verb": same_verb,
        "same wording": same_wording and not are_many,
        "same wording with news": same_wording and new.has("new", "changes"),
        "same verb, one at a time": same_verb and is_one_at_a_time(old.verb),
        "touches on the topic": is_touched_on,
        "touches on the topic with news": is_touched_on and new.is_news,
        "hints at the attribute": is_hinted_at(old.attribute, new),
        "linked as the attribute is": is_linked_as(old.attribute, new) and not new.verb,
        "same link": bool(old.link) and old.link == new.link,
        "mentions the old value": holds_all(new.around, old.value),
        "old has more topic": min(len(only_old), 3) / 3,
        "new has more topic": min(len(only_new), 3) / 3,
        "topics differ both ways": bool(only_old and only_new),
        "new has no topic": not new.topic,
        "new defines another thing": new.has("defines") and not common,
        "new is of another thing": new.has("of_a_thing") and not common,
        "says what it does": says_what_it_does(old, new),
        "nothing links them": not (is_touched_on or common or same_verb or is_hinted_at(old.attribute, new)),
        "old defines": old.has("defines"),
        "both define one thing": old.has("defines") and new.has("defines") and bool(common),
        "old is ongoing": old.has("ongoing", "future"),
        "old has a long topic": len(old.topic) > 2,
        "new has a long topic": len(new.topic) > 2,
        "old is chosen": old.has("chosen"),
        "old is one of many": are_many,
        "old is open-ended": is_open_ended(old.verb),
        "new is open-ended": is_open_ended(new.verb),
        "old is an attribute": bool(old.attribute),
        "new is another attribute": new.attribute not in ("", old.attribute),
        "new may be the same attribute": bool(new.attribute) and new.attribute == old.attribute,
        "new is a bare state": not (new.topic or new.verb or new.has("past")) and new.is_news,
        "one is ours, one mine": old.own and new.own and old.has("together") != new.has("together"),
        "same person": bool(old.who) and old.who == new.who and not old.own,
    }


def _is_plain_news(new: Claim) -> bool:
    return new.has("changes", "presently") or (new.has("amid_change") and new.has("new", "begins"))


def _is_a_bare_change(new: Claim) -> bool:
    """As "I've switched to Zed" is. There is only the meaning of its value to go by."""
    return new.has("changes") and new.own and not frame(new)


def _signs_of_one_subject(old: Claim, new: Claim) -> Signs:
    on = subjects_of(old)
    is_same = are_of_one_subject(old, new)
    is_elsewhere = bool(on and subjects.of_value(new)) and not is_same
    is_touched = bool(new.value_type) and not is_same and not is_elsewhere and touches_the_subject(old, new)
    old_use, new_use = has_its_own_use(old, new, on), has_its_own_use(new, old, on)
    return {
        "one subject": is_same,
        "one subject, a change": is_same and new.has("changes", "amid_change"),
        "one subject, news, one at a time": is_same and new.is_news and on.isdisjoint(subjects.SEVERAL),
        "one subject, only begun": is_same and not _is_plain_news(new) and not new.has("amid_change"),
        "one subject, old has its own use": is_same and old_use,
        "one subject, new has its own use": is_same and new_use,
        "one subject, two uses": is_same and old_use and new_use,
        "another subject": is_elsewhere,
        "touches on the subject": is_touched,
        "touches on the subject, a change": is_touched and new.has("changes", "amid_change"),
    }


def _signs_of_one_sort(old: Claim, new: Claim) -> Signs:
    types = {old.value_type, new.value_type}
    return {
        "two names": types == {"name"},
        "two names for one topic": types == {"name"} and bool(among(frame(old), [*frame(new), *new.around])),
        "two names, a bare change": types == {"name"} and _is_a_bare_change(new),
        "two figures or times": types <= {"number", "time"},
        "two figures or times of one thing": types <= {"number", "time"} and bool(shared(old, new)),
        "a name, then words": (old.value_type, new.value_type) == ("name", ""),
        "words, then a name": (old.value_type, new.value_type) == ("", "name"),
    }


def signs_in_meaning(old: Claim, new: Claim, senses: Senses) -> Signs:
    """Empty if there is no embedding model."""
    old_frame = [*frame(old), *noun_for(old.attribute)]
    new_frame = list(dict.fromkeys([*frame(new), *noun_for(new.attribute), *new.around]))[:_MAX_CONTEXT]
    alike = senses.likenesses(
        [old.value, old_frame, old_frame + old.value], [new.value, new_frame, new_frame + new.value]
    )
    if alike is None:
        return {}
    is_bare_change = _is_a_bare_change(new)
    is_bare_news = new.is_news and not frame(new)
    kinds = [senses.kind(claim.value) for claim in (old, new)]
    wanted = ATTRIBUTES[old.attribute].kind if old.attribute in ATTRIBUTES else ""
    kinship = max(senses.closest([*telling(old), *noun_for(old.attribute)], new_frame) - _CLOSE, 0)
    return {
        "kindred words": kinship,
        "kindred words, plain news": kinship * _is_plain_news(new),
        "wholes alike, plain news": alike[2][2] * _is_plain_news(new),
        "values alike, plain news": alike[0][0] * _is_plain_news(new),
        "values alike": alike[0][0],
        "old value suits new topic": alike[0][1],
        "new value suits old topic": alike[1][0],
        "topics alike": alike[1][1],
        "wholes alike": alike[2][2],
        "wholes very alike": max(alike[2][2] - _CLOSE, 0),
        "a bare change to the like": is_bare_change * alike[0][0],
        "a bare change within a kind": is_bare_change and kinds[0] == kinds[1],
        "bare news that suits the old claim": is_bare_news * max(alike[2][0] - _CLOSE, 0),
        "new value suits old claim": alike[2][0],
        "same kind": kinds[0] == kinds[1],
        "kinds distinct": senses.are_distinct(old.value, new.value),
        "suits the attribute": kinds[1] == wanted,
    }
