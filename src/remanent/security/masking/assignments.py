"""Values given to a secret's name in code, configuration or a command."""

import re
from collections.abc import Iterator

from remanent.security.masking.extents import QUOTED, bare_span, bare_value, is_clause_end, phrase_span, quoted_span
from remanent.security.masking.names import (
    CERTAIN,
    HARMLESS_SUBJECT,
    LIKELY,
    NAME_CUES,
    NAME_FIELD,
    POSSIBLE,
    VALUE_FIELD,
    judge_name,
)
from remanent.security.masking.scanning import CONTEXT, Span, compiled, follows, matches, mentions, word_set
from remanent.security.masking.values import (
    JUDGED_LENGTH,
    ORDINARY_WORDS,
    could_be_chosen,
    fits,
    is_placeholder,
    is_reference,
    is_ticket,
    looks_generated,
)

_ASSIGNMENT_CUES = (":", "=", "--", "</", '",', "',", "：")
_ASSIGNMENT = (
    r"(?:(?<=\\n)|(?<![\w.-]))(?P<name>(?P<option>--)?[\w.-]++)"
    r"""(?:[\\"'\]*`]{0,3}+(?:: ?(?:str|String|string)(?: \| None)?(?= ?=))?[ \t]*+"""
    r"(?::=|=>|=(?!=)|:(?!//|:)|：)(?:\*\*(?= ))?[ \t]*+"
    r"|(?P<tag>>)(?=[^<\n]{1,200}</)"
    r"""|"?,?\s{1,20}+"?value"?[:=] ?"""  # a name field followed by a value field
    r"""|(?P<argument>["'], ?)(?=["'][^"'\n]{1,200}["']\))"""
    r"|(?(option) +(?=[^\s-])|(?!)))"
)
# A field of a name/value pair, or the edge of an object, a list item or a paragraph.
_PAIR_PART = (
    rf"""(?i)(?:(?<=\\n)|(?<![\w./-]))(?:(?P<names>{NAME_FIELD})|(?P<holds>{VALUE_FIELD}))"""
    r"""(?:[\\"']{0,3}+[ \t]{0,40}+(?:=>|[:=])[ \t]*+|>)"""
    r"""(?(names)[\\"']{0,3}+(?P<name>[\w./:-]{1,99}+(?: [\w-]{1,20}+(?![:=])){0,3}))"""
    r"|(?P<open>\{)|(?P<close>\})|(?:\n|\\n)[ \t]*+(?:- |(?=\r?\n))|:(?=\r?\n)|/>|\)\s*+,"
)
_WIDEST_PAIR = 300
_DSN_FIELD = r"\{[^{}\n;]{0,99};[^{}\n]{0,99}\}|[^\s;=\"']{1,99}(?: [^\s;=\"']{1,99}){1,9}(?=;)"
_YAML_BLOCK = r"[|>][+-]?\r?\n([ \t]++)([^\n]+(?:\n\1[^\n]+)*)"
_LOWERCASE_DOTTED = r"[a-z]+(?:\.[a-z]+)+"
_VARIABLE = r"[A-Za-z_]+"
_CODE_NAME = r".*_.*|[a-z]+(?:[A-Z][a-z]+)+|.*(?:Type|Str|Field|Key|Token)"
_OPTION_WORDS = word_set("requires takes sets flag option argument parameter switch instead")
_MOST_NESTED_NAMES = 8


def find_assigned(text: str, lowered: str) -> Iterator[Span]:
    if not mentions(text, _ASSIGNMENT_CUES):
        return
    position = 0
    while match := compiled(_ASSIGNMENT).search(text, position):
        position = match.end()
        kind, certainty = judge_name(match["name"][-CONTEXT:])
        if certainty and (span := _assigned_span(match, kind, certainty)):
            position = max(position, span[1])
            if not is_ticket(_label(match), text[span[0] : span[1]]):
                yield span


def _label(assignment: re.Match[str]) -> str:
    """The name with the word before it, unless that is an account: "user: guest pass: ..."."""
    text, start, name = assignment.string, assignment.start(), assignment["name"]
    before = compiled(r"\b[A-Za-z]+ \Z").search(text, max(0, start - CONTEXT), start)
    is_qualified = before and not follows(
        r"(?i)\b(?:user(?:name)?|login|account)(?: is)?\W{1,3}\Z", text, before.start()
    )
    return before[0] + name if before and is_qualified else name


