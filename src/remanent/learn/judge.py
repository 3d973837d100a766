"""How a later claim bears on an earlier one. In doubt, both stand: retiring a true fact is the worst error."""

from dataclasses import replace
from enum import IntEnum

from remanent.claims import attributes, cues, lexicon, subjects
from remanent.claims.attributes import ATTRIBUTES
from remanent.claims.claim import Claim
from remanent.claims.subject_list import MEDICAL
from remanent.learn import rivalry
from remanent.learn.overlap import (
    aligned,
    among,
    are_contrasted,
    are_of_one_subject,
    differ_twice,
    have_one_topic,
    holds_all,
    is_code,
    is_hinted_at,
    is_linked_as,
    is_open_ended,
    same_owner,
    same_word,
    shared,
    telling,
    unshared,
    without_other_news,
)
from remanent.learn.parts import is_an_accessory, is_another_aspect, is_one_of_a_list, replaces_a_part
from remanent.learn.retraction import retracts
from remanent.learn.senses import FAIRLY, SURELY, Senses
from remanent.learn.vetoes import is_lost_in_talk, is_open_to_guessing, is_passing_talk

_LIKELY, _SURE = 0.4, 0.9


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
        if is_one_of_a_list(old, new):
            return Bearing.NONE
        if retracts(old, new):
            return Bearing.RETRACTS
        if same_owner(old, new) and _have_one_value(old, new) and (bearing := self._with_one_value(old, new)):
            return bearing
        pair = rivals(old, new)
        return self._between_rivals(*map(self.resolved, pair)) if pair else Bearing.NONE

    def could_replace(self, old: Claim, new: Claim) -> bool:
        """Whether to believe a language model that says so. It must have been told of a change, for one thing."""
        if is_one_of_a_list(old, new):
            return False
        if retracts(old, new):
            return True
        if not same_owner(old, new) or not new.value or holds_all(old.value, new.value):
            return False
        if new.has("adds", "future") or old.has("constraint") or old.is_event or are_contrasted(old, new):
            return False
        before, after = self.attribute(old), self.attribute(new)
        is_another_attribute = after not in ("", before) and bool(before or old.topic)
        new = without_other_news(old, new)
        tells_of_change = new.has("changes", "amid_change") or (new.has("new") and _is_the_only_one(old))
        return tells_of_change and not is_another_attribute and not self._senses.are_distinct(old.value, new.value)

    def attribute(self, claim: Claim) -> str:
        """Its attribute, unless that is in doubt and the value is of the wrong kind."""
        if not claim.doubtful:
            return claim.attribute
        wanted = ATTRIBUTES[claim.attribute].kind
        if _is_a_known_place(wanted, claim):
            suits = True
        elif claim.verb == cues.JOINED and not claim.has("in_a_role"):  # one joins clubs and apps too
            suits = claim.value_type == "name" and self._senses.kind(claim.value) == wanted
        elif wanted == attributes.COMPANY and claim.value_type != "name":
            suits = self._senses.kind(claim.value) in attributes.LIKE_A_FIRM
        elif claim.attribute == attributes.NAME:
            suits = self._senses.kind(claim.value) == wanted
        elif wanted == attributes.PLACE or claim.value_type != "name":
            suits = self._senses.kind(claim.value, FAIRLY) == wanted
        else:
            suits = self._senses.kind(claim.value, SURELY) not in attributes.NO_PRODUCT
        return claim.attribute if suits else ""

    def resolved(self, claim: Claim) -> Claim:
        """With the doubt about its attribute settled. That about an occupation stays: one may have two."""
        if not claim.doubtful or claim.attribute == attributes.OCCUPATION:
            return claim
        return replace(claim, attribute=self.attribute(claim), doubtful=False)

    def have_attributes(self, old: Claim, new: Claim) -> bool:
        """Whether those alone settle it."""
        return bool(old.attribute and new.attribute and self.attribute(old) and self.attribute(new))

    def _with_one_value(self, old: Claim, new: Claim) -> Bearing:
        if old.is_denial and not new.is_denial:
            return Bearing.REPLACES if _resumes(old, new) else Bearing.NONE
        if _standing(old) != _standing(new):
            return Bearing.NONE
        is_one_attribute = bool(self.attribute(old)) and old.attribute == self.attribute(new)
        return Bearing.REPEATS if is_one_attribute or _says_the_same(old, new) else Bearing.NONE

    def _between_rivals(self, old: Claim, new: Claim) -> Bearing:
        if new.has("for_a_while") and not new.has("changes", "begins"):
            return Bearing.NONE
        if _names_as_former(old, new):
            is_kept_to = old.has("constraint") and not new.has("constraint")  # "cashews instead of peanuts"
            stands = is_kept_to or are_contrasted(old, new) or is_passing_talk(old) or replaces_a_part(old, new)
            return Bearing.NONE if stands else Bearing.REPLACES
        if self.have_attributes(old, new):
            is_replaced = old.attribute == new.attribute and not _is_a_second_hat(new)
            return Bearing.REPLACES if is_replaced else Bearing.NONE
        if not is_open_to_guessing(old, new):
            return Bearing.NONE
        if _restates_a_setting(old, new):
            return Bearing.REPLACES
        if is_lost_in_talk(old, new):
            return Bearing.NONE
        chance = rivalry.chance(old, new, self._senses)
        if chance < _LIKELY or self._is_vital_and_unnamed(old, new) or self._is_of_the_wrong_kind(old, new):
            return Bearing.NONE
        return Bearing.REPLACES if chance > _SURE and shared(old, new) else Bearing.MAY_REPLACE

    def _is_of_the_wrong_kind(self, old: Claim, new: Claim) -> bool:
        """For an attribute. The model doesn't know every town or firm, so a hint lets an unknown name pass."""
        wanted = ATTRIBUTES[old.attribute].kind if old.attribute in ATTRIBUTES else ""
        if not wanted or not self.attribute(old) or are_of_one_subject(old, new) or _is_a_known_place(wanted, new):
            return False
        if new.value_type == "name" and (is_hinted_at(old.attribute, new) or is_linked_as(old.attribute, new)):
            wrong = attributes.NO_PRODUCT if wanted == attributes.COMPANY else attributes.KINDS.keys() - {wanted}
            return self._senses.kind(new.value, SURELY) in wrong
        return self._senses.kind(new.value) != wanted

    def _is_vital_and_unnamed(self, old: Claim, new: Claim) -> bool:
        """One new medicine says nothing of the others, unless it is told of as a change, within one class."""
        if among([*old.topic, *old.value], [*new.topic, *new.around]):
            return False
        if known := subjects.of_value(old):
            return known <= MEDICAL and not (are_of_one_subject(old, new) and new.has("changes"))
        return self._senses.kind(old.value, SURELY) in attributes.VITAL


