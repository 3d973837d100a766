"""Mask secrets before anything is stored, logged or sent to a model.

Finders report spans of the same text, and overlapping spans are masked as one, so no rule can cut another's secret
in half.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

from remanent.trust import secret_rules as rules

__all__ = ["mask", "mask_data"]

_Span = tuple[int, int, str]  # start, end, kind

# How strongly a name implies that its value is secret.
_HARMLESS, _POSSIBLE, _LIKELY, _CERTAIN = range(4)

_MARKER = r"\[REDACTED:[a-z-]{1,20}\]"
_MASKED = "\0"
_MOST_PASSES = 8
_JUDGED_LENGTH = 200  # judging only the start of a value keeps rejection linear
_CONTEXT = 40

_PRINTABLE_AS_X = bytes(ord("x") if 32 < byte < 127 else 32 for byte in range(256))
_NOT_DIGITS = bytes(byte for byte in range(256) if not 48 <= byte <= 57)
_LONG_RUN = b"x" * rules.SHORTEST_TOKEN
_CONTEXT_CUES = (*rules.NAME_CUES, "://", " -", "bearer ", "basic ", "identified ")


def mask(text: str) -> str:
    """Return the text with each secret replaced by `[REDACTED:kind]`. Masking again changes nothing."""
    # A marker makes new word boundaries, which can expose a secret that was glued to the first.
    for _ in range(_MOST_PASSES):
        spans = _find_secrets(text)
        if not spans:
            break
        text = _replace(text, spans)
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
    for key, value in mapping.items():
        new_key = stem = mask(key) if isinstance(key, str) else key
        while new_key != key and (new_key in masked or new_key in mapping):
            repeats[stem] = repeats.get(stem, 1) + 1
            new_key = f"{stem} ({repeats[stem]})"
        name = mapping.get("name", mapping.get("key")) if key == "value" else new_key
        masked[new_key] = _mask_named(name, value) if isinstance(name, str) else mask_data(value)
    return masked


def _mask_named(name: str, value: Any) -> Any:
    kind, certainty = _judge_name(name[-_CONTEXT:])
    if certainty == _HARMLESS or "[REDACTED:" in name or isinstance(value, bool) or value in (None, [], {}):
        return mask_data(value)
    if isinstance(value, str) and (_is(_MARKER, value) or _is_placeholder(value)):
        return mask(value)
    if certainty > _POSSIBLE or (isinstance(value, str | int) and _fits(str(value), kind, certainty)):
        return f"[REDACTED:{kind}]"
    return mask_data(value)


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.ASCII if source != rules.PLAIN_WORDS else 0)


def _is(source: str, text: str) -> bool:
    return _pattern(source).fullmatch(text) is not None


def _follows(source: str, text: str, position: int) -> bool:
    return _pattern(source).search(text[max(0, position - _CONTEXT) : position]) is not None


def _mentions(lowered: str, cues: tuple[str, ...]) -> bool:
    for cue in cues:  # noqa: SIM110 - any() would double the cost of an ordinary turn
        if cue in lowered:
            return True
    return False


def _find_secrets(text: str) -> list[_Span]:
    encoded = text.encode("ascii", "replace")
    lowered = text.lower()
    has_long_run = _LONG_RUN in encoded.translate(_PRINTABLE_AS_X)
    has_many_digits = len(encoded.translate(None, _NOT_DIGITS)) >= rules.FEWEST_CARD_DIGITS
    has_context = _mentions(lowered, _CONTEXT_CUES)
    if not (has_long_run or has_many_digits or has_context):
        return []

    if "[REDACTED:" in text:  # markers contain words such as "password", which must not act as names
        text = _pattern(_MARKER).sub(lambda marker: _MASKED * len(marker[0]), text)
    spans: list[_Span] = []
    if "PRIVATE KEY" in text:
        spans += _key_blocks(text)
    if has_long_run:
        spans += _tokens(text)
    if has_many_digits:
        spans += _cards(text)
    if has_long_run or " -" in text or _mentions(lowered, rules.PLACE_CUES):
        spans += _placed(text, lowered)
    if "://" in text:
        spans += _url_passwords(text)
    if _mentions(lowered, rules.NAME_CUES):
        if _mentions(text, rules.ASSIGNMENT_CUES):
            spans += _assigned(text)
        spans += _spoken(text, lowered)
    return [(start, end, kind) for start, end, kind in spans if text[start:end].strip(_MASKED)]


def _replace(text: str, spans: list[_Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= done:
            pieces += text[done:start], f"[REDACTED:{kind}]"
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _tokens(text: str) -> Iterator[_Span]:
    runs = list(_pattern(rules.LONG_RUN).finditer(text))
    candidates = " ".join(run[0] for run in runs).lower()
    for kind, cues, shape in rules.TOKEN_SHAPES:
        if _mentions(candidates, cues):
            pattern = _pattern(f"{rules.TOKEN_START}(?:{shape}){rules.TOKEN_TAIL}")
            for run in runs:
                for match in pattern.finditer(text, *run.span()):
                    if not match[0].lower().endswith("x" * 12):  # the usual stand-in in documentation
                        yield *match.span(), kind


def _placed(text: str, lowered: str) -> Iterator[_Span]:
    for kind, cues, source in rules.PLACES:
        if _mentions(lowered, cues):
            for match in _pattern(source).finditer(text):
                group = match.lastindex or 0
                if not _is_placeholder(match[group]):
                    yield *match.span(group), kind


def _url_passwords(text: str) -> Iterator[_Span]:
    for match in _pattern(rules.URL_PASSWORD).finditer(text):
        rest = match["rest"]
        host = _pattern(rules.URL_HOST).search(rest)
        length = host.start() if host else rest.rfind("@")
        is_web = _follows(r"(?:https?|wss?)$", text, match.start())
        is_port = is_web and _pattern(r"(?:\d{1,5}|\$?\{\w+\})[/?#]").match(rest)
        if length > 0 and not is_port and not _is_placeholder(rest[:length]):
            yield match.start("rest"), match.start("rest") + length, "password"


def _key_blocks(text: str) -> Iterator[_Span]:
    edges = list(_pattern(rules.KEY_BLOCK_EDGE).finditer(text))
    for index, edge in enumerate(edges):
        previous = edges[index - 1] if index else None
        if edge[1] == "BEGIN":
            limit = edges[index + 1].start() if index + 1 < len(edges) else len(text)
            if body := _pattern(rules.KEY_BLOCK_BODY).match(text, edge.end(), limit):
                yield edge.start(), body.end(), "private-key"
            continue
        before = text[previous.end() if previous else 0 : edge.start()]
        if previous and previous[1] == "BEGIN" and _pattern(rules.KEY_MATERIAL).search(before):
            yield previous.start(), edge.end(), "private-key"
        elif body := _pattern(rules.KEY_BLOCK_BODY_REVERSED).match(before[::-1]):
            yield edge.start() - body.end(), edge.end(), "private-key"


def _cards(text: str) -> Iterator[_Span]:
    for match in _pattern(rules.CARD).finditer(text):
        for number in (match[1] + match[3], match[1]):
            digits = "".join(filter(str.isdigit, number))
            if _is(rules.CARD_ISSUER, digits) and _passes_luhn(digits):
                if not _follows(rules.NOT_A_CARD_LABEL, text, match.start()):
                    yield match.start(), match.start() + len(number), "card"
                break


def _passes_luhn(digits: str) -> bool:
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (doubled + sum(map(int, digits[::-2]))) % 10 == 0


@lru_cache(maxsize=1024)
def _judge_name(name: str) -> tuple[str, int]:
    """The kind of secret that a name suggests, and how certainly."""
    if not _mentions(name.lower(), rules.NAME_CUES):
        return "", _HARMLESS
    words = [word.lower() for word in _pattern(rules.NAME_WORD).findall(name)]
    while words and words[-1] in rules.NAME_SUFFIXES:
        words.pop()
    qualifier, last = ["", "", *words][-2:]
    if qualifier in rules.HARMLESS_QUALIFIERS:
        return "", _HARMLESS
    if last.endswith(rules.PASSWORD_ENDINGS) or last == "sshpass":
        return "password", _CERTAIN
    if last in rules.PASSWORD_ABBREVIATIONS:
        is_certain = last != "pass" or qualifier in rules.PASSWORD_OWNERS or (name.isupper() and bool(qualifier))
        return "password", _CERTAIN if is_certain else _POSSIBLE
    if last in rules.PIN_NAMES:
        return "pin", _POSSIBLE
    if last.endswith("secret") or last == "secrets":
        return "secret", _CERTAIN if last != "secrets" and (name.isupper() or name.lower() != "secret") else _LIKELY
    if last.endswith("token"):
        is_certain = (last.removesuffix("token") or qualifier) in rules.TOKEN_QUALIFIERS
        return "token", _CERTAIN if is_certain else _LIKELY
    if last.endswith(("key", "keys")):
        if (last.removesuffix("s").removesuffix("key") or qualifier) in rules.KEY_QUALIFIERS:
            return "private-key" if qualifier == "private" else "api-key", _CERTAIN
        if last == "key":
            return "api-key" if qualifier and name.isupper() else "key", _POSSIBLE
    if last in rules.TOKEN_NAMES:
        return "token", _LIKELY
    return ("token", _POSSIBLE) if last == "auth" else ("", _HARMLESS)


def _is_placeholder(value: str) -> bool:
    return len(value) <= _JUDGED_LENGTH and _is(rules.PLACEHOLDER, value)


def _is_reference(value: str, *, expects_literal: bool) -> bool:
    """Whether an unquoted value points to a secret. Where code is unexpected, `Summer(2024)` is no call."""
    if _is_placeholder(value):
        return True
    if expects_literal and not _pattern(rules.UNMISTAKABLE_CODE).search(value):
        return False
    return _is(rules.CODE, value) or _is(rules.ATTRIBUTE, value)


def _looks_generated(value: str, shortest: int) -> bool:
    """Whether the value switches between letters, digits and case more often than names do."""
    value = value[:_JUDGED_LENGTH]
    if len(value) < shortest or not _is(rules.GENERATED, value):
        return False
    switches = len(_pattern(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))").findall(value))
    return switches >= max(2, len(value) // 16)


def _fits(value: str, kind: str, certainty: int) -> bool:
    """Whether the value is unusual enough to be the secret that its name suggests."""
    if kind == "pin":
        return _is(r"\d{3,8}", value)
    if kind == "password":
        if certainty == _POSSIBLE and _is(rules.PRICE, value):  # "monthly pass: $120"
            return False
        return len(value) >= 4 and " " not in value and not _is(rules.PLAIN_WORDS, value.rstrip("!?:"))
    if certainty == _POSSIBLE:
        return _looks_generated(value, 20) and not (kind == "key" and _is(rules.NOT_A_KEY, value))
    has_digits_and_letters = _is(r"(?=.*\d)(?=.*[A-Za-z])\S+", value[:_JUDGED_LENGTH])
    if certainty == _CERTAIN:
        return _looks_generated(value, 8) or (len(value) >= 6 and (has_digits_and_letters or value.isdigit()))
    return _looks_generated(value, 8) or (has_digits_and_letters and _is(rules.HOMEMADE, value))


def _could_be_chosen(word: str) -> bool:
    """Whether a plain word could be a password, rather than a remark about one."""
    return len(word) >= 4 and word.lower() not in rules.ORDINARY_WORDS and not _is(rules.DESCRIPTION, word)


def _quoted_span(quoted: re.Match[str], kind: str, certainty: int) -> _Span | None:
    group = quoted.lastindex or 0
    value = quoted[group]
    if _is_placeholder(value) or value.lower() in rules.ORDINARY_WORDS:
        return None
    if " " in value:
        is_secret = certainty == _CERTAIN and not _pattern(rules.MESSAGE).search(value)
    else:
        is_secret = certainty == _CERTAIN or _fits(value, kind, certainty)
    return (*quoted.span(group), kind) if is_secret else None


def _bare_value(text: str, start: int, limit: int) -> str:
    end = _pattern(rules.BARE_END).search(text, start, limit)
    value = text[start : end.start() if end else limit].rstrip(".,")
    if value.endswith("):"):  # the end of a function signature
        value = value[:-1]
    for opener, closer in ("()", "{}", "[]", "()"):
        surplus = value.count(closer) - value.count(opener)
        if surplus > 0:
            value = value[: max(len(value.rstrip(closer)), len(value) - surplus)]
    return value


def _bare_span(text: str, start: int, kind: str) -> _Span:
    return start, start + len(_bare_value(text, start, len(text))), kind


def _phrase_span(text: str, start: int) -> _Span | None:
    phrase = _pattern(rules.PHRASE).match(text, start)
    if not phrase:
        return None
    words = phrase[0].split()
    # Long passphrases may open with an ordinary word; sentences have several.
    rest = words[1:] if len(words) >= 4 and len(words[0]) > 4 else words
    is_passphrase = len(words) >= 3 and all(map(_could_be_chosen, rest))
    return (*phrase.span(), "password") if is_passphrase else None


def _assigned(text: str) -> Iterator[_Span]:
    position = 0
    while match := _pattern(rules.ASSIGNMENT).search(text, position):
        position = match.end()
        kind, certainty = _judge_name(match["name"][-_CONTEXT:])
        if certainty and (span := _assigned_span(match, kind, certainty)):
            position = max(position, span[1])
            yield span


def _assigned_span(assignment: re.Match[str], kind: str, certainty: int) -> _Span | None:
    text, start = assignment.string, assignment.end()
    if assignment["argument"]:  # `setenv("API_KEY", "...")`, or merely a tuple of field names
        kind, certainty = kind if kind != "password" else "secret", min(certainty, _LIKELY)
    if quoted := _pattern(rules.QUOTED).match(text, start):
        return _quoted_span(quoted, kind, certainty)
    if certainty == _CERTAIN:
        if block := _pattern(rules.YAML_BLOCK).match(text, start):
            return *block.span(2), kind
        if _follows(r";\s?$", text, assignment.start()) and (field := _pattern(rules.DSN_FIELD).match(text, start)):
            return None if _is_placeholder(field[0]) else (*field.span(), kind)
    if text.startswith(("'", '"'), start):  # the closing quote was cut off
        start += 1
    value = _bare_value(text, start, start + _JUDGED_LENGTH)
    is_shell_variable = assignment[0].isupper() and assignment[0] == f"{assignment['name']}="
    is_labelled = kind == "password" and assignment[0].endswith(": ") and _is(rules.LOWERCASE_DOTTED, value)
    if _is_reference(value, expects_literal=is_shell_variable or is_labelled or bool(assignment["option"])):
        return None
    if is_shell_variable and certainty == _CERTAIN and "-" in value.strip("-"):
        return _bare_span(text, start, kind)
    if kind == "password" and certainty == _CERTAIN and (phrase := _phrase_span(text, start)):
        return phrase
    if _is(rules.VARIABLE, value) and not _looks_generated(value, 12):
        is_secret = certainty == _CERTAIN and _is_literal_word(assignment, value, kind)
    else:
        is_secret = _fits(value, kind, certainty)
    return _bare_span(text, start, kind) if is_secret else None


def _is_literal_word(assignment: re.Match[str], word: str, kind: str) -> bool:
    """Tell `PASSWORD=swordfish` in a configuration from `password=chosen` in code or a sentence."""
    text, name, end = assignment.string, assignment["name"], assignment.end() + len(word)
    if word.lower() in rules.ORDINARY_WORDS or name.startswith(("self.", "this.")):
        return False
    if assignment["option"] or assignment["tag"]:
        return not word.isupper() and _could_be_chosen(word) and word not in rules.OPTION_WORDS
    if assignment[0] == f"{name}=":
        return not text.startswith((",", ")"), end) and not _follows(r"(?:\(|, )$", text, assignment.start())
    if _is(rules.CODE_NAME, word) or (kind != "password" and " " in text[end : end + 1]):
        return False
    return _could_be_chosen(word) and _is_clause_end(text, end) and not text.startswith((",\n", ")", ";"), end)


def _is_clause_end(text: str, position: int) -> bool:
    return _pattern(rules.CLAUSE_END).match(text, position) is not None


def _spoken(text: str, lowered: str) -> Iterator[_Span]:
    if not _pattern(rules.PROSE_CUE).search(lowered):
        return
    position = 0
    while match := _pattern(rules.PROSE).search(text, position):
        position = match.end("name")
        if span := _spoken_span(match):
            position = max(position, span[1])
            yield span
    if " password" in lowered:
        for match in _pattern(rules.PROSE_VALUE_FIRST).finditer(text):
            if _is(rules.HOMEMADE, match[1]) and not _is_placeholder(match[1].strip("\"'`")):
                yield *match.span(1), "password"


def _spoken_span(sentence: re.Match[str]) -> _Span | None:
    text, start = sentence.string, sentence.end()
    kind, certainty = _judge_name(sentence["name"])
    link = (sentence["link"] or "").strip().lower()
    if certainty == _HARMLESS or _follows(rules.HARMLESS_SUBJECT, text, sentence.start()):
        return None
    if _is(r"\S+(?::| =) +", sentence[0]):
        return None  # an assignment, which has its own finder
    is_stated = link not in ("", "as", "-", "to") or (
        link == "to" and _follows(rules.CHANGE_VERB, text, sentence.start())
    )
    if quoted := _pattern(rules.QUOTED).match(text, start):
        return _quoted_span(quoted, kind, certainty if is_stated or not link else min(certainty, _LIKELY))
    value = _bare_value(text, start, start + _JUDGED_LENGTH)
    if _is_reference(value, expects_literal=True) or _is(rules.ALGORITHM, value):
        return None
    is_owned_password = kind == "password" and is_stated and _follows(rules.OWNER, text, sentence.start())
    if is_owned_password and (phrase := _phrase_span(text, start)):
        return phrase
    word = value.rstrip("!?:")
    if kind not in ("password", "pin"):
        is_secret = _looks_generated(value, 16) or (is_stated and certainty == _CERTAIN)
        is_secret = is_secret and _fits(value, kind, certainty)
    elif not is_stated or "\n" in sentence[0]:
        is_secret = _fits(word, kind, certainty) and (kind == "pin" or _is(rules.HOMEMADE, value))
    else:
        is_secret = _fits(word, kind, certainty) or (
            is_owned_password and "-" not in word and _could_be_chosen(word) and _is_clause_end(text, start + len(word))
        )
    return _bare_span(text, start, kind) if is_secret else None
