"""Split a text into sentences."""

import re
from itertools import pairwise

_END = re.compile(r"""(?:[!?…]|(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\bMrs)\.)["'”’)\]]*(?=\s)|[。！？]|\n""")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the space around it. A line break ends one too."""
    cuts = [0, *(match.end() for match in _END.finditer(text)), len(text)]
    return [
        (start + text[start:end].index(sentence), start + len(text[start:end].rstrip()))
        for start, end in pairwise(cuts)
        if (sentence := text[start:end].strip())
    ]
