"""Whether a later claim is about only a part or a side of what an earlier one says, and so leaves that standing."""

from itertools import pairwise

from remanent.claims import lexicon, subjects
from remanent.claims.attributes import HOME
from remanent.claims.claim import Claim
from remanent.claims.world import ORIGINS, REGIONS
from remanent.learn.overlap import (
    are_of_one_subject,
    frame,
    has_its_own_use,
    heads,
    holds_all,
    is_code,
    subjects_of,
    unshared,
)


def is_an_accessory(old: Claim, new: Claim) -> bool:
    """A phone case is no phone, and a Vim theme is no editor."""
    if old.value_type != "name" or new.former:
        return False
    pairs = [*map(str.split, new.compounds), *([] if new.value_type else pairwise(new.value))]
    whole = old.value if new.value_type else heads(old)
    return any(holds_all(whole, [first]) and not _is_the_whole(old, head) for first, head in pairs)


def is_another_aspect(old: Claim, new: Claim) -> bool:
    """A flight has a time and a length, a car has a make and an origin, and a home is in a town and in a country."""
    if (old.measure and new.measure and old.measure != new.measure) or _are_a_day_and_an_hour(old, new):
        return True
    if new.has("changes", "amid_change", "presently"):
        return False
    values = [" ".join(claim.value) for claim in (old, new)]
    are_of_two_orders = any(sum(value in names for value in values) == 1 for names in (ORIGINS, REGIONS))
    is_within = old.attribute == new.attribute == HOME and (_also_names(old, new) or _also_names(new, old))
    if are_of_two_orders or is_within:
        return True
    return not new.is_news and (_is_a_special_case(old, new) or _is_linked_otherwise(old, new))


def _is_a_special_case(old: Claim, new: Claim) -> bool:
    """As "the timeout is 5 in tests" and "standup is at 10 on Fridays" are."""
    has_its_own_time = (
        new.next_type == "time" and not old.next_value and not lexicon.MONTHS.intersection(new.next_value)
    )
    is_narrowed = has_its_own_time or bool(unshared(new, old))
    return old.value_type == new.value_type == "number" and is_narrowed and not new.has("past")


def _also_names(claim: Claim, other: Claim) -> bool:
    return holds_all(" ".join(claim.entities).lower().split(), other.value)


def _are_a_day_and_an_hour(old: Claim, new: Claim) -> bool:
    if old.next_value or new.next_value or lexicon.CLOCK not in (old.measure, new.measure):
        return False
    return any(not lexicon.ON_THE_CALENDAR.isdisjoint(claim.value) for claim in (old, new))


def _is_linked_otherwise(old: Claim, new: Claim) -> bool:
    """As a flight to Paris and one with Ryanair are, or a rent of 900 and one that is due on Friday."""
    if not old.has("defines"):  # one uses Python at work, and Slack too
        before, after = subjects.of_value(old), subjects.of_value(new)
        return bool(before and after) and before.isdisjoint(after) and not old.attribute
    if new.has("past") or not new.has("of_a_thing"):
        return False
    if new.verb and not old.verb:
        return (old.value_type, old.link, old.measure) != (new.value_type, new.link, new.measure)
    is_a_name = "name" in (old.value_type, new.value_type) and not are_of_one_subject(old, new)
    are_two_namings = {old.link, new.link} <= {"", *lexicon.NAMING_WORDS} and not subjects.of_value(old)
    return is_a_name and old.link != new.link and not are_two_namings


def is_one_of_a_list(old: Claim, new: Claim) -> bool:
    """Whoever was allergic to nuts and milk, and is no longer so to milk, still is to nuts."""
    if not old.listed or old.has("defines"):
        return False
    return not holds_all([*new.value, *frame(new), *new.former, *new.around], old.listed)


def replaces_a_part(old: Claim, new: Claim) -> bool:
    """As "we replaced the Postgres driver" and "we moved the sessions from Postgres" do."""
    if not _is_the_whole(old, new.former[-1]):
        return True
    on = subjects_of(old)
    is_for_any_use = bool(on) and not frame(old) and not old.attribute
    return is_for_any_use and has_its_own_use(new, old, on) and not all(_is_the_whole(old, word) for word in new.topic)


def _is_the_whole(old: Claim, noun: str) -> bool:
    """As an account, a server or a database is all that a service was."""
    whole = [*old.value, *frame(old), *lexicon.OF_OWNING, *lexicon.OWNING, *lexicon.EMPTY_HEADS]
    return holds_all(whole, [noun]) or is_code(noun) or not subjects_of(old).isdisjoint(subjects.named_by([noun]))
