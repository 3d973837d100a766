"""How much a memory is likely to matter later, from 0 to 1, judged from its words alone."""

from remanent.claims import chatter, cues
from remanent.claims.claim import USER, Claim
from remanent.language.words import chunks, terms

_WEIGHTY = frozenset(term.id for word in cues.WEIGHTY for term in terms(word))
_SLIGHT = frozenset(term.id for word in chatter.SMALL_TALK for term in terms(word))


def importance_of(text: str) -> float:
    pieces = chunks(text[:400])
    held = {term.id for piece in pieces for term in piece.terms} - _SLIGHT
    personal = any(piece.first_person for piece in pieces) or USER in text[:12]
    return round(
        0.1 + 0.05 * min(len(held), 4) + 0.15 * (personal and bool(held)) + 0.25 * min(len(held & _WEIGHTY), 2), 2
    )


def importance_of_fact(text: str, claim: Claim) -> float:
    least = 0.9 if claim.has("constraint") else 0.7 if claim.attribute else 0.5 if claim.value_type else 0.0
    return round(max(importance_of(text), least, 0.25) - 0.15 * claim.is_event, 2)
