"""Choose the hits that are worth a place in a prompt, and lay them out within a budget."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from heapq import merge

from remanent.records import Context, Hit, days_of, outdated_since
from remanent.search.index.tags import has_name
from remanent.search.periods import Order
from remanent.search.pipeline import Found
from remanent.text.fence import fenced, one_line, without_fenced
from remanent.text.tokens import clip, count_tokens

_TOKENS_PER_HIT = 25
_WORTH_CLIPPING = 12
_MISFITS = 4
_FENCE = count_tokens(fenced([""])) + 1


def hits_to_fill(budget: int) -> int:
    return min(max(budget // _TOKENS_PER_HIT, 10), 500)


def lay_out(found: Mapping[str | None, Found], budget: int, besides: Sequence[str], as_of: datetime | None) -> Context:
    """What must always be there gets up to half of the budget first, and then whatever the query leaves.

    `found` is by space, with None for the caller's own. Another's profile is of someone else, so only its pins count.
    """
    present = "\0".join(besides)
    by_space = [_from(space, each.strong) for space, each in found.items()]
    # A message that is outdated stays, as the prompt doesn't say that.
    hits = [
        hit
        for hit in merge(*by_space, key=lambda hit: -hit.score)
        if hit.form not in ("message", "write") or hit.valid_until or hit.text not in present
    ]
    standing = [
        hit for space, each in found.items() for hit in _from(space, each.standing) if space is None or hit.pinned
    ]
    page = _Page(budget, as_of)
    if hits:
        page.fill(standing, keep_free=budget // 2 if budget > 4 * _FENCE else 0)
    page.fill(hits)
    page.fill(standing)
    page.restore_clipped()
    return page.finished({id: key for each in found.values() for id, key in (each.order or {}).items()})


def _from(space: str | None, hits: Sequence[Hit]) -> Sequence[Hit]:
    return hits if space is None else [replace(hit, space=space) for hit in hits]


class _Page:
    def __init__(self, budget: int, as_of: datetime | None) -> None:
        self._budget, self._as_of = budget, as_of
        self._room = budget - _FENCE
        self._lines: list[str] = []
        self._hits: list[Hit] = []
        self._said: set[str] = set()
        self._cited: set[str] = set()
        self._clipped: list[Hit] = []

    def fill(self, hits: Iterable[Hit], keep_free: int = 0) -> None:
        """A hit that doesn't fit is passed over, unless it is the first, or pinned: then it is clipped."""
        misfits = 0
        for hit in hits:
            label, text = _label(hit, self._as_of), one_line(without_fenced(hit.text))
            sources = _quoted(hit)
            if not text or {_wording(hit, text), hit.id} & self._said or not self._said.isdisjoint(sources):
                continue
            if hit.id in self._cited:
                self._give_way_to(hit, count_tokens(f"{label}{text}\n") + 1)
                if hit.id in self._cited:
                    continue
            room, cost = self._room - keep_free, count_tokens(f"{label}{text}\n") + 1
            may_clip = cost > room and (hit.pinned or not self._hits)
            if may_clip and (left := room - count_tokens(f"{label}\n") - 3) >= _WORTH_CLIPPING:
                self._clipped.append(hit)
                hit = replace(hit, text=(text := clip(text, left)))
                cost = count_tokens(f"{label}{text}\n") + 1
            if cost <= room:
                self._said |= {_wording(hit, text), hit.id}
                self._cited.update(sources)
                self._lines.append(label + text)
                self._hits.append(hit)
                self._room -= cost
            elif (misfits := misfits + 1) >= _MISFITS:
                return

    def restore_clipped(self) -> None:
        """With the room that is left over."""
        for hit in self._clipped:
            for number in (number for number, shown in enumerate(self._hits) if shown.id == hit.id):
                line = _label(hit, self._as_of) + one_line(without_fenced(hit.text))
                if (more := count_tokens(f"{line}\n") - count_tokens(f"{self._lines[number]}\n")) <= self._room:
                    self._lines[number], self._hits[number] = line, hit
                    self._room -= more

    def _give_way_to(self, episode: Hit, cost: int) -> None:
        """An episode says all that its facts do, and may say more."""
        facts = [number for number, hit in enumerate(self._hits) if episode.id in _quoted(hit)]
        shown = [self._hits[number].details.get("spans", {}).get(episode.id, (0, 0)) for number in facts]
        if cost > self._room or episode.valid_until:
            return
        if max(end for _, end in shown) <= len(episode.text) and len(episode.text) > 10 + sum(
            end - start for start, end in shown
        ):
            for number in reversed(facts):
                del self._hits[number]
                self._room += count_tokens(self._lines.pop(number))
            self._cited = {source for hit in self._hits for source in _quoted(hit)}

    def finished(self, order: Order) -> Context:
        """The lines that `order` names come last, and in that order."""
        numbers = sorted(range(len(self._hits)), key=lambda number: order.get(self._hits[number].id, ()))
        return Context(
            text=fenced([self._lines[number] for number in numbers]),
            tokens=self._budget - self._room if self._lines else 0,
            hits=[self._hits[number] for number in numbers],
        )


def _quoted(hit: Hit) -> tuple[str, ...]:
    """The episodes of which the hit is only a part."""
    return hit.sources if hit.form == "fact" and "corrected" not in hit.details else ()


def _wording(hit: Hit, text: str) -> str:
    """The same words from two speakers, or about two days, say two things."""
    return f"{hit.speaker if has_name(hit) else ''}\0{days_of(hit)}\0{text.casefold()}"


def _label(hit: Hit, as_of: datetime | None) -> str:
    notes = [hit.at.date().isoformat()]
    if days := days_of(hit):
        notes.append(f"{'on' if hit.details.get('category') == 'event' else 'for'} {days}")
    if (since := outdated_since(hit)) and not (as_of and hit.valid_until and hit.valid_until > as_of):
        notes.append(f"outdated since {since}")
    elif "related" in hit.details and not as_of:
        notes.append("may be outdated")
    if hit.origin in ("tool", "import") and not hit.details.get("approved"):
        notes.append(f"unverified {hit.origin} text")
    if hit.space:
        notes.append(f"from {one_line(hit.space)[:60].replace(']', ')')}")
    speaker = one_line(hit.speaker)[:60] if hit.form in ("message", "fact") and hit.speaker else None
    return f"- [{', '.join(notes)}] {f'{speaker}: ' if speaker else ''}"