def find_paired(text: str, lowered: str) -> Iterator[Span]:
    """Values whose name is in another field of the same object, in either order: JSON, YAML, XML or code."""
    if "val" not in lowered or not compiled(r"val(?:ue)?[\\\"' \t]{0,40}+[:=>]").search(lowered):
        return
    objects: list[dict[str, re.Match[str]]] = [{}]  # the fields seen so far in each open object
    position = 0
    while part := compiled(_PAIR_PART).search(text, position):
        position, fields = part.end(), objects[-1]
        if part["open"]:
            objects.append({})
        elif part["close"]:
            objects[-1:] = [] if len(objects) > 1 else [{}]
        elif field := "value" if part["holds"] else (part["names"] or "").lower():
            if field in fields:
                fields.clear()
            fields[field] = part
            if part["holds"] and (quoted := compiled(QUOTED).match(text, position)):
                position = quoted.end()  # its braces are not the object's
            if span := _paired_span(fields):
                position = max(position, span[1])
                fields.clear()
                yield span
        else:
            fields.clear()


def _paired_span(fields: dict[str, re.Match[str]]) -> Span | None:
    if not (value := fields.get("value")):
        return None
    near = [each for each in fields.values() if each["name"] and abs(each.start() - value.start()) < _WIDEST_PAIR]
    judged = [judge_name(each["name"][-CONTEXT:]) for each in near]
    kind, certainty = max(judged, key=lambda each: each[1], default=("", 0))
    if not certainty or not (assignment := compiled(_ASSIGNMENT).match(value.string, value.start())):
        return None
    span = _assigned_span(assignment, kind, certainty)
    is_yaml = certainty == CERTAIN and not any(mentions(each[0], ('"', "'")) for each in near)
    if not span and is_yaml and (word := compiled(r"[A-Za-z]++(?= ?[,}])").match(value.string, assignment.end())):
        span = (*word.span(), kind) if could_be_chosen(word[0]) and not is_placeholder(word[0]) else None  # flow style
    return None if span and any(is_ticket(each["name"], value.string[span[0] : span[1]]) for each in near) else span


def _assigned_span(assignment: re.Match[str], kind: str, certainty: int) -> Span | None:
    text, start = assignment.string, assignment.end()
    if certainty == POSSIBLE and follows(HARMLESS_SUBJECT, text, assignment.start()):
        return None
    if assignment["argument"]:  # `setenv("API_KEY", "...")`, or merely a tuple of field names
        kind, certainty = kind if kind != "password" else "secret", min(certainty, LIKELY)
    if quoted := compiled(QUOTED).match(text, start):
        return quoted_span(quoted, kind, certainty)
    if certainty == CERTAIN:
        if block := compiled(_YAML_BLOCK).match(text, start):
            return *block.span(2), kind
        if follows(r";\s?$", text, assignment.start()) and (field := compiled(_DSN_FIELD).match(text, start)):
            return None if is_placeholder(field[0]) else (*field.span(), kind)
    if text.startswith(("'", '"'), start):  # the closing quote was cut off
        start += 1
    value = bare_value(text, start, start + JUDGED_LENGTH)
    if len(value) > JUDGED_LENGTH // 2 and sum(map(value.lower().count, NAME_CUES)) >= _MOST_NESTED_NAMES:
        return bare_span(text, start, kind)  # each name in it would have the same stretch judged again
    is_shell_variable = assignment[0].isupper() and assignment[0] == f"{assignment['name']}="
    is_labelled = kind == "password" and assignment[0].endswith(": ") and matches(_LOWERCASE_DOTTED, value)
    if is_reference(value, expects_literal=is_shell_variable or is_labelled or bool(assignment["option"])):
        return None
    if is_shell_variable and certainty == CERTAIN and "-" in value.strip("-"):
        return bare_span(text, start, kind)
    if kind == "password" and certainty == CERTAIN and (phrase := phrase_span(text, start)):
        return phrase
    if matches(_VARIABLE, value) and not looks_generated(value, 12):
        is_secret = certainty == CERTAIN and _is_literal_word(assignment, value, kind)
    else:
        is_secret = fits(value, kind, certainty)
    return bare_span(text, start, kind) if is_secret else None


def _is_literal_word(assignment: re.Match[str], word: str, kind: str) -> bool:
    """Tell `PASSWORD=swordfish` in a configuration from `password=chosen` in code or a sentence."""
    text, name, end = assignment.string, assignment["name"], assignment.end() + len(word)
    if word.lower() in ORDINARY_WORDS or name.startswith(("self.", "this.")):
        return False
    if assignment["option"] or assignment["tag"]:
        return not word.isupper() and could_be_chosen(word) and word not in _OPTION_WORDS
    if assignment[0] == f"{name}=":
        return not text.startswith((",", ")"), end) and not follows(r"(?:\(|, )$", text, assignment.start())
    if matches(_CODE_NAME, word) or (kind != "password" and " " in text[end : end + 1]):
        return False
    return could_be_chosen(word) and is_clause_end(text, end) and not text.startswith((",\n", ")", ";"), end)
