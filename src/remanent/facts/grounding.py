"""Check an LLM's words against what it was given. The checks hold in any language."""

import re
from collections.abc import Sequence

from remanent.text.splitting import sentence_spans
from remanent.text.words import plain_words

_STEM = 4  # letters: in many languages a name's ending changes with its case


def find_quote(quote: str, text: str) -> tuple[int, int] | None:
    """Where the text has these words, whatever their case, spacing and apostrophes."""
    words = [re.sub("['’]", "['’]", re.escape(word)) for word in quote.strip(" .,!\"'“”。").split()]
    found = re.search(r"\s+".join(words), text, re.IGNORECASE) if words else None
    return found.span() if found else None


def is_grounded(claim: str, given: Sequence[str], names: Sequence[str] = ()) -> bool:
    """Whether every number, every capitalised word within a sentence, and every one of `names` is in what was given."""
    known = " ".join(given)
    inner = [word for start, end in sentence_spans(claim) for word in claim[start:end].split()[1:]]
    named = [word for name in (*names, *(word for word in inner if word[0].isupper())) for word in plain_words(name)]
    letters = " ".join(plain_words(known))
    is_named = all(word.split("'")[0][:_STEM] in letters for word in named if len(word.split("'")[0]) > 1)
    return is_named and _numbers(claim) <= _numbers(known)


def _numbers(text: str) -> set[str]:
    return {digits.lstrip("0") for digits in re.findall(r"\d+", re.sub(r"(?<=\d)[,.](?=\d{3}\b)", "", text))}
