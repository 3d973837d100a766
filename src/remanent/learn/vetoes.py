"""When two claims are not to be taken for rivals, however alike they look."""

from remanent.claims import attributes, cues, lexicon, subjects
from remanent.claims.claim import Claim
from remanent.language.words import stem
from remanent.learn.overlap import (
    among,
    are_contrasted,
    are_of_one_subject,
    differ_twice,
    frame,
    has_its_own_use,
    have_one_topic,
    heads,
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
    without,
)

_MAX_PLAIN_WORDS, _MAX_TOPIC = 4, 3


def is_open_to_guessing(old: Claim, new: Claim) -> bool:
    """Whether anything short of a plain statement may settle that one rival replaces the other."""
    if old.has("constraint", "vague") or new.has("for_a_while", "bygone") or not _are_of_one_sort(old, new):
        return False
    if any(are_apart(old, new) for are_apart in _APART):
        return False
    if old.value_type == "time" and not among(frame(old), [*frame(new), *new.around]):  # all days are alike
        return are_of_one_subject(old, new) and new.is_news
    if new.is_news:
        return old.value_type == new.value_type or _are_linked(old, new)
    are_two_things = bool(unshared(old, new) and unshared(new, old))
    return bool(among(frame(old), frame(new))) and not are_two_things and not differ_twice(old, new)


def _are_linked(old: Claim, new: Claim) -> bool:
    is_mentioned = bool(among([*frame(old), *old.value], [*frame(new), *new.around]))
    is_hinted = is_hinted_at(old.attribute, new) or touches_the_subject(old, new)
    return is_mentioned or is_hinted or are_of_one_subject(old, new) or (bool(old.link) and old.link == new.link)


def is_lost_in_talk(old: Claim, new: Claim) -> bool:
    """In running talk some cue of change is always near, so each claim must bear the guess out by itself."""
    if not (old.has("in_passing") or new.has("in_passing")):
        return False
    if is_passing_talk(old):
        return True
    if not new.has("changes", "defines", "presently", "begins") and not (new.has("amid_change") and new.has("new")):
        return True
    if are_of_one_subject(old, new):
        is_one_more = new.has("begins") and not subjects_of(old).isdisjoint(subjects.SEVERAL)
        is_a_doing = new.has("past", "ongoing") and not new.has("begins")
        return (is_one_more or is_a_doing) and not new.has("changes", "presently")
    if old.has("defines") and shared(old, new) and have_one_topic(old, new) and not old.value_type:
        return not new.has("changes", "presently")
    are_alike = bool(old.value_type) and old.value_type == new.value_type
    is_a_setting = _says_how_things_stand(new) or (old.has("defines") and have_one_topic(old, new))
    return not (are_alike and is_a_setting and _are_closely_linked(old, new))


def _are_closely_linked(old: Claim, new: Claim) -> bool:
    if among(shared(old, new), heads(old) if old.has("defines") else telling(old)):
        return new.has("changes", "presently", "begins") or have_one_topic(old, new)
    is_told_of = new.has("changes") or (new.has("presently") and new.has("amid_change"))
    if is_told_of and old.attribute and not frame(new):
        return True
    if new.has("presently") and old.link == new.link and among([new.verb], telling(old)):
        return True
    is_near = bool(among(telling(old), new.around)) or is_hinted_at(old.attribute, new) or touches_the_subject(old, new)
    return is_near and (is_told_of or new.has("begins"))


def is_passing_talk(claim: Claim) -> bool:
    return claim.has("in_passing") and not _says_how_things_stand(claim)


def _says_how_things_stand(claim: Claim) -> bool:
    """And not what someone once did, is busy with, or likes."""
    if claim.attribute:
        return True
    is_a_doing = claim.has("past", "ongoing", "future") and not claim.has("changes")
    is_a_taste = is_open_ended(claim.verb) and not claim.has("of_a_thing")
    if is_a_doing or is_a_taste:
        return bool(subjects.of_value(claim)) and not claim.has("future")
    return len(claim.topic) <= _MAX_TOPIC and (claim.has("defines", "changes") or not claim.has("qualified"))


def _are_of_one_sort(old: Claim, new: Claim) -> bool:
    if are_of_one_subject(old, new):
        return True
    are_measures = {claim.value_type in ("number", "time") for claim in (old, new)}
    are_marked = bool(old.value_type and new.value_type)
    return len(are_measures) == 1 and (are_marked or _are_plain_settings(old, new))


def _are_plain_settings(old: Claim, new: Claim) -> bool:
    """Most talk has ordinary words for values. Only a short statement of how things stand has one that can change."""
    are_short = all(len(claim.topic) + len(claim.value) <= _MAX_PLAIN_WORDS for claim in (old, new))
    is_announced = new.has("changes", "new", "amid_change") or have_one_topic(old, new)
    is_a_pastime = old.has("ongoing", "adds") and not new.has("changes", "amid_change", "presently")
    return are_short and is_announced and not new.is_event and not is_a_pastime


def _is_another_matter(old: Claim, new: Claim) -> bool:
    """Neither "my project at work is Atlas" nor "I shop in Leeds now" is about an employer or a home."""
    if not old.attribute or are_of_one_subject(old, new):
        return False
    is_hinted = is_hinted_at(old.attribute, new)
    if new.has("of_a_thing") and not holds_all(attributes.hints_for(old.attribute), new.topic):
        return not (is_hinted and is_linked_as(old.attribute, new) and new.has("begins"))
    return bool(telling(new)) and not is_hinted and not (new.has("begins") and not heads(new))


