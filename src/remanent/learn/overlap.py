"""What two claims have in common, by their words alone."""

from collections.abc import Iterable
from dataclasses import replace

from remanent.claims import cues, lexicon
from remanent.claims.attributes import hints_for, noun_for
from remanent.claims.claim import Claim
from remanent.claims.words import sense, stems
from remanent.language.words import stem

OWNING = stems(lexicon.OWNING)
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
        return other.own or other.who in claim.topic
    is_thing = not (claim.own or claim.who in cues.PEOPLE or claim.attribute or other.attribute)
    return is_thing and other.own and claim.who in other.topic


def are_contrasted(old: Claim, new: Claim) -> bool:
    """Whether they are about different things by one name, as a staging database and a production database are."""
    are_numbered_apart = all(any(map(is_code, without(a.topic, b.topic))) for a, b in ((old, new), (new, old)))
    return are_numbered_apart or any(_is_another(compound, old, new) for compound in new.compounds)


def _is_another(compound: str, old: Claim, new: Claim) -> bool:
    qualifier, head = compound.split()
    known = [*frame(old), *old.value]
    if holds_all(known, [head]) and not holds_all(known, [qualifier]):
        return qualifier not in lexicon.SAME_ONE or heads(old) != old.topic
    if holds_all(known, [head]) or head in lexicon.EMPTY_HEADS:
        return False
    if (old.has("defines") or old.attribute) and among([qualifier], [*heads(old), *noun_for(old.attribute)]):
        return True  # "phone", "phone case"
    other_heads = [second for first, second in map(str.split, old.compounds) if same_word(first, qualifier)]
    return not holds_all([*new.topic, *new.around, *lexicon.EMPTY_HEADS], other_heads)  # "work phone", "work laptop"


def aligned(old: Claim, new: Claim) -> tuple[Claim, Claim]:
    """Each as it reads beside the other, which may show that what was taken for its value is its topic."""
    old, new = _turned(old, new), _turned(new, old)
    old, new = _with_next_value(old, new), _with_next_value(new, old)
    return _narrowed(old, new), _narrowed(new, old)


def _turned(claim: Claim, other: Claim) -> Claim:
    """Beside "our DNS is on Route 53", the value of "Cloudflare does our DNS" is its subject."""
    if not claim.has("named") or claim.attribute or claim.who in (other.who, *other.topic):
        return claim
    if claim.value_type and not among(claim.value, other.topic):  # "Ben has a new coach, Viktor"
        return claim
    topic = without([*claim.value, *claim.topic], [claim.who])
    takes_a_part = claim.has("definite") or (claim.has("changes", "new") and not other.has("named"))
    names_the_topic = takes_a_part and bool(among(topic, [*frame(other), *other.value]))
    follows_the_topic = claim.has("amid_change") and bool(among(claim.around, telling(other)))
    if not (names_the_topic or follows_the_topic) or is_open_ended(claim.verb):
        return claim
    return replace(claim, who="", value=[claim.who], value_type="name", topic=topic)


def _with_next_value(claim: Claim, other: Claim) -> Claim:
    """In "we run CI on Drone", the first name is the topic if the other claim has it too."""
    known = [*other.topic, *other.value]
    if not claim.next_value or not holds_all(known, claim.value) or holds_all(known, claim.next_value):
        return claim
    topic = claim.value + without(claim.topic, claim.next_value)
    return replace(claim, value=claim.next_value, value_type=claim.next_type, topic=topic)


def _narrowed(claim: Claim, other: Claim) -> Claim:
    """What two values have in common is their topic: "Python 3.9" and "Python 3.12", "free plan" and "Pro plan"."""
    own = without(claim.value, other.value + other.topic)
    if not own or own == claim.value or claim.attribute:
        return claim
    value_type = "number" if claim.value_type == "name" and all(map(is_code, own)) else claim.value_type
    return replace(claim, value=own, value_type=value_type, topic=claim.topic + without(claim.value, own))
