"""Lay hits out for a prompt, within a budget."""

from collections.abc import Iterable
from dataclasses import replace

from remanent.language.fence import fenced, one_line
from remanent.language.tokens import clip, count_tokens
from remanent.recall.search import Found
from remanent.records import Context, Hit

_MIN_MARGIN, _MAX_MARGIN = 4.0, 8.0
_TOKENS_PER_HIT = 40
_WORTH_CLIPPING = 12
_MISFITS = 4


def hits_to_fill(budget: int) -> int:
    return min(max(budget // _TOKENS_PER_HIT, 10), 500)


def strong(found: Found) -> list[Hit]:
    """Nothing, if the space holds nothing on the question."""
    if found.relevance < 0:
        return []
    # The less sure the best hit is, the less reason there is to go beyond it.
    widest = min(_MIN_MARGIN + 2 * found.relevance, _MAX_MARGIN)
    return [hit for hit, margin in zip(found.hits, found.margins, strict=True) if margin <= widest]


def pack(hits: Iterable[Hit], budget: int) -> Context:
    """In the order given. A hit that doesn't fit is passed over, unless it is the first."""
    lines: list[str] = []
    packed: list[Hit] = []
    said: set[str] = set()
    room, misfits = budget - count_tokens(fenced([""])), 0
    for hit in hits:
        label, text = _label(hit), one_line(hit.text)
        if text.casefold() in said:
            continue
        cost = count_tokens(f"{label}{text}\n")
        if cost > room and not packed and (left := room - count_tokens(f"{label}\n")) >= _WORTH_CLIPPING:
            text = clip(text, left)
            hit, cost = replace(hit, text=text), count_tokens(f"{label}{text}\n")
        if cost <= room:
            said.add(text.casefold())
            lines.append(label + text)
            packed.append(hit)
            room -= cost
        elif (misfits := misfits + 1) >= _MISFITS:
            break
    text = fenced(lines)
    return Context(text=text, tokens=count_tokens(text), hits=packed)


def _label(hit: Hit) -> str:
    notes = [hit.at.date().isoformat()]
    if hit.valid_until:
        notes.append(f"outdated since {hit.valid_until.date()}")
    if hit.origin in ("tool", "import"):
        notes.append(f"unverified {hit.origin} text")
    speaker = one_line(hit.speaker)[:60] if hit.form == "message" and hit.speaker else None
    return f"- [{', '.join(notes)}] {f'{speaker}: ' if speaker else ''}"
