"""A text's importance, from 0 to 1, until the fact model has read it. A write never waits for a model."""

from remanent.language.words import chunks


def prior_importance(text: str) -> float:
    pieces = chunks(text[:400])
    held = {term.id for piece in pieces for term in piece.terms}
    return round(0.1 + 0.05 * min(len(held), 4) + 0.1 * (bool(held) and any(piece.first_person for piece in pieces)), 2)
