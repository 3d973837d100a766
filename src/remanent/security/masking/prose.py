"""Secrets told in a sentence: "my password is ..."."""

import re
from collections.abc import Iterator

from remanent.security.masking.extents import QUOTED, bare_span, bare_value, is_clause_end, phrase_span, quoted_span
from remanent.security.masking.names import CERTAIN, HARMLESS, HARMLESS_SUBJECT, LIKELY, judge_name
from remanent.security.masking.scanning import LOGIN_CUES, Span, compiled, follows, matches, mentions, word_set
from remanent.security.masking.values import (
    HOMEMADE,
    JUDGED_LENGTH,
    ORDINARY_WORDS,
    could_be_chosen,
    fits,
    is_placeholder,
    is_reference,
    looks_generated,
)

_SUBJECT = (
    r"(?i)\b(?P<name>pass(?:word|phrase|code|wd)|pwd?|(?-i:PIN)|pin(?= (?:is|code|number))|cv[vc]"
    r"|(?:(?:api|access|secret|private|license|auth|client|bot|refresh)[ _-]?)?(?:key|token|secret))\b"
)
_PROSE_CUE = r"pass[wpc]|pwd?\b|pin\b|cv[vc]|key\b|token\b|secret\b"
_PROSE = (
    _SUBJECT + r"(?: code| number)?(?:(?P<filler> (?:for|of|to|on|at|i use)(?: [\w@.'’/-]{1,40}){1,5}?)?"
    r"(?P<link>(?:['’]s|\?? it['’]?s| is| was| will be| should be| =| ->| →)(?: (?:now|still|just|actually|currently))?"
    r"(?: (?:set|changed|reset) to)?:?|:| to:?| as| -)|)\s{1,4}+(?=\S)"
)
_PROSE_VALUE_FIRST = (
    r"(?i)(?<!\S)(\S{4,99}+) (?:is|as) (?:my|the|our|your|his|her|their) (?:[\w-]{1,20} )?(password|api key)\b"
)
_CHANGE_VERB = r"(?i)\b(?:changed|set|reset|updated|switched|change)\b[^.\n]*$"
_OWNER = r"(?i)\b(?:my|our|his|her|their|the|wi-?fi|admin|root|new|temporary) (?:[\w'’-]+ ){0,2}$|(?:^|\n)$"
_ALGORITHM = (
    r"(?i)(?:aes|sha|rsa|md|argon|pbkdf|base|utf)-?\d{1,4}(?:id|-[a-z]+)?"
    r"|ed25519|secp256[kr]1|v\d-[a-z]+|\d{1,4}-(?:char[a-z]*|bit|byte|digit)"
)
_LOGIN_PAIR_CUES = (*LOGIN_CUES, "cred", "user")
_LOGIN_PAIR = (
    r"(?i)\b(?:log(?:in|on)s?(?: details| info)?|(?:log|sign) in|cred(?:ential)?s"
    r"|user(?:name)? ?(?:/|and|&) ?pass(?:word)?)"
    r"(?: (?:for|to|on|at|of)(?: [\w@.'’/-]{1,40}){1,5}?)?"
    r"(?:(?:['’]s| is| are| was| were| with| as| using| =| -)(?: now| still| just)?:?|\**:\**)\s{1,4}+"
    r"""[`"']?(?P<user>[A-Za-z][\w.@+\\-]{0,63}+)[`"']?(?P<joint> ?/ ?| \| |:)(?=[^\s/])"""
)
_USUAL_ACCOUNTS = word_set("admin administrator root guest user test demo pi sa postgres ubuntu")
_PATH = r".*/.*|.*\.[a-z]{1,4}"


