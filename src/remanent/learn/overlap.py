"""What two claims have in common, by their words alone."""

from collections.abc import Iterable
from dataclasses import replace

from remanent.claims import cues, grammar, lexicon, subjects
from remanent.claims.attributes import ATTRIBUTES, hints_for, noun_for
from remanent.claims.claim import Claim
from remanent.claims.words import sense, stems
from remanent.language.words import stem

_OPPOSITES = [set(map(sense, words.split())) for words in lexicon.OPPOSITES]
OWNING = stems(lexicon.OWNING)
_ONE_AT_A_TIME = stems(lexicon.ONE_AT_A_TIME)
_MANY_VERBS, _MANY_NOUNS = stems(lexicon.MANY_VERBS), stems(lexicon.MANY_NOUNS)


def same_word(first: str, second: str) -> bool:
    return sense(first) == sense(second)


def without(words: Iterable[str], others: Iterable[str]) -> list[str]:
    senses = set(map(sense, others))
    return [word for word in words if word and sense(word) not in senses]


def among(words: Iterable[str], others: Iterable[str]) -> list[str]:
    senses = set(map(sense, others))
    return [word for word in words if word and sense(word) in senses]


def holds_all(words: Iterable[str], wanted: Iterable[str]) -> bool:
    return not without(wanted, words)


def is_code(word: str) -> bool:
    return any(map(str.isdigit, word))


def is_open_ended(verb: str) -> bool:
    """Whether one goes on doing it to old things when one starts on new ones, as with liking and speaking."""
    return stem(verb) in _MANY_VERBS and stem(verb) not in OWNING


def is_one_at_a_time(verb: str) -> bool:
    return stem(verb) in _ONE_AT_A_TIME


def telling(claim: Claim) -> list[str]:
    """The words that name a thing of which there is one at a time."""
    nouns = [word for word in heads(claim) if stem(word) not in _MANY_NOUNS]
    return nouns if not claim.verb or stem(claim.verb) in _MANY_VERBS else [*nouns, claim.verb]


def frame(claim: Claim) -> list[str]:
    """All that it says but its value."""
    return [*claim.topic, claim.verb] if claim.verb else claim.topic


def unshared(claim: Claim, other: Claim) -> list[str]:
    """The words of its topic that the other lacks."""
    return without(claim.topic, frame(other))


def heads(claim: Claim) -> list[str]:
    """Its topic without the words that only qualify another: a job queue is a queue, and no job."""
    qualifiers = {first for first, second in map(str.split, claim.compounds) if second not in lexicon.EMPTY_HEADS}
    return [word for word in claim.topic if word not in qualifiers]


def is_hinted_at(attribute: str, claim: Claim) -> bool:
    """Whether its message has a word that goes with the attribute. Home insurance says nothing of a home."""
    qualifiers = without(claim.topic, heads(claim))
    return bool(among(hints_for(attribute), without([*frame(claim), *claim.around], qualifiers)))


def is_linked_as(attribute: str, claim: Claim) -> bool:
    """Whether its value follows the preposition that goes with the attribute."""
    return bool(claim.link) and attribute in ATTRIBUTES and claim.link == ATTRIBUTES[attribute].link


def subjects_of(claim: Claim) -> subjects.Subjects:
    """Its topic outranks its value: "I live in Halifax" is not about a bank."""
    if claim.attribute:
        return subjects.named_by(noun_for(claim.attribute))
    nouns = [*heads(claim), claim.verb, *([] if claim.value_type or claim.topic else claim.value[-1:])]
    by_topic, by_value = subjects.named_by(nouns), subjects.of_value(claim)
    agreed = by_value & subjects.hinted_by(frame(claim))
    return agreed or by_topic or (frozenset() if claim.has("qualified") else by_value)


def are_of_one_subject(old: Claim, new: Claim) -> bool:
    """Whether the new value is a well-known one of the old claim's subject."""
    known = subjects.of_value(new)
    if not known or (not old.value_type and len(old.topic) > 2):
        return False
    return bool(known & subjects_of(old) & (subjects_of(new) | subjects.hinted_by(frame(new))))


