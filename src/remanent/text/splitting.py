"""Split a text into sentences, and into the passages that are searched. Vectors are stored for each passage, so a
change to `passage_cuts` needs a migration.
"""

import math
import re
from itertools import pairwise

_END = re.compile(
    r"""(?:[!?…]|(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\bMrs)(?<!\be\.g)(?<!\bi\.e)\.)["'”’)\]]*(?=\s)|[。！？]|\n"""
)
MAX_PASSAGE = 800
_SHORT_STRETCH = MAX_PASSAGE // 3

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
    return spans_between(text, passage_cuts(text))


def passage_cuts(text: str) -> list[int]:
    """Where each passage ends, blank ones too."""
    cuts, start = [], 0
    while start < len(text):
        cuts.append(start := _next_cut(text, start))
    return cuts


def spans_between(text: str, cuts: list[int]) -> list[tuple[int, int]]:
    return [(start, end) for start, end in pairwise([0, *cuts]) if not text[start:end].isspace()]


def are_cuts_of(text: str, cuts: list[int]) -> bool:
    """Whether they divide the whole text into passages."""
    sizes = [end - start for start, end in pairwise([0, *cuts])]
    return sum(sizes) == len(text) and all(isinstance(size, int) and 0 < size <= MAX_PASSAGE for size in sizes)


def recut(old: str, old_cuts: list[int], text: str) -> list[int]:
    """Cuts for an edited text that keep the passages which the edit left alone. Only what lies between is cut anew."""
    if len(text) <= MAX_PASSAGE:
        return passage_cuts(text)
    cuts = [0]
    for start, end in [*_unchanged(old, old_cuts, text), (len(text), len(text))]:
        # A short stretch joins a neighbour, or a file that grows by lines would have a passage for each.
        if 0 < start - cuts[-1] < _SHORT_STRETCH:
            if len(cuts) > 1:
                cuts.pop()
            else:
                start = end
        gap = cuts[-1]
        cuts += [gap + cut for cut in passage_cuts(text[gap:start])]
        if start < end:
            cuts.append(end)
    return cuts[1:]


def _unchanged(old: str, old_cuts: list[int], text: str) -> list[tuple[int, int]]:
    """The spans of `text` that are passages of `old`, in their old order."""

    def may_cut(place: int, was: int) -> bool:
        return (
            place in (0, len(text)) or text[place - 1] == "\n" or text[place - 1 : place + 1] == old[was - 1 : was + 1]
        )

    # The common ending is matched first: a search for an edited passage could otherwise skip ahead to a copy of it.
    spans, growth = list(pairwise([0, *old_cuts])), len(text) - len(old)
    ending = []
    while spans and spans[-1][0] + growth >= 0 and text.startswith(old[slice(*spans[-1])], spans[-1][0] + growth):
        start, end = spans.pop()
        ending.append((start + growth, start, end))
    found, reached, limit = [], 0, ending[-1][0] if ending else len(text)
    for start, end in spans:
        if (place := text.find(old[start:end], reached, limit)) >= 0:
            found.append((place, start, end))
            reached = place + end - start
    return [
        (place, place + end - start)
        for place, start, end in [*found, *reversed(ending)]
        if may_cut(place, start) and may_cut(place + end - start, end)
    ]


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
