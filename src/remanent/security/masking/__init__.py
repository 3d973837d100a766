"""Mask secrets before anything is stored, logged or sent to a model.

Finders report spans of the same text, and overlapping spans are masked as one, so no rule can cut another's secret
in half.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

from remanent.forking import no_fork
from remanent.security.masking.names import HARMLESS, NAME_CUES, NAME_FIELD, POSSIBLE, VALUE_FIELD, judge_name
from remanent.security.masking.replies import asked_for, masked_replies
from remanent.security.masking.scanning import (
    CONTEXT,
    FEWEST_CARD_DIGITS,
    FOREIGN_PASSWORDS,
    LOGIN_CUES,
    MARKER,
    MASKED,
    SHORTEST_TOKEN,
    Finder,
    Span,
    compiled,
    mask_spans,
    matches,
    mentions,
)
from remanent.security.masking.values import fits, is_placeholder, is_ticket

__all__ = ["asked_for", "mask", "mask_data", "masked_replies"]

_MOST_PASSES = 8

_PRINTABLE_AS_X = bytes(ord("x") if 32 < byte < 127 else 32 for byte in range(256))
_NOT_DIGITS = bytes(byte for byte in range(256) if not 48 <= byte <= 57)
_LONG_RUN = b"x" * SHORTEST_TOKEN
_PLACE_CUES = ("://", " -", "bearer ", "basic ", "identified ", " phrase", "mnemonic", "@tcp(")
_CONTEXT_CUES = (*NAME_CUES, *FOREIGN_PASSWORDS, *LOGIN_CUES, *_PLACE_CUES)


def mask(text: str) -> str:
    """Return the text with each secret replaced by `[REDACTED:kind]`. Masking again changes nothing."""
    # A marker makes new word boundaries, which can expose a secret that was glued to the first.
    for _ in range(_MOST_PASSES):
        spans = _find_secrets(text)
        if not spans:
            break
        text = mask_spans(text, spans)
    return text


def mask_data(value: Any) -> Any:
    """Return a copy of JSON-like data with every string masked, and every value under a secret name."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, Mapping):
        return _mask_mapping(value)
    if isinstance(value, list | tuple):
        items = [mask_data(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value


def _mask_mapping(mapping: Mapping[Any, Any]) -> dict[Any, Any]:
    masked: dict[Any, Any] = {}
    repeats: dict[str, int] = {}
    paired: str | None = None
    for key, value in mapping.items():
        new_key = stem = mask(key) if isinstance(key, str) else key
        while new_key != key and (new_key in masked or new_key in mapping):
            repeats[stem] = repeats.get(stem, 1) + 1
            new_key = f"{stem} ({repeats[stem]})"
        name = new_key
        if isinstance(key, str) and "val" in key.lower() and matches(VALUE_FIELD, key.lower()):
            name = paired = _paired_name(mapping) if paired is None else paired
        masked[new_key] = _mask_named(name, value) if isinstance(name, str) else mask_data(value)
    return masked


def _paired_name(mapping: Mapping[Any, Any]) -> str:
    """The name that a mapping gives to its value field; of several, the most secret."""
    names = (name for key, name in mapping.items() if isinstance(name, str) and matches(NAME_FIELD, str(key).lower()))
    return max(names, key=lambda name: judge_name(name[-CONTEXT:])[1], default="")


def _mask_named(name: str, value: Any) -> Any:
    kind, certainty = judge_name(name[-CONTEXT:])
    if certainty == HARMLESS or "[REDACTED:" in name or isinstance(value, bool) or value in (None, [], {}):
        return mask_data(value)
    if isinstance(value, str) and (matches(MARKER, value) or is_placeholder(value) or is_ticket(name, value)):
        return mask(value)
    if certainty > POSSIBLE or (isinstance(value, str | int) and fits(str(value), kind, certainty)):
        return f"[REDACTED:{kind}]"
    return mask_data(value)


def _find_secrets(text: str) -> list[Span]:
    encoded = text.encode("ascii", "replace")
    lowered = text.lower()
    has_long_run = _LONG_RUN in encoded.translate(_PRINTABLE_AS_X)
    has_many_digits = len(encoded.translate(None, _NOT_DIGITS)) >= FEWEST_CARD_DIGITS
    has_context = mentions(lowered, _CONTEXT_CUES)
    if not (has_long_run or has_many_digits or has_context):
        return []
    if "[REDACTED:" in text:  # markers contain words such as "password", which must not act as names
        text = compiled(MARKER).sub(lambda marker: MASKED * len(marker[0]), text)
    is_cued = {"always": True, "run": has_long_run, "digits": has_many_digits, "name": mentions(lowered, NAME_CUES)}
    spans = [span for cue, find in _finders() if is_cued[cue] for span in find(text, lowered)]
    return [(start, end, kind) for start, end, kind in spans if text[start:end].strip(MASKED)]


@cache
def _finders() -> tuple[tuple[str, Finder], ...]:
    """Each finder with the cue that it needs. An ordinary turn has none, so a short-lived process never loads them."""
    with no_fork:
        from remanent.security.masking import assignments, cards, places, prose, tables, tokens
    return (
        ("always", tokens.find_key_blocks),
        ("run", tokens.find_tokens),
        ("digits", cards.find_cards),
        ("always", places.find_placed),
        ("always", places.find_url_passwords),
        ("name", assignments.find_assigned),
        ("name", assignments.find_paired),
        ("name", prose.find_spoken),
        ("name", tables.find_columns),
        ("always", prose.find_logins),
    )
