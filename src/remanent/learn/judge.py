"""How a later claim bears on an earlier one. In doubt, both stand: retiring a true fact is the worst error."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

from remanent.claims import cues
from remanent.claims.anatomy import ENDING, sense, stems
from remanent.claims.attributes import ATTRIBUTES, DISTINCT
from remanent.claims.claim import Claim
from remanent.language.words import stem
from remanent.learn.senses import Senses

_MANY, _OWNING, _ONE_AT_A_TIME = map(stems, (cues.MANY, cues.OWNING, cues.ONE_AT_A_TIME))
_ENDING = ENDING | stems(cues.ENDING_WORDS)
_RELATED, _ALIKE = 0.45, 0.25


class Bearing(IntEnum):
    NONE = 0
    MAY_REPLACE = 1
    """It counts only if no other fact is as likely to be the one meant."""
    REPEATS = 2
    REPLACES = 3
    RETRACTS = 4


class Judge:
    def __init__(self, senses: Senses) -> None:
        self._senses = senses

    def bearing(self, old: Claim, new: Claim) -> Bearing:
        if _retracts(old, new):
            return Bearing.RETRACTS
        is_a_things = old.who in old.topic and not old.attribute and new.own and bool(new.former)
        if not (same_owner(old, new) or is_a_things) or not old.value or not new.value:
            return Bearing.NONE
        if _holds_all(old.value, new.value) and _holds_all(new.value, old.value):
            return self._with_the_same_value(old, new)
        old, new = _aligned(old, new), _aligned(new, old)
        if new.has("negative", "adds") or (new.has("ends") and not new.has("changes")) or old.has("ends", "negative"):
            return Bearing.NONE
        if old.is_event or _holds_all(old.value, new.value) or _holds_all(new.value, old.value):
            return Bearing.NONE
        if (
            new.former
            and _holds_all(new.former, old.value)
            and (old.value_type == "name" or not old.topic or _shared(old, new))
        ):
            return Bearing.NONE if _contrast(old, new) else Bearing.REPLACES
        before, after = self.attribute(old), self.attribute(new)
        if after:
            is_second_hat = after == "occupation" and new.doubtful and not new.has("new", "amid_change", "defines")
            return Bearing.REPLACES if before == after and not is_second_hat else Bearing.NONE
        if _contrast(old, new) or old.has("constraint") or _holds_all(old.topic + [old.verb], new.value):
            return Bearing.NONE
        by_topic = Bearing.NONE if new.is_event else self._by_topic(old, new)
        return by_topic or self._by_context(old, new, before) or self._by_kind(old, new, before)

    def could_replace(self, old: Claim, new: Claim) -> bool:
        """Whether to believe a language model that says so. It must have been told of a change, for one thing."""
        if _retracts(old, new):
            return True
        if (
            not same_owner(old, new)
            or new.has("adds", "future")
            or old.has("constraint")
            or old.is_event
            or _contrast(old, new)
        ):
            return False
        before, after = self.attribute(old), self.attribute(new)
        if not new.value or _holds_all(old.value, new.value) or (after and before != after and (before or old.topic)):
            return False
        is_many = stem(old.verb) in _MANY - _OWNING or any(stem(word) in _MANY for word in old.topic)
        return new.has(
            "changes", "amid_change", *([] if is_many or (not old.verb and not old.has("defines")) else ["new"])
        ) and not self._other_kinds(old, new)  # type: ignore[list-item]

    def attribute(self, claim: Claim) -> str:
        if not claim.doubtful:
            return claim.attribute
        wanted = ATTRIBUTES[claim.attribute].kind
        if wanted in DISTINCT or claim.value_type != "name":
            return claim.attribute if self._senses.kind(claim.value) == wanted else ""
        return "" if self._senses.kind(claim.value, surely=True) in ("place", "time") else claim.attribute

    def _with_the_same_value(self, old: Claim, new: Claim) -> Bearing:
        only_old, only_new = _without(old.topic, new.topic + [new.verb]), _without(new.topic, old.topic + [old.verb])
        same_verb = _same_word(old.verb, new.verb) or not (old.verb and new.verb)
        denied_before, denied_now = (claim.has("ends", "negative") for claim in (old, new))
        if denied_before and not denied_now:  # "I eat meat again"
            return (
                Bearing.REPLACES
                if same_verb and not only_old and not only_new and not new.has("past", "future")
                else Bearing.NONE
            )
        if denied_before != denied_now or old.is_event != new.is_event or old.has("future") != new.has("future"):
            return Bearing.NONE
        if self.attribute(old) and old.attribute == self.attribute(new):
            return Bearing.REPEATS
        if old.value_type == "number":  # the same figure for the same thing, however it is put
            same = (
                bool(_shared(old, new))
                and not _contrast(old, new)
                and not (only_old and only_new)
                and len(only_old + only_new) < 2
            )
            return Bearing.REPEATS if same and not any(map(_is_code, only_old + only_new)) else Bearing.NONE
        is_like = (
            _same_word(old.verb, new.verb) or {old.verb, new.verb} <= cues.LIKING or (same_verb and bool(old.topic))
        )
        return Bearing.REPEATS if is_like and not only_old and not only_new else Bearing.NONE

    def _by_topic(self, old: Claim, new: Claim) -> Bearing:
        """Two values for what is named alike."""
        shared = _shared(old, new)
        only_old, only_new = _without(old.topic, [*new.topic, new.verb]), _without(new.topic, [*old.topic, old.verb])
        same_verb, same_topic = _same_word(old.verb, new.verb), not only_old and not only_new
        if not (shared or (same_verb and old.verb and same_topic)) or not self._comparable(old, new):
            return Bearing.NONE
        if all(stem(word) in _MANY for word in shared or [old.verb]):
            is_recount = old.value_type == "number" and new.has("new") and same_verb and same_topic
            is_swap = new.has("changes") and not only_new and ((same_topic and bool(shared)) or self._same_kind(old, new))
            return Bearing.MAY_REPLACE if is_swap or is_recount else Bearing.NONE
        if stem(new.verb) in _MANY - _OWNING and not new.has("changes"):
            return Bearing.NONE
        if (
            not shared
            and stem(old.verb) not in _ONE_AT_A_TIME
            and not new.has("changes")
            and old.value_type not in ("number", "time")
        ):
            return Bearing.NONE
        is_update = new.has("changes", "new", "amid_change")
        if same_topic and (same_verb or new.has("changes") or not (old.verb and new.verb)):
            is_figure = old.value_type == "number" and not new.has("past")
            is_choice = (
                bool(shared)
                and old.value_type == "name"
                and stem(new.verb) not in _MANY
                and (not new.own or bool(new.verb))
            )
            one_at_a_time = (
                (old.has("defines") and new.has("defines")) or is_figure or (is_choice and self._same_kind(old, new))
            )
            return Bearing.REPLACES if is_update or one_at_a_time else Bearing.NONE
        if (
            old.value_type
            and old.has("defines")
            and new.has("defines")
            and not only_new
            and len(only_old) < 2
            and (old.value_type == "number" or len(shared) > 1)
        ):
            return Bearing.MAY_REPLACE
        if not is_update:
            return Bearing.NONE
        is_close = (not only_new and new.has("changes", "defines")) or len(shared) > 1
        return (
            Bearing.MAY_REPLACE
            if is_close or (len(only_old + only_new) < 5 and self._same_kind(old, new))
            else Bearing.NONE
        )

    def _by_context(self, old: Claim, new: Claim, attribute: str) -> Bearing:
        """A message tells of a change, touches on the old topic, and gives a value of the old one's kind."""
        if (
            not (new.has("amid_change") or (new.has("new") and old.has("defines")))
            or new.has("future")
            or (new.has("defines") and new.topic and not _shared(old, new))
        ):
            return Bearing.NONE
        if old.value_type != new.value_type or old.value_type == "number":
            return Bearing.NONE
        nouns = ATTRIBUTES[attribute].nouns.split()[:1] if attribute in ATTRIBUTES else []
        topic = [word for word in [*_heads(old), old.verb, *nouns] if word and stem(word) not in _MANY]
        topic = _without(topic, [pair.split()[1] for pair in new.compounds if _without(pair.split(), old.topic)])
        if _holds_all(new.around, old.value) or _without(topic, new.around) != topic:
            is_bare = old.value_type == "name" and not new.topic and not new.verb and not self._other_kinds(old, new)
            return Bearing.MAY_REPLACE if is_bare or self._same_kind(old, new) else Bearing.NONE
        return Bearing.NONE

    def _by_kind(self, old: Claim, new: Claim, attribute: str) -> Bearing:
        """A bare "I've switched to Zed" has only the likeness of the two values to go by."""
        if (
            not (new.has("changes") and old.own and new.own)
            or len(new.topic) > 1
            or new.former
            or old.value_type != new.value_type
        ):
            return Bearing.NONE
        if (
            attribute
            or old.topic
            or old.value_type not in ("name", "")
            or stem(old.verb) in _MANY - _OWNING
            or old.verb == "take"
        ):
            return Bearing.NONE
        are_software = (
            old.value_type == "name"
            and not old.verb
            and self._senses.kind(old.value) == self._senses.kind(new.value) == "software"
        )
        return Bearing.MAY_REPLACE if are_software or self._likeness(old, new) > _RELATED else Bearing.NONE

    def _comparable(self, old: Claim, new: Claim) -> bool:
        """That "my manager is Ada" and "my manager is ill" are not two values of one attribute."""
        if old.value_type == new.value_type and old.value_type:
            return True
        if {old.value_type, new.value_type} & {"number", "time"}:
            return False
        if new.has("changes") or (old.value_type == new.value_type and new.has("chosen")):
            return True
        return self._likeness(old, new) > (_ALIKE / 3 if old.verb and _same_word(old.verb, new.verb) else _ALIKE)

    def _same_kind(self, old: Claim, new: Claim) -> bool:
        if old.value_type != new.value_type or old.value_type in ("number", "time"):
            return old.value_type == new.value_type
        if old.value_type == "name":
            return not self._other_kinds(old, new) or self._likeness(old, new) > _RELATED
        return self._likeness(old, new) > _RELATED

    def _other_kinds(self, old: Claim, new: Claim) -> bool:
        """Whether one is, say, a place and the other a person. The model knows too little of products to part those."""
        kinds = [self._senses.kind(claim.value, surely=True) for claim in (old, new)]
        loose = [self._senses.kind(claim.value) for claim in (old, new)]
        return any(
            kind in DISTINCT and kind != other for kind, other in zip(kinds, loose[::-1], strict=True)
        ) or not any(loose)

    def _likeness(self, old: Claim, new: Claim) -> float:
        return self._senses.likeness(old.value, new.value)


