"""Whether a later claim takes an earlier one back, by denying it or by telling of its end."""

from remanent.claims import cues, lexicon, subjects
from remanent.claims.attributes import HOME
from remanent.claims.claim import Claim
from remanent.claims.words import ENDING_STEMS, stems
from remanent.language.words import stem
from remanent.learn.overlap import (
    OWNING,
    among,
    are_contrasted,
    frame,
    heads,
    holds_all,
    is_open_ended,
    same_owner,
    same_word,
    subjects_of,
    unshared,
    without,
)

_IN_ANY_ENDING = stems(cues.ENDING_WORDS | lexicon.OWNING | lexicon.OF_OWNING | lexicon.TIMES)
_BESIDE_A_STATE = lexicon.OF_OWNING - lexicon.TIES  # no class is a language, and no shares are a car
_DOING_AWAY = cues.HALTING | cues.USING_UP
_OTHER_DOINGS = cues.ENDING_WORDS - cues.NEEDED_TO_GO_ON
_COUNTS = lexicon.NUMBER_WORDS.keys()  # as in "three months without"
_MAX_TOPIC = 3  # words


def retracts(old: Claim, new: Claim) -> bool:
    if _ends_a_marriage(old, new):
        return True
    if not _could_retract(old, new):
        return False
    if new.attribute and not new.value and not _has_the_value_as_subject(old, new):  # "I lost my job"
        return old.attribute == new.attribute and old.who == new.who
    said = _what_ends(new)
    if _ends_its_subject(old, new, said):
        return not _unexplained(old, said)
    if not same_owner(old, new) and not _has_the_value_as_subject(old, new):
        return False
    if not new.has("ends"):
        return _denies(old, new, said)
    return _ends_the_value(old, new, said) if _names_the_value(old, new, said) else _ends_the_topic(old, new, said)


def _ends_a_marriage(old: Claim, new: Claim) -> bool:
    is_a_divorce = bool(new.attribute) and new.value == [cues.DIVORCED] and old.who == new.who
    return is_a_divorce and old.has("defines") and old.value_type == "name" and " ".join(old.topic) in cues.SPOUSES


def _could_retract(old: Claim, new: Claim) -> bool:
    if not new.is_denial or old.is_denial or new.has("rule", "for_a_while", "goes_on") or _is_yet_to_come(new):
        return False
    if old.has("in_passing") and (old.has("vague") or len(old.topic) > _MAX_TOPIC + 1):
        return False
    happened_for_good = old.is_event and bool(old.verb) and stem(old.verb) not in OWNING
    return not happened_for_good and not any(falls_short(old, new) for falls_short in _SHORT_OF_AN_END)


def _is_yet_to_come(new: Claim) -> bool:
    """A promise to stop counts; a promise not to stop, or not to do something once, does not."""
    return new.has("future") and (new.has("negative") or not new.has("ends"))


def _ends_only_at_times(old: Claim, new: Claim) -> bool:
    return new.has("at_times") and not old.has("at_times")


def _ends_one_of_many(old: Claim, new: Claim) -> bool:
    """One marathon or one class is over, but whoever runs marathons or teaches classes goes on."""
    ended = new.topic if new.has("of_a_thing") or new.value_type else new.value
    if not (new.has("past", "of_a_thing") and ended) or old.value_type:
        return False
    return not {f"{ended[-1]}s", f"{ended[-1]}es"}.isdisjoint([*old.value, *old.topic])


def _leaves_the_relation(old: Claim, new: Claim) -> bool:
    """Whoever gives up nuts is as allergic to them as before."""
    return old.verb in lexicon.RELATIONS and not among([old.verb], [*frame(new), *new.value, *new.around])


def _only_leaves_for_now(old: Claim, new: Claim) -> bool:
    """One leaves a town or a dog for a day, but a firm for good."""
    is_a_body = old.attribute != HOME and (bool(old.attribute) or old.value_type == "name")
    return new.verb in cues.LEAVING and not is_a_body and lexicon.BODIES.isdisjoint(new.value[-1:])


