"""Choose the hits that are worth a place in a prompt, and lay them out within a budget."""

from collections.abc import Iterable
from dataclasses import replace

from remanent.records import Context, Hit, days_of, outdated_since
from remanent.search.index.tags import has_name
from remanent.search.pipeline import MAX_MARGIN, Found
from remanent.text import english
from remanent.text.fence import fenced, one_line, without_fenced
from remanent.text.tokens import clip, count_tokens
from remanent.text.words import plain_words

_MIN_MARGIN, _CLOSE = 4.0, 2.5
_TOKENS_PER_HIT = 50
_WORTH_CLIPPING = 12
_MISFITS = 4
_BRIEF = 60
_FENCE = count_tokens(fenced([""])) + 1


def hits_to_fill(budget: int) -> int:
    return min(max(budget // _TOKENS_PER_HIT, 10), 500)


def strong(found: Found) -> list[Hit]:
    """Nothing, if the space holds nothing on the question; and never what waits for review."""
    # The less sure the best hit is, the less reason there is to go beyond it.
    widest = min(_MIN_MARGIN + 2 * found.relevance, MAX_MARGIN) if found.relevance >= 0 else -1
    return [
        hit
        for hit, margin in zip(found.hits, found.margins, strict=True)
        if margin <= widest and not hit.details.get("held") and not _is_small_talk(hit)
    ]


def _is_small_talk(hit: Hit) -> bool:
    """Such turns rank only by their neighbours."""
    words = plain_words(hit.text) if hit.form == "message" and len(hit.text) < _BRIEF else ()
    return bool(words) and english.PLEASANTRIES.issuperset(words)


def closest(found: Found) -> list[Hit]:
    """The hits that stand with the best, if the space holds anything on the question."""
    return [
        hit for hit, margin in zip(found.hits, found.margins, strict=True) if margin <= _CLOSE and found.relevance >= 0
    ]


def lay_out(found: Found, budget: int) -> Context:
    """What must always be there gets up to half of the budget first, and then whatever the query leaves."""
    hits, standing = strong(found), found.standing
    page = _Page(budget)
    if hits:
        page.fill(standing, keep_free=budget // 2 if budget > 4 * _FENCE else 0)
    page.fill(hits)
    page.fill(standing)
    return page.finished()


class _Page:
    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._room = budget - _FENCE
        self._lines: list[str] = []
        self._hits: list[Hit] = []
        self._said: set[str] = set()
        self._cited: set[str] = set()

    def fill(self, hits: Iterable[Hit], keep_free: int = 0) -> None:
        """A hit that doesn't fit is passed over, unless it is the first."""
        misfits = 0
        for hit in hits:
            label, text = _label(hit), one_line(without_fenced(hit.text))
            sources = _quoted(hit)
            if not text or {_wording(hit, text), hit.id} & self._said or not self._said.isdisjoint(sources):
                continue
            if hit.id in self._cited:
                self._give_way_to(hit, count_tokens(f"{label}{text}\n") + 1)
                if hit.id in self._cited:
                    continue
            room, cost = self._room - keep_free, count_tokens(f"{label}{text}\n") + 1
            if cost > room and not self._hits and (left := room - count_tokens(f"{label}\n") - 3) >= _WORTH_CLIPPING:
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

    def finished(self) -> Context:
        return Context(
            text=fenced(self._lines), tokens=self._budget - self._room if self._lines else 0, hits=self._hits
        )


def _quoted(hit: Hit) -> tuple[str, ...]:
    """The episodes of which the hit is only a part."""
    return hit.sources if hit.form == "fact" and "corrected" not in hit.details else ()


def _wording(hit: Hit, text: str) -> str:
    """The same words from two speakers, or about two days, say two things."""
    return f"{hit.speaker if has_name(hit) else ''}\0{days_of(hit)}\0{text.casefold()}"


def _label(hit: Hit) -> str:
    notes = [hit.at.date().isoformat()]
    if days := days_of(hit):
        notes.append(f"{'on' if hit.details.get('category') == 'event' else 'for'} {days}")
    if since := outdated_since(hit):
        notes.append(f"outdated since {since}")
    elif "related" in hit.details:
        notes.append("may be outdated")
    if hit.origin in ("tool", "import") and not hit.details.get("approved"):
        notes.append(f"unverified {hit.origin} text")
    speaker = one_line(hit.speaker)[:60] if hit.form in ("message", "fact") and hit.speaker else None
    return f"- [{', '.join(notes)}] {f'{speaker}: ' if speaker else ''}"
