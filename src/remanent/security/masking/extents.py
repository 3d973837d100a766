"""Where a value that follows a secret's name ends."""

import re

from remanent.security.masking.names import CERTAIN
from remanent.security.masking.scanning import Span, compiled
from remanent.security.masking.values import ORDINARY_WORDS, could_be_chosen, fits, is_placeholder

QUOTED = (
    r'''[bru]?(?:"""(.+?)"""|\\"((?:[^"\n\\]|\\[^"\n])*)\\"|"((?:[^"\n\\]|\\.)*)"|'((?:[^'\n\\]|\\.|'')*)'(?!\w)'''
    r"|`([^`\n]*)`|“([^“”\n]*)”|‘([^‘’\n]*)’|\*\*([^*\s]+)\*\*)"
)
# Punctuation ends a bare value only where it reads as a delimiter, so a password that contains some goes whole.
_BARE_END = (
    r"""\s|[;&,](?=[\w.-]{1,40}[=:]|[A-Z]\w{1,20} \w{1,20}=|["'\s]|$)|\\?["'`](?!\w)|</|\\n(?=\w{1,40}[=:]|["'])"""
)
_CLAUSE_END = (
    r"""[ \t]*+(?:$|[\r\n#;&"'`)]|\\n|[.,!?](?:\s|$)|(?:and|but|so|if|now|btw|please|by the way)\b|[(—–]|- )"""
)
_PHRASE = r"[A-Za-z0-9]++(?: [A-Za-z0-9]++){1,7}(?=[.!]?[ \t]*(?:$|[\r\n]))"
_MESSAGE = r"(?i)pass(?:word|phrase)|\b(?:key|token|secret|required|invalid|must|please)\b|^ | $"


def quoted_span(quoted: re.Match[str], kind: str, certainty: int) -> Span | None:
    group = quoted.lastindex or 0
    value = quoted[group]
    if is_placeholder(value) or value.lower() in ORDINARY_WORDS:
        return None
    if " " in value:
        is_secret = certainty == CERTAIN and not compiled(_MESSAGE).search(value)
    else:
        is_secret = certainty == CERTAIN or fits(value, kind, certainty)
    return (*quoted.span(group), kind) if is_secret else None


def bare_value(text: str, start: int, limit: int) -> str:
    end = compiled(_BARE_END).search(text, start, limit)
    value = text[start : end.start() if end else limit].rstrip(".,")
    if value.endswith("):"):  # the end of a function signature
        value = value[:-1]
    for opener, closer in ("()", "{}", "[]", "()"):
        surplus = value.count(closer) - value.count(opener)
        if surplus > 0:
            value = value[: max(len(value.rstrip(closer)), len(value) - surplus)]
    return value


def bare_span(text: str, start: int, kind: str) -> Span:
    return start, start + len(bare_value(text, start, len(text))), kind


def phrase_span(text: str, start: int) -> Span | None:
    phrase = compiled(_PHRASE).match(text, start)
    if not phrase:
        return None
    words = phrase[0].split()
    # Long passphrases may open with an ordinary word; sentences have several.
    rest = words[1:] if len(words) >= 4 and len(words[0]) > 4 else words
    is_passphrase = len(words) >= 3 and all(map(could_be_chosen, rest))
    return (*phrase.span(), "password") if is_passphrase else None


def is_clause_end(text: str, position: int) -> bool:
    return compiled(_CLAUSE_END).match(text, position) is not None