def _only_halts(old: Claim, new: Claim) -> bool:
    """None of "Chrome died", "my phone died" and "I closed the Jira ticket" ends the use of the tool."""
    if not cues.DEAD.isdisjoint([new.verb, *new.value]) and not lexicon.RECHARGED.isdisjoint(new.topic):
        return True
    if new.verb not in cues.HALTING or old.verb or not subjects.of_value(old) or old.value_type != "name":
        return False
    is_of_a_part = new.has("qualified") and any(stem(word) not in _IN_ANY_ENDING for word in unshared(new, old))
    return is_of_a_part or (new.has("named") and new.who in old.value and not old.topic)


def _only_breaks_the_rule(old: Claim, new: Claim) -> bool:
    """That the tests were deleted doesn't end "always run the tests"."""
    return old.has("rule") and new.has("past") and new.verb in _DOING_AWAY


def _denies_another_doing(old: Claim, new: Claim) -> bool:
    """Whoever no longer walks the dog still has it, though "walked away" would be an ending."""
    is_a_doing = new.has("negative") and new.verb in _OTHER_DOINGS
    return is_a_doing and not among([new.verb], [*frame(old), *old.value])


def _stays_kin(old: Claim, new: Claim) -> bool:
    """A manager who quits is no longer one's manager, but a wife who quits is still one's wife."""
    if new.who not in old.value:
        return False
    ends_something_else = bool(new.attribute or without(new.value, [new.verb]))
    is_a_chore = new.verb in cues.CHORES | cues.CANCELLING and not cues.PEOPLE.isdisjoint(old.topic)
    return is_a_chore or (ends_something_else and not cues.DEAR.isdisjoint(old.topic))


_SHORT_OF_AN_END = (
    _ends_only_at_times,
    _ends_one_of_many,
    _leaves_the_relation,
    _only_leaves_for_now,
    _only_halts,
    _only_breaks_the_rule,
    _denies_another_doing,
    _stays_kin,
)


def _what_ends(new: Claim) -> list[str]:
    points_elsewhere = new.has("refers_back") or (new.has("vague") and not new.topic)
    value = [] if new.value_type == "time" and new.has("past") and new.topic else new.value  # it says only when
    words = [*frame(new), *value, *(new.around if points_elsewhere else [])]
    said = [word for word in dict.fromkeys(words) if stem(word) not in ENDING_STEMS]
    has_an_object = new.own and len(without(said, [new.verb, *cues.ENDING_WORDS])) > 1  # "stopped running Redis"
    return without(said, lexicon.LIGHT_GERUNDS) if has_an_object else said


def _not_in(old: Claim, said: list[str]) -> list[str]:
    on = subjects_of(old)
    return [word for word in without(said, [*frame(old), *old.value]) if on.isdisjoint(subjects.named_by([word]))]


def _unexplained(old: Claim, said: list[str]) -> list[str]:
    """The more of these, the likelier that something else has ended."""
    return [word for word in _not_in(old, said) if stem(word) not in _IN_ANY_ENDING and word not in _COUNTS]


def _has_the_value_as_subject(old: Claim, new: Claim) -> bool:
    """As in "Datadog is history", but not in "Sam used to love hiking"."""
    if new.who not in old.value or new.own or old.has("past") or (old.has("in_passing") and len(old.topic) > 1):
        return False
    return new.value == [new.verb] or stem(new.verb) in ENDING_STEMS or not _unexplained(old, [new.verb])


def _ends_its_subject(old: Claim, new: Claim, said: list[str]) -> bool:
    """As "we removed Varnish" ends "Varnish caches the pages"."""
    is_about_a_thing = not old.own and not old.attribute and old.who not in cues.PEOPLE
    return is_about_a_thing and old.who in said and new.own and not new.has("negative")


def _denies(old: Claim, new: Claim, said: list[str]) -> bool:
    """A denial must deny the same thing: "I don't like Acme" leaves "I work at Acme" standing."""
    is_about_one_time = new.has("past") and bool(new.verb) and new.verb not in lexicon.RELATIONS
    if is_about_one_time or new.has("qualified") or not old.value:
        return False
    return holds_all(said, old.value) and all(stem(word) in OWNING for word in _not_in(old, said))


