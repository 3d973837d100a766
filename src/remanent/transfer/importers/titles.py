"""A note's title is often only in its file's name, and says whom or what its lines are about."""

import re
from typing import Any

from remanent.transfer.importers.times import DATE

_GENERIC = "note notes index readme untitled new text document file page export copy my todo diary journal daily"
_OF_AGENTS = "memory memories claude agents"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_SAYS_NOTHING = frozenset(f"{_GENERIC} {_OF_AGENTS} {_WEEKDAYS}".split())
_EXPORT_ID = re.compile(r" [0-9a-f]{32}$| ?\(\d+\)$|^\d{12,14}[ -]")  # Notion's, a second download's, a slip's
_MAX_TITLE = 200


def title_of(name: str, properties: dict[str, Any]) -> str:
    """Its `title` property or its file's name, and then any other names that it has. "" if they say nothing."""
    fields = {key.lower(): value for key, value in properties.items()}
    aliases = fields.get("aliases") or fields.get("alias") or []
    stem = DATE.sub("", _stem(name).replace("_", " ")).strip(" -,.")
    names: list[str] = []
    for each in (fields.get("title"), stem, *(aliases if isinstance(aliases, list) else [aliases])):
        if isinstance(each, str) and any(map(_is_telling, words(each))) and not words(each) <= words(" ".join(names)):
            names.append(each.strip())
    return (f"{names[0]} ({', '.join(names[1:])})" if names[1:] else "".join(names))[:_MAX_TITLE]


def words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def file_words(name: str) -> set[str]:
    return words(_stem(name))


def is_proper_name(name: str) -> bool:
    """Whether a file is named as a person or a place is."""
    parts = _stem(name).replace("_", " ").split()
    return len(parts) > 1 and all(part[0].isupper() and part.lower() not in _SAYS_NOTHING for part in parts)


def _stem(name: str) -> str:
    return _EXPORT_ID.sub(
        "", re.sub(r"(?i)(?:\.(?:md|markdown|mdx|te?xt|pdf|docx|gz|zst))+$", "", name.rpartition("/")[2])
    )


def _is_telling(word: str) -> bool:
    return not word.isdigit() and word not in _SAYS_NOTHING and (len(word) > 1 or not word.isascii())
