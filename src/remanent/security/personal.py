"""What a user may ask to have masked besides secrets: email addresses, phone numbers, and patterns of their own."""

import os
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from remanent.errors import InvalidInput

Patterns = tuple[tuple[str, re.Pattern[str]], ...]

_NAMED = {
    "email": r"(?<![\w.+-])[\w.+-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d]{2,24}\b",
    # With a country code, a leading zero or the usual grouping; so not a date, an amount or a plain number.
    "phone": r"(?<![\w.,/+-])(?:\+\d(?:[ .()-]{0,2}\d){7,14}|\(?0\d(?:[ .()-]{0,2}\d){7,10}"
    r"|(?:1[ .-])?\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})(?![\w-]|[.,:]\d)",
}
_DATE = re.compile(r"\d\d[.-]\d\d[.-]\d{4}(?: \d\d)?")


def patterns(chosen: Sequence[str] | None) -> Patterns:
    """From "email", "phone" and regular expressions; by default those in REMANENT_MASK, one a line."""
    if chosen is None:
        given = os.environ.get("REMANENT_MASK", "")
        chosen = given.split(",") if set(given.replace(" ", "").split(",")) <= _NAMED.keys() else given.splitlines()
        chosen = [each.strip() for each in chosen if each.strip()]
    try:
        names = [chosen] if isinstance(chosen, str) else chosen
        return tuple(
            (name, re.compile(_NAMED[name])) if name in _NAMED else ("custom", re.compile(name)) for name in names
        )
    except (re.error, TypeError) as error:
        raise InvalidInput(f'`mask` is a list of "email", "phone" and regular expressions ({error}).') from error


def mask_personal(value: Any, chosen: Patterns) -> Any:
    """In a text, or in every string of some JSON."""
    if isinstance(value, dict):
        return {mask_personal(key, chosen): mask_personal(inner, chosen) for key, inner in value.items()}
    if isinstance(value, list):
        return [mask_personal(inner, chosen) for inner in value]
    for name, pattern in chosen if isinstance(value, str) else ():
        value = pattern.sub(partial(_mark, name), value)
    return value


def _mark(name: str, found: re.Match[str]) -> str:
    is_harmless = not found[0] or (name == "phone" and _DATE.fullmatch(found[0]))
    return found[0] if is_harmless else f"[REDACTED:{name}]"