def _names_the_value(old: Claim, new: Claim, said: list[str]) -> bool:
    if old.verb and same_word(old.verb, new.verb) and new.value and holds_all(old.value, new.value):
        return True  # "I play in a chess league", and then "I don't play chess now"
    telling = old.value if old.value_type else without(old.value, lexicon.EMPTY_HEADS)[-1:] or old.value
    return _has_the_value_as_subject(old, new) or (bool(telling) and holds_all(said, telling))


def _ends_the_value(old: Claim, new: Claim, said: list[str]) -> bool:
    denies_another_verb = new.has("negative") and new.verb in _unexplained(old, said)
    if denies_another_verb and not _has_the_value_as_subject(old, new):
        return False
    if new.verb in cues.COMPLETING and new.has("in_passing") and not old.value_type:
        return False
    if new.has("qualified") and new.verb in cues.LEAVING and _not_in(old, new.topic):  # "the Zoom call"
        return False
    if _outlasts(old, new) or _is_of_a_part(old, new) or are_contrasted(old, new):
        return False
    return len(_unexplained(old, said)) <= _leeway(old, new)


def _outlasts(old: Claim, new: Claim) -> bool:
    """A taste, a skill or a habit does not end when one thing is sold, finished or used up."""
    is_a_habit = is_open_ended(old.verb) and not old.has("ongoing", "past") and not old.value_type
    lasts = old.verb in lexicon.LIKING | lexicon.SKILLS or is_a_habit
    return lasts and new.has("past") and new.verb in (cues.COMPLETING if old.verb in lexicon.KEEPING else cues.USING_UP)


def _is_of_a_part(old: Claim, new: Claim) -> bool:
    """As "my bike light died" is of a bike, but "my gym membership lapsed" is of all that the gym was."""
    if old.value_type == new.value_type == "name" and among(new.value[:1], old.value) and without(new.value, old.value):
        return True  # "GitHub Projects"
    is_a_state = old.attribute or old.verb in lexicon.LIKING | lexicon.SKILLS
    if is_a_state and among([*new.topic, *new.value], _BESIDE_A_STATE):
        return True
    parts = [head for first, head in map(str.split, new.compounds) if holds_all(old.value, [first])]
    return bool(_unexplained(old, parts))


def _leeway(old: Claim, new: Claim) -> int:
    """How many words an ending may have that the old claim doesn't explain. Most show that it ends something else."""
    if new.has("refers_back") or (new.has("vague") and not new.has("in_passing")):
        return 3
    return int(_tells_of_a_post(old, new) and not new.has("qualified", "in_passing"))


def _tells_of_a_post(old: Claim, new: Claim) -> bool:
    """As "Lena left for Google" and "Lena doesn't work here any more" do."""
    names_the_next = new.has("changes") and new.value_type == "name" and not among(old.value, new.value)
    return names_the_next or (new.has("named") and bool(among([new.verb, *new.value], lexicon.POSTS)))


def _ends_the_topic(old: Claim, new: Claim, said: list[str]) -> bool:
    """As "I sold the car" ends "my car is a Kia", and "I quit smoking" ends "I smoke Camels"."""
    names_another_value = new.value_type in ("name", "number") and not holds_all(frame(old), new.value)
    is_a_setting = len(old.topic) <= _MAX_TOPIC and (bool(old.value_type) or old.has("defines", "definite"))
    is_a_setting = is_a_setting or (holds_all(said, old.topic) and not old.has("in_passing"))
    if names_another_value or (old.topic and not is_a_setting) or _unexplained(old, said):
        return False
    if new.verb in cues.LEAVING and not old.has("defines", "definite"):  # "I left it on the train"
        return False
    # "Ada quit" ends "Ada is on my team", and nothing else that is known of her.
    ended = heads(old) if old.has("definite") else without(heads(old), [old.who])
    ended = [*ended, old.verb] if new.own else ended
    if subjects_of(old) & subjects.named_by(said) and not old.has("of_a_thing") and new.verb not in cues.CHORES:
        return True
    return any(stem(word) not in _IN_ANY_ENDING for word in among(ended, said))