def _is_only_a_mention(old: Claim, new: Claim) -> bool:
    """With no change told of, neither a cake bought at one shop nor a phone bought for a friend replaces anything."""
    if new.has("changes", "amid_change", "defines"):
        return False
    if new.is_event and not new.is_news and (unshared(new, old) or new.value_type == "name"):
        return True
    if not new.topic:
        return False
    common_nouns = without(new.topic if new.value_type else [*new.topic, *new.value], old.topic)
    is_for_someone = new.has("past") and not cues.PEOPLE.isdisjoint(common_nouns)
    is_for_something = are_of_one_subject(old, new) and has_its_own_use(new, old, subjects_of(old))
    is_a_habit = new.own and new.has("presently") and not new.has("past", "of_a_thing")
    is_on_topic = bool(shared(old, new)) or touches_the_subject(old, new)
    return is_for_someone or (is_for_something and not is_a_habit and not is_on_topic)


def _is_on_another_subject(old: Claim, new: Claim) -> bool:
    """As "my salary goes into Monzo" is on banks, and one database for orders and one for logs are on two."""
    on = subjects_of(old)
    if are_of_one_subject(old, new):
        is_one_of_two = has_its_own_use(old, new, on) or (old.has("defines") and new.has("defines"))
        return is_one_of_two and has_its_own_use(new, old, on) and not shared(old, new)
    if old.attribute and "@" in "".join(new.value):
        return True
    is_plainly_on = subjects.of_value(new) & subjects.hinted_by(frame(new))
    return bool(is_plainly_on and (on or old.attribute)) and not shared(old, new)


def _is_a_visit(old: Claim, new: Claim) -> bool:
    """As "I'm in Paris now" and "I'm at Starbucks now" may well be."""
    is_a_place = old.attribute in (attributes.HOME, attributes.EMPLOYER)
    is_bare = is_a_place and not frame(new) and is_linked_as(old.attribute, new)
    return is_bare and not (new.has("changes", "amid_change", "together") or is_hinted_at(old.attribute, new))


def _is_what_a_machine_does(old: Claim, new: Claim) -> bool:
    """That "my laptop runs Mint" doesn't say which laptop it is."""
    is_a_machine = old.has("defines") and not lexicon.MACHINES.isdisjoint(old.topic)
    is_of_another_subject = bool(subjects.of_value(new) and subjects.of_value(old)) and not are_of_one_subject(old, new)
    is_a_doing = new.verb in lexicon.EQUIPPING or says_what_it_does(old, new) or is_of_another_subject
    return is_a_machine and is_a_doing and bool(shared(old, new))


def _leaves_room(old: Claim, new: Claim) -> bool:
    """One more game played, or one more citizenship held, puts no other out unless a change is told of."""
    if new.has("changes", "amid_change", "defines") or old.value_type == "number":
        return False
    if old.verb in lexicon.LEANINGS and not old.has("of_a_thing"):
        return True
    if are_of_one_subject(old, new):
        if subjects_of(old).isdisjoint(subjects.SEVERAL):
            return False
        if new.verb in lexicon.OFFERING or not (new.has("presently") or shared(old, new)):
            return True
    common = shared(old, new) or among([old.verb], frame(new))
    are_many = bool(common) and not among(common, telling(old))
    is_open = is_open_ended(old.verb) and not old.has("of_a_thing")
    return (are_many or is_open) and not _is_a_place_in_life(old, new)


def _is_one_more(old: Claim, new: Claim) -> bool:
    """Most things can be done to many at once: "I ski in France" leaves "I ski in Austria" standing."""
    if new.has("changes", "amid_change") or old.attribute:
        return False
    if old.value_type in ("number", "time"):
        return new.verb in lexicon.OFFERING and bool(subjects.of_name(new.topic))  # one more version of a product
    if old.has("defines"):
        return old.own and len(old.topic) == 1 and not telling(old) and not old.has("chosen")
    if new.is_news or not old.verb or old.has("of_a_thing") or are_of_one_subject(old, new):
        return False
    return not (_is_a_place_in_life(old, new) or (is_one_at_a_time(old.verb) and (old.link or old.topic)))


def _measures_something_else(old: Claim, new: Claim) -> bool:
    """Kilos benched are not kilos weighed, and what is paid for the gym is not the rent."""
    if old.value_type != "number" or new.has("changes", "amid_change"):
        return False
    if shared(old, new):
        are_two_things = old.has("of_a_thing") and new.has("of_a_thing") and not old.has("defines")
        return are_two_things and bool(unshared(old, new) and unshared(new, old))
    are_two_verbs = bool(old.verb and new.verb) and not same_word(old.verb, new.verb)
    return (are_two_verbs and not new.has("of_a_thing")) or bool(old.topic and new.topic and old.verb and new.verb)


def _is_a_place_in_life(old: Claim, new: Claim) -> bool:
    return old.link == new.link and f"{stem(old.verb)} {old.link}" in lexicon.BELONGING


def _names_only_the_topic(old: Claim, new: Claim) -> bool:
    """As "I changed dentists" does."""
    return holds_all(frame(old), new.value) and not (new.value_type and are_of_one_subject(old, new))


_APART = (
    _names_only_the_topic,
    are_contrasted,
    _is_another_matter,
    _is_what_a_machine_does,
    _leaves_room,
    _is_one_more,
    _measures_something_else,
    _is_only_a_mention,
    _is_a_visit,
    _is_on_another_subject,
)