def _aligned(claim: Claim, other: Claim) -> Claim:
    """What two values have in common is their topic: "Python 3.9" and "Python 3.12", "free plan" and "Pro plan"."""
    own = _without(claim.value, other.value + other.topic)
    if not own or own == claim.value or claim.attribute:
        return claim
    value_type = "number" if all(map(_is_code, own)) and claim.value_type == "name" else claim.value_type
    return replace(claim, value=own, value_type=value_type, topic=claim.topic + _without(claim.value, own))


def same_owner(old: Claim, new: Claim) -> bool:
    if old.who == new.who or (not old.who and new.own) or (old.own and not new.who):
        return True
    # A capital that opens a sentence can make a thing look like a person.
    return (not old.who and new.who in old.topic) or (not new.who and old.who in new.topic)


def _retracts(old: Claim, new: Claim) -> bool:
    if not new.has("ends", "negative") or old.has("ends", "negative") or (new.has("future") and not new.has("ends")):
        return False
    if (old.is_event and old.verb and stem(old.verb) not in _OWNING) or new.has("rule"):
        return False
    if new.attribute and not new.value:
        return old.attribute == new.attribute and old.who == new.who
    if new.verb in ("left", "leave", "leaving") and (
        old.attribute == "home" or not (old.attribute or old.value_type == "name")
    ):
        return False  # one leaves a town or a dog for a day
    words = [*new.topic, *new.value, new.verb, *(new.around if new.has("vague") and not new.topic else [])]
    said = [word for word in words if word and stem(word) not in _ENDING]
    is_named = bool(new.who) and new.who in old.value  # "Datadog is history"
    ends_subject = bool(old.who) and old.who in said and not old.own  # "we removed Varnish"
    if not (same_owner(old, new) or is_named or (ends_subject and new.own)):
        return False
    known = [*old.topic, *old.value, old.verb]
    extra = [word for word in _without(said, known) if stem(word) not in _OWNING]
    if not new.has("ends"):
        extra += ["qualified"] * new.has("qualified")
        # A denial must deny the same thing: "I don't like Acme" leaves "I work at Acme" standing.
        return (
            not extra
            and bool(old.value)
            and _holds_all(said, old.value)
            and not (new.has("past") and new.verb and new.verb not in cues.RELATIONS)
        )
    if ends_subject and new.own and not new.has("negative"):
        return not extra and old.who not in cues.PEOPLE and not old.attribute
    if is_named or (old.value and _holds_all(said, old.value if old.value_type else old.value[-1:])):
        other_verb = new.has("negative") and _without([new.verb], known) and stem(new.verb) not in _OWNING | _ENDING
        return (
            not other_verb
            and not _contrast(old, new)
            and len(extra)
            <= (3 if new.has("vague") else 0 if new.has("qualified") else 2 if old.value_type == "name" else 1)
        )
    heads = _heads(old) or [old.verb] * new.has("negative", "ends") * (new.own and not new.topic)
    return bool(said) and not extra and not new.value_type and _without(heads, said) != heads


