"""Cut a message into the statements that could each be a line of the journal."""

from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from remanent.journal.files.entries import MAX_LINE
from remanent.text.splitting import sentence_spans

# Without emphasis, which would take the underscores of __init__ for its own.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["emphasis", "entity", "lheading"])
_MAX_STATEMENTS = 120


class Statement(NamedTuple):
    text: str
    before: str
    """What it follows: for a list's item, the heading or lead-in; else the sentence before."""
    is_item: bool
    paragraph: int = 0


def statements(message: str, before: str = "") -> list[Statement]:
    """Headings, code blocks, quotations and tables are left out; and of a long message, the middle."""
    found = list(_statements(message, before))
    return found if len(found) <= _MAX_STATEMENTS else found[: _MAX_STATEMENTS // 2] + found[-_MAX_STATEMENTS // 2 :]


def _statements(message: str, before: str) -> Iterator[Statement]:
    lead_ins: list[str] = []  # one for each list that is open
    skipped, opens_item, in_heading = 0, False, False
    for place, token in enumerate(_MARKDOWN.parse(message)):
        kind = token.type.removesuffix("_open").removesuffix("_close")
        if kind in ("blockquote", "table"):
            skipped += token.nesting
        elif kind in ("bullet_list", "ordered_list") and token.nesting > 0:
            lead_ins.append(before)
        elif kind in ("bullet_list", "ordered_list"):
            lead_ins.pop()
        elif kind == "list_item":
            opens_item = token.nesting > 0
        elif kind == "heading":
            in_heading = token.nesting > 0
        elif kind == "inline" and in_heading:
            before = _plain(token)
        elif kind == "inline" and not skipped:
            for line in _plain(token).splitlines():
                is_whole = opens_item and len(line) <= MAX_LINE
                for text in [line.strip()] if is_whole else (line[start:end] for start, end in sentence_spans(line)):
                    if any(map(str.isalnum, text)):
                        yield Statement(text[: 4 * MAX_LINE], lead_ins[-1] if opens_item else before, opens_item, place)
                        before, opens_item = text, False


def _plain(inline: Token) -> str:
    def text_of(part: Token) -> str:
        if part.type == "code_inline":
            return f"`{part.content}`"
        return "\n" if part.type.endswith("break") else part.content.replace("**", "")

    return "".join(map(text_of, inline.children or ()))
