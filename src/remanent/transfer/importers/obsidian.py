"""Obsidian's additions to Markdown, as its reading view shows them."""

import re

_CODE = r"(?P<code>(?P<fence>`{3,}|~{3,})(?s:.*?)(?:(?P=fence)|\Z)|`[^`\n]+`)"
_EMBED = r"!\[\[[^\[\]\n]+\]\]|!\[[^\[\]\n]{0,300}\]\([^()\n]{1,2000}\)"
_MARKUP = re.compile(
    rf"{_CODE}|^[ \t>]{{0,20}}(?:[-*+] )?(?:(?:{_EMBED})[ \t]*)+$\n?"
    r"|!?\[\[(?P<target>[^\[\]|\s][^\[\]|\n]*)(?:\|(?P<shown>[^\[\]\n]*))?\]\]"
    r"|(?:^| )\^(?=[\d-]*[A-Za-z])[A-Za-z\d-]{4,}$",
    re.MULTILINE,
)


def rendered(text: str) -> str:
    """With links as their words, and without block ids or lines that only embed a file. Code stays as it is."""
    return _MARKUP.sub(_shown, text).strip() if "[" in text or "^" in text else text


def _shown(markup: re.Match[str]) -> str:
    if markup["target"] is None:
        return markup["code"] or ""
    if not re.search(r"[^\W\d]", markup["target"]) and "," in markup["target"]:  # a matrix
        return markup[0]
    page, _, part = markup["target"].rstrip("\\").partition("#")  # in a table, the bar is escaped
    name = " > ".join(filter(None, (page.rpartition("/")[2].removesuffix(".md"), "" if part[:1] == "^" else part)))
    shown = markup["shown"] if not markup[0].startswith("!") else None  # an embed's is its size
    return name if not shown else shown if name.casefold() in shown.casefold() else f"{shown} ({name})"