def _heads(claim: Claim) -> list[str]:
    """Its topic without the words that only qualify another: a job queue is a queue, and no job."""
    qualifiers = {first for first, second in map(str.split, claim.compounds) if second not in cues.EMPTY_HEADS}
    return [word for word in claim.topic if word not in qualifiers]


def _shared(old: Claim, new: Claim) -> list[str]:
    """The words of the old topic that the new one has, if a head is among them."""
    shared = [word for word in old.topic if not _without([word], [*new.topic, new.verb])]
    if not old.topic and old.verb:  # "we deploy on ...", and then "deploys are on ..."
        return [word for word in _heads(new) if _same_word(word, old.verb)]
    return shared if not set(shared).isdisjoint(_heads(old)) else []


def _contrast(old: Claim, new: Claim) -> bool:
    """Whether they are about different things by one name, as a staging database and a production database are."""
    if any(map(_is_code, _without(old.topic, new.topic))) and any(map(_is_code, _without(new.topic, old.topic))):
        return True
    for first, second in map(str.split, new.compounds):
        is_known = [not _without([word], [*old.topic, *old.value, old.verb]) for word in (first, second)]
        if is_known == [False, True] and (first not in cues.SAME_ONE or len(_heads(old)) < len(old.topic)):
            return True
        if is_known == [True, False] and any(
            _same_word(pair.split()[0], first) and _without(pair.split()[1:], new.topic + new.around)
            for pair in old.compounds
        ):
            return True
    return False


def _is_code(word: str) -> bool:
    return any(map(str.isdigit, word))


def _same_word(first: str, second: str) -> bool:
    return sense(first) == sense(second)


def _without(words: Sequence[str], others: Sequence[str]) -> list[str]:
    return [word for word in words if word and not any(_same_word(word, other) for other in others)]


def _holds_all(words: Sequence[str], wanted: Sequence[str]) -> bool:
    return not _without(wanted, words)