def find_spoken(text: str, lowered: str) -> Iterator[Span]:
    if not compiled(_PROSE_CUE).search(lowered):
        return
    position = 0
    while match := compiled(_PROSE).search(text, position):
        position = match.end("name")
        if span := _spoken_span(match):
            position = max(position, span[1])
            yield span
    if " password" in lowered or " api key" in lowered:
        for match in compiled(_PROSE_VALUE_FIRST).finditer(text):
            kind, value = judge_name(match[2])[0], match[1].strip("\"'`")
            is_unusual = matches(HOMEMADE, match[1]) if kind == "password" else looks_generated(value, 16)
            if is_unusual and not is_placeholder(value):
                yield *match.span(1), kind


def find_logins(text: str, lowered: str) -> Iterator[Span]:
    """The second half of "the login is admin / ..."."""
    if not mentions(lowered, _LOGIN_PAIR_CUES):
        return
    position = 0
    while match := compiled(_LOGIN_PAIR).search(text, position):
        position = match.end()
        quoted = compiled(QUOTED).match(text, position)
        if quoted and (span := quoted_span(quoted, "password", CERTAIN)):
            yield span
        elif not quoted and _is_login_password(match):
            span = bare_span(text, position, "password")
            position = span[1]
            yield span


def _is_login_password(pair: re.Match[str]) -> bool:
    """Tell it from a path, a host's port, or a choice such as "Google / GitHub"."""
    text, start, user = pair.string, pair.end(), pair["user"]
    value = bare_value(text, start, start + JUDGED_LENGTH)
    word, is_spaced, is_usual = value.rstrip("!?:"), " " in pair["joint"], user.lower() in _USUAL_ACCOUNTS
    if is_reference(value, expects_literal=True) or (user.lower() in ORDINARY_WORDS and not is_usual):
        return False
    if not is_spaced and not is_usual:
        is_host = "." in user and "@" not in user
        return not is_host and matches(HOMEMADE, value) and not matches(_PATH, value)
    if not word.isalpha():
        return fits(word, "password", CERTAIN) and (is_spaced or not matches(_PATH, value) or not value.islower())
    is_account = is_usual or not user.isalpha() or (user.islower() and len(word) >= 6)
    return is_account and could_be_chosen(word) and (is_usual or is_clause_end(text, start + len(word)))


def _spoken_span(sentence: re.Match[str]) -> Span | None:
    text, start = sentence.string, sentence.end()
    kind, certainty = judge_name(sentence["name"])
    link = (sentence["link"] or "").strip().lower()
    if certainty == HARMLESS or follows(HARMLESS_SUBJECT, text, sentence.start()):
        return None
    if matches(r"\S+(?::| =) +", sentence[0]):
        return None  # an assignment, which has its own finder
    before = text[sentence.start() - 1 : sentence.start()]
    if (
        not link
        and "\n" in sentence[0]
        and before in (",", ";", "\t")
        and before in text[start : start + JUDGED_LENGTH].partition("\n")[0]
    ):
        return None  # a table's last heading, and the first cell of its next row
    is_stated = link not in ("", "as", "-", "to") or (link == "to" and follows(_CHANGE_VERB, text, sentence.start()))
    if quoted := compiled(QUOTED).match(text, start):
        return quoted_span(quoted, kind, certainty if is_stated or not link else min(certainty, LIKELY))
    value = bare_value(text, start, start + JUDGED_LENGTH)
    if is_reference(value, expects_literal=True) or matches(_ALGORITHM, value):
        return None
    is_owned_password = kind == "password" and is_stated and follows(_OWNER, text, sentence.start())
    if is_owned_password and (phrase := phrase_span(text, start)):
        return phrase
    word = value.rstrip("!?:")
    if kind not in ("password", "pin"):
        is_secret = looks_generated(value, 16) or (is_stated and certainty == CERTAIN)
        is_secret = is_secret and fits(value, kind, certainty)
    elif not is_stated or "\n" in sentence[0]:
        is_secret = fits(word, kind, certainty) and (kind == "pin" or matches(HOMEMADE, value))
    else:
        is_secret = fits(word, kind, certainty) or (
            is_owned_password and "-" not in word and could_be_chosen(word) and is_clause_end(text, start + len(word))
        )
    return bare_span(text, start, kind) if is_secret else None