def rivals(old: Claim, new: Claim) -> tuple[Claim, Claim] | None:
    """The two, aligned, if they give different values of one sort to something of one owner's."""
    only_ends = new.has("ends") and not new.has("changes")
    if old.is_denial or old.is_event or only_ends or new.has("negative", "adds") or not (old.value and new.value):
        return None
    if is_an_accessory(old, new) or is_another_aspect(old, new):
        return None
    old, new = aligned(old, without_other_news(old, new))
    if old.who in cues.ANYONE:
        return None
    if not same_owner(old, new) and not (old.has("named") and new.own and new.former):
        return None
    if holds_all(old.value, new.value) or holds_all(new.value, old.value):
        return None
    return old, new


def _is_a_known_place(wanted: str, claim: Claim) -> bool:
    return wanted == attributes.PLACE and " ".join(claim.value) in attributes.UNOBVIOUS_PLACES


def _have_one_value(old: Claim, new: Claim) -> bool:
    return bool(old.value) and holds_all(old.value, new.value) and holds_all(new.value, old.value)


def _standing(claim: Claim) -> tuple[bool, bool, bool]:
    return claim.is_denial, claim.is_event, claim.has("future")


def _verbs_agree(old: Claim, new: Claim) -> bool:
    return same_word(old.verb, new.verb) or not (old.verb and new.verb)


def _resumes(old: Claim, new: Claim) -> bool:
    """As "I eat meat again" does."""
    return _verbs_agree(old, new) and have_one_topic(old, new) and not new.has("past", "future")


def _says_the_same(old: Claim, new: Claim) -> bool:
    if differ_twice(old, new):
        return False
    if old.value_type == "number":  # the same figure for the same thing, however it is put
        differing = unshared(old, new) + unshared(new, old)
        is_one_thing = bool(shared(old, new)) and not are_contrasted(old, new)
        return is_one_thing and len(differing) < 2 and not any(map(is_code, differing))
    are_synonyms = same_word(old.verb, new.verb) or {old.verb, new.verb} <= lexicon.LIKING
    return have_one_topic(old, new) and (are_synonyms or (_verbs_agree(old, new) and bool(old.topic)))


def _names_as_former(old: Claim, new: Claim) -> bool:
    """A name is enough, but "from 8 to 9" must be said of the same thing."""
    is_identified = old.value_type == "name" or not old.topic or bool(shared(old, new))
    is_kept = old.value_type == "name" and holds_all(new.topic, old.value)  # "from Django 4 to Django 5"
    return bool(new.former) and holds_all(new.former, old.value) and is_identified and not is_kept


def _is_a_second_hat(new: Claim) -> bool:
    """A teacher who says "I'm a writer" may be both."""
    return new.attribute == attributes.OCCUPATION and new.doubtful and not (new.is_news or new.has("defines"))


def _restates_a_setting(old: Claim, new: Claim) -> bool:
    """As "the timeout is 9" does after "the timeout is 8"."""
    is_one_setting = have_one_topic(old, new) and bool(among(shared(old, new), telling(old)))
    if not is_one_setting or not _verbs_agree(old, new) or old.value_type != new.value_type:
        return False
    if new.is_event or (new.has("past") and not new.has("changes") and new.has("in_passing")):
        return False
    both_define = old.has("defines") and new.has("defines")
    if is_passing_talk(old) or is_passing_talk(new):
        return both_define and bool(old.value_type)
    return old.value_type == "number" or (both_define and (bool(old.value_type) or new.has("chosen", "new")))


def _is_the_only_one(claim: Claim) -> bool:
    has_a_slot = bool(claim.verb) or claim.has("defines")
    return has_a_slot and bool(telling(claim)) and not is_open_ended(claim.verb)
