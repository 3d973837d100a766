"""Private keys in PEM or PGP armour, even when cut off or escaped."""

from collections.abc import Iterator

from remanent.trust.redact.scanning import Span, compiled

_KEY_BLOCK_EDGE = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?(?: ?-{4,5})?"
_LINE_BREAK = r"""(?:[\s"'>+,#]|\\{1,4}[nr]){0,40}+"""
_KEY_BLOCK_BODY = (
    rf"(?:{_LINE_BREAK}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{0,200}}+){{0,5}}"
    rf"(?:{_LINE_BREAK}(?:[A-Za-z0-9+/=]|\\/){{16,}})+"
    r"""(?:(?:\r?\n|(?:\\+r)?\\+n)[ \t]*+[A-Za-z0-9+/=]++(?![ \w]))?"""
)
_KEY_MATERIAL = r"[A-Za-z0-9+/]{16}"
# Read backwards from the END line of a block whose start was cut off.
_BREAK_REVERSED = r"(?:\s|[nr]\\+)+"
_LINE_REVERSED = r"(?:[A-Za-z0-9+/=](?!\\))"
_KEY_BLOCK_BODY_REVERSED = (
    rf"(?:{_BREAK_REVERSED}{_LINE_REVERSED}{{1,39}}){{0,2}}(?:{_BREAK_REVERSED}{_LINE_REVERSED}{{40,}})+"
)


def find_key_blocks(text: str) -> Iterator[Span]:
    edges = list(compiled(_KEY_BLOCK_EDGE).finditer(text))
    for index, edge in enumerate(edges):
        previous = edges[index - 1] if index else None
        if edge[1] == "BEGIN":
            limit = edges[index + 1].start() if index + 1 < len(edges) else len(text)
            if body := compiled(_KEY_BLOCK_BODY).match(text, edge.end(), limit):
                yield edge.start(), body.end(), "private-key"
            continue
        before = text[previous.end() if previous else 0 : edge.start()]
        if previous and previous[1] == "BEGIN" and compiled(_KEY_MATERIAL).search(before):
            yield previous.start(), edge.end(), "private-key"
        elif body := compiled(_KEY_BLOCK_BODY_REVERSED).match(before[::-1]):
            yield edge.start() - body.end(), edge.end(), "private-key"
