"""A record's claims, and the tags by which the index finds it for them."""

from remanent.claims import subjects
from remanent.claims.attributes import noun_for
from remanent.claims.claim import USER, Claim
from remanent.claims.cues import SOMEONE
from remanent.claims.reading import statements
from remanent.claims.words import sense, word_at
from remanent.records import Record

STANDING = "standing"
"""Pinned, or a constraint: it goes into every context."""
HELD = "held"
ATTRIBUTED = "attributed"
_ANY_CHOICE = "choice"
_LONGEST_CLAIMING_NOTE = 1000


def is_fact(record: Record) -> bool:
    return record.kind == "semantic" and record.form in ("fact", "note")


def is_trusted(record: Record) -> bool:
    """Only what the user said, or has approved, may speak for them."""
    return record.origin == "user" or bool(record.details.get("approved"))


def claims_of(record: Record) -> list[Claim]:
    """A fact keeps its claim, which rests on the message around it. A note is read as it stands."""
    if "claims" in record.details:
        return [Claim(**fields) for fields in record.details["claims"]]
    if not is_fact(record) or len(record.text) > _LONGEST_CLAIMING_NOTE:
        return []
    return [statement.claim for statement in statements(record.text)]


def tags_of(record: Record) -> set[str]:
    tags = {STANDING} if record.pinned else set()
    details = record.details
    if details.get("held"):
        return {HELD}
    if details.get("closed_by") or details.get("corrected"):
        tags.update(outdates(source) for source in record.sources)
    if not is_fact(record) or details.get("repeats"):
        return tags
    claims = claims_of(record)
    tags.update(map(entity, _mentioned(claims)))
    for claim in claims:
        tags.update(bearing_keys(claim))
        if claim.has("constraint") and not claim.is_event and not claim.has("ends") and is_trusted(record):
            tags.add(STANDING)
        if claim.attribute and not claim.doubtful:
            tags |= {ATTRIBUTED, attribute(claim.who, claim.attribute)}
            tags |= {attribute("", claim.attribute)} if claim.own else set()
    return tags


def names_in(claims: list[Claim]) -> list[str]:
    """The people, places and systems that they name. A role, such as "my sister", is no name."""
    speakers = [claim.who.title() for claim in claims if claim.own and claim.who != USER]
    names = [name for claim in claims for name in claim.entities if not word_at(name).is_person]
    return list({name.casefold(): name for name in speakers + names}.values())


def _mentioned(claims: list[Claim]) -> set[str]:
    """All by which their fact can be asked for: names, parts of names, and roles."""
    whole = {name for claim in claims for name in (*claim.entities, claim.who)} - {"", SOMEONE}
    return whole.union(*map(str.split, whole))


def bearing_keys(claim: Claim, *, looking: bool = False) -> set[str]:
    """Two claims can bear on each other only if they share one of these."""
    keys = {f"said {claim.who} {' '.join(map(sense, claim.value))}"}
    if claim.is_event and not claim.has("ends", "negative", "amid_change") and claim.value_type != "name":
        return keys
    words = [*claim.topic, *claim.value, *claim.former, claim.verb, claim.attribute, *noun_for(claim.attribute)]
    words += [] if claim.own else [claim.who]
    words += claim.around if looking else []
    keys |= {f"about {sense(word)}" for word in words if word}
    on = (
        subjects.of_value(claim)
        | subjects.of_name([claim.who])
        | (subjects.hinted_by if looking and claim.is_news else subjects.named_by)(words)
    )
    on |= subjects.of_name(claim.next_value) if looking else frozenset()
    keys |= {f"subject {name}" for name in on}
    return keys | {_ANY_CHOICE} if _is_a_choice(claim) and (claim.is_news if looking else not claim.is_event) else keys


def _is_a_choice(claim: Claim) -> bool:
    """Such claims can be rivals with no word in common: "my browser is Chrome", and "I use Firefox now"."""
    is_the_speakers = claim.own or not claim.who
    return is_the_speakers and not claim.is_denial and (claim.value_type == "name" or not claim.topic)


def attribute(who: str, name: str) -> str:
    """With no `who`, the speaker's own."""
    return f"attribute {who and sense(who)} {name}"


def entity(name: str) -> str:
    return f"entity {name.casefold()}"


def outdates(source_id: str) -> str:
    return f"outdates {source_id}"