def has_its_own_use(claim: Claim, other: Claim, on: subjects.Subjects) -> bool:
    """Whether it says what its value is for, in words that neither the subject nor the other message has."""
    words = without(claim.topic, [*frame(other), *other.around, *lexicon.EMPTY_HEADS])
    return any(on.isdisjoint(subjects.hinted_by([word])) for word in words)


def touches_the_subject(old: Claim, new: Claim) -> bool:
    return bool(subjects_of(old) & subjects.hinted_by([*heads(new), new.verb, *new.around]))


def have_one_topic(old: Claim, new: Claim) -> bool:
    return not unshared(old, new) and not unshared(new, old)


def differ_twice(old: Claim, new: Claim) -> bool:
    """A meeting with Sara on Monday, and one with Omar on Friday."""
    return bool(old.next_value and new.next_value) and not holds_all(old.next_value, new.next_value)


def says_what_it_does(old: Claim, new: Claim) -> bool:
    """Of a thing, where the old claim said what it is."""
    return old.has("defines") and new.has("of_a_thing") and not new.has("defines", "changes")


def shared(old: Claim, new: Claim) -> list[str]:
    """The words of the old topic that the new one has, if a head is among them."""
    if not old.topic:  # "we deploy on ...", and then "deploys are on ..."
        return among(heads(new), [old.verb])
    common = among(old.topic, frame(new))
    return common if among(common, heads(old)) else []


def same_owner(old: Claim, new: Claim) -> bool:
    return old.who == new.who or _may_belong_to(old, new) or _may_belong_to(new, old)


def _may_belong_to(claim: Claim, other: Claim) -> bool:
    """What is nobody's in particular may be the speaker's, and a capital can make a thing look like a person."""
    if not claim.who:
        is_their_setting = other.has("of_a_thing") and claim.has("changes") and claim.value_type in ("number", "time")
        return other.own or other.who in claim.topic or (is_their_setting and bool(shared(other, claim)))
    if claim.has("of_a_thing") and not claim.own and other.own:  # "the dog's walker", and then "my new dog walker"
        return claim.who in other.topic and claim.who not in claim.topic
    is_thing = not (claim.own or claim.who in cues.PEOPLE or claim.attribute or other.attribute)
    return is_thing and other.own and claim.who in other.topic


def are_contrasted(old: Claim, new: Claim) -> bool:
    """Whether they are about different things by one name, as a staging database and a production database are."""
    are_numbered_apart = all(any(map(is_code, without(a.topic, b.topic))) for a, b in ((old, new), (new, old)))
    are_start_and_end = old.value_type == "number" and (old.verb in lexicon.CLOSING) != (new.verb in lexicon.CLOSING)
    return (
        are_numbered_apart
        or are_start_and_end
        or _are_opposed(old, new)
        or any(_is_another(compound, old, new) for compound in new.compounds)
    )


def _are_opposed(old: Claim, new: Claim) -> bool:
    """One is of the desktop and one of the laptop, or one is for work and one is personal."""
    before, after = set(map(sense, old.topic)), set(map(sense, [*new.topic, *new.around]))
    return any(before & words and after & words and not before & after & words for words in _OPPOSITES)


def _is_another(compound: str, old: Claim, new: Claim) -> bool:
    qualifier, head = compound.split()
    known = [*frame(old), *old.value, old.who]
    if holds_all(known, [head]) and not holds_all(known, [qualifier]):
        return not _is_the_usual_one(qualifier, old) or heads(old) != old.topic
    if holds_all(known, [head]) or head in lexicon.EMPTY_HEADS:
        return False
    if (old.has("defines") or old.attribute) and among([qualifier], [*heads(old), *noun_for(old.attribute)]):
        return True  # "phone", "phone case"
    other_heads = [second for first, second in map(str.split, old.compounds) if same_word(first, qualifier)]
    return not holds_all([*new.topic, *new.around, *lexicon.EMPTY_HEADS], other_heads)  # "work phone", "work laptop"


def _is_the_usual_one(qualifier: str, old: Claim) -> bool:
    return qualifier in lexicon.SAME_ONE or any(
        f"{qualifier} {noun}" in lexicon.GOES_WITHOUT_SAYING for noun in old.topic
    )


