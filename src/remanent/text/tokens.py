"""Count tokens without knowing the reader's tokenizer, erring high so that a budget holds for any."""

import re

_VOWEL, _CONSONANT = "[aeiouy]", "[b-df-hj-np-tv-xz]"
# Tokenizers keep what can be pronounced in long pieces, and cut everything else small.
_PIECE = re.compile(
    rf"[A-Z]?(?={_CONSONANT}{{0,3}}{_VOWEL})[a-z]{{1,7}}|[A-Za-z]{{1,2}}|[^ \x80-\U0010ffff]|  +| (?=\d)"
)


def count_tokens(text: str) -> int:
    pieces = len(_PIECE.findall(text))
    if not text.isascii():
        pieces += len(text.encode(errors="replace")) - len(text)  # each byte after a character's first
    return max(pieces + pieces // 16, -(-len(text) // 4))


def clip(text: str, budget: int) -> str:
    """The start of a text, within a budget; an ellipsis marks a cut."""
    if len(text) <= 4 * budget and count_tokens(text) <= budget:
        return text
    end = min(len(text), 4 * budget)
    while end > 0 and (over := count_tokens(text[:end] + "…") - budget) > 0:
        end -= max(over // 2, 1)
    whole_words = text[: max(end, 0)].rpartition(" ")[0]
    return f"{whole_words if len(whole_words) > end * 0.7 else text[:end]}…" if end > 0 else ""
