"""Whether a later claim is about only a part of what an earlier one names, and so leaves the whole standing."""

from itertools import pairwise

from remanent.claims import lexicon, subjects
from remanent.claims.claim import Claim
from remanent.learn.overlap import frame, has_its_own_use, heads, holds_all, is_code, subjects_of


def is_an_accessory(old: Claim, new: Claim) -> bool:
    """A phone case is no phone, and a Vim theme is no editor."""
    if old.value_type != "name" or new.former:
        return False
    pairs = [*map(str.split, new.compounds), *([] if new.value_type else pairwise(new.value))]
    whole = old.value if new.value_type else heads(old)
    return any(holds_all(whole, [first]) and not _is_the_whole(old, head) for first, head in pairs)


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
