"""What all finders share.

Patterns are strings so that importing compiles nothing. To stay linear, each unbounded repeat either starts at a
boundary or cannot run past the place where the next attempt would start. NUL stands for text already masked.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

Span = tuple[int, int, str]  # start, end, kind
Finder = Callable[[str, str], Iterator[Span]]  # takes the text, and the same in lower case for finding cues

MARKER = r"\[REDACTED:[a-z-]{1,20}\]"
MASKED = "\0"
CONTEXT = 40
SHORTEST_TOKEN = 20
FEWEST_CARD_DIGITS = 14
LOGIN_CUES = ("login", "logon", "log in", "sign in")
FOREIGN_PASSWORDS = ("contraseña", "senha", "wachtwoord", "пароль", "密码", "パスワード")  # those without "pass"


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


@cache
def compiled(source: str) -> re.Pattern[str]:
    return re.compile(source, 0 if source.startswith("(?u)") else re.ASCII)


def matches(source: str, text: str) -> bool:
    return compiled(source).fullmatch(text) is not None


def follows(source: str, text: str, position: int, within: int = CONTEXT) -> bool:
    return compiled(source).search(text[max(0, position - within) : position]) is not None


def mentions(lowered: str, cues: tuple[str, ...]) -> bool:
    for cue in cues:  # noqa: SIM110 - any() would double the cost of an ordinary turn
        if cue in lowered:
            return True
    return False


def mask_spans(text: str, spans: list[Span]) -> str:
    """Replace each span with its marker, and overlapping spans with one."""
    pieces: list[str] = []
    done = 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= done:
            pieces += text[done:start], f"[REDACTED:{kind}]"
        done = max(done, end)
    return "".join(pieces) + text[done:]