def without_other_news(old: Claim, new: Claim) -> Claim:
    """In "I moved to Ghent. I love cycling", the move says nothing of what else the user loves."""
    matter, is_news_itself = new.what_changed, new.has("new", "begins") and not is_open_ended(old.verb)
    if not matter or is_news_itself:
        return new
    of_old = [old.who, *frame(old), *old.value, *hints_for(old.attribute), *noun_for(old.attribute)]
    is_on_the_subject = subjects_of(old) & (subjects.hinted_by(matter) | subjects.of_name(matter))
    if is_on_the_subject or among([*of_old, *new.topic, *new.value], matter):
        return new
    alone = replace(new, marks=[mark for mark in new.marks if mark != "amid_change"])
    return alone if alone.is_news else replace(alone, around=[])


def aligned(old: Claim, new: Claim) -> tuple[Claim, Claim]:
    """Each as it reads beside the other, which may show that what was taken for its value is its topic."""
    old, new = _turned(old, new), _turned(new, old)
    old, new = _with_next_value(old, new), _with_next_value(new, old)
    return _narrowed(old, new), _narrowed(new, old)


def _turned(claim: Claim, other: Claim) -> Claim:
    """Beside "our DNS is on Route 53", the value of "Cloudflare does our DNS" is its subject."""
    if not claim.has("named") or claim.attribute or claim.who in (other.who, *other.topic):
        return claim
    topic = without([*claim.value, *claim.topic], [claim.who])
    turned = replace(claim, who="", value=[claim.who], value_type="name", topic=topic)
    if claim.is_news and (are_of_one_subject(other, turned) or _does_the_job(claim, other)):
        return turned
    if claim.value_type and not among(claim.value, other.topic):  # "Ben has a new coach, Viktor"
        return claim
    takes_a_part = claim.has("definite") or (claim.has("changes", "new") and not other.has("named"))
    names_the_topic = takes_a_part and bool(among(topic, [*frame(other), *other.value]))
    follows_the_topic = claim.has("amid_change") and bool(among(claim.around, telling(other)))
    if not (names_the_topic or follows_the_topic) or is_open_ended(claim.verb):
        return claim
    return turned


def _does_the_job(claim: Claim, other: Claim) -> bool:
    """As whoever "teaches me piano now" does that of "my piano teacher"."""
    doers = [noun for noun in heads(other) if noun.endswith(grammar.DOER_ENDINGS)]
    is_the_doing = bool(claim.verb) and any(noun.startswith(stem(claim.verb)) for noun in doers)
    return is_the_doing and bool(among([*claim.value, *claim.topic], other.topic))


def _with_next_value(claim: Claim, other: Claim) -> Claim:
    """In "we run CI on Drone", the first name is the topic if the other claim has it too."""
    known = [*other.topic, *other.value]
    if not claim.next_value or holds_all(known, claim.next_value):
        return claim
    is_rescheduled = claim.value_type != claim.next_type == other.value_type == "time" and other.has("changes")
    is_the_rival = claim.is_news and claim.next_type == "name" and not are_of_one_subject(other, claim)
    is_the_rival = is_the_rival and not subjects.of_name(claim.next_value).isdisjoint(subjects_of(other))
    if not (holds_all(known, claim.value) or is_the_rival or (is_rescheduled and shared(claim, other))):
        return claim
    topic = claim.value + without(claim.topic, claim.next_value)
    return replace(claim, value=claim.next_value, value_type=claim.next_type, topic=topic)


def _narrowed(claim: Claim, other: Claim) -> Claim:
    """What two values have in common is their topic: "Python 3.9" and "Python 3.12", "free plan" and "Pro plan"."""
    own = without(claim.value, other.value + other.topic)
    if claim.value_type == "name" and other.value_type == "number":  # "Python 3.9", and then "3.12"
        own = [word for word in own if word[0].isdigit()]
    if not own or own == claim.value or claim.attribute:
        return claim
    value_type = "number" if claim.value_type == "name" and all(map(is_code, own)) else claim.value_type
    return replace(claim, value=own, value_type=value_type, topic=claim.topic + without(claim.value, own))
