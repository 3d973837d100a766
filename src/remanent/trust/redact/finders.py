"""Run the finders that a text has cues for."""

from remanent.trust.redact.assignments import ASSIGNMENT_CUES, find_assigned
from remanent.trust.redact.cards import find_cards
from remanent.trust.redact.key_blocks import find_key_blocks
from remanent.trust.redact.names import NAME_CUES
from remanent.trust.redact.places import find_placed, find_url_passwords
from remanent.trust.redact.prose import find_spoken
from remanent.trust.redact.scanning import MARKER, MASKED, Span, compiled, mentions
from remanent.trust.redact.tokens import find_tokens


def find(text: str, lowered: str, has_long_run: bool, has_many_digits: bool) -> list[Span]:
    if "[REDACTED:" in text:  # markers contain words such as "password", which must not act as names
        text = compiled(MARKER).sub(lambda marker: MASKED * len(marker[0]), text)
    spans: list[Span] = []
    if "PRIVATE KEY" in text:
        spans += find_key_blocks(text)
    if has_long_run:
        spans += find_tokens(text)
    if has_many_digits:
        spans += find_cards(text)
    spans += find_placed(text, lowered)
    if "://" in text:
        spans += find_url_passwords(text)
    if mentions(lowered, NAME_CUES):
        if mentions(text, ASSIGNMENT_CUES):
            spans += find_assigned(text)
        spans += find_spoken(text, lowered)
    return [(start, end, kind) for start, end, kind in spans if text[start:end].strip(MASKED)]
