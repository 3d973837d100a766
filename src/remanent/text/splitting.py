"""Split a text into sentences, and into the passages that are searched. Vectors are stored for each passage, so a
change to those cuts needs a migration.
"""

import math
import re
from itertools import pairwise

_END = re.compile(
    r"""(?:[!?…]|(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\bMrs)(?<!\be\.g)(?<!\bi\.e)\.)["'”’)\]]*(?=\s)|[。！？]|\n"""
)
MAX_PASSAGE = 800

# From the most natural place to cut to the least.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"\n\s*\n", r"\n", r"(?<!\d)[.!?…][\"')\]”’]*\s|[。！？]", r"[;,:，、]\s?", r"\s")
]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the space around it. A line break ends one too."""
    cuts = [0, *(match.end() for match in _END.finditer(text)), len(text)]
    return [
        (start + text[start:end].index(sentence), start + len(text[start:end].rstrip()))
        for start, end in pairwise(cuts)
        if (sentence := text[start:end].strip())
    ]


def passage_spans(text: str) -> list[tuple[int, int]]:
    """Spans of similar length that together hold the whole text. A short text is one passage; a blank one has none."""
    spans = []
    start = 0
    while start < len(text):
        end = _next_cut(text, start)
        if not text[start:end].isspace():
            spans.append((start, end))
        start = end
    return spans


def passages(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in passage_spans(text)]


def _next_cut(text: str, start: int) -> int:
    left = len(text) - start
    if left <= MAX_PASSAGE:
        return len(text)
    even = left // math.ceil(left / (MAX_PASSAGE * 0.85))
    for pattern in _BREAKS:
        cuts = [match.end() for match in pattern.finditer(text, start + even // 2, start + MAX_PASSAGE)]
        if cuts:
            return min(cuts, key=lambda cut: abs(cut - start - even))
    return start + even
