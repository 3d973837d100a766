"""Serve each part of a question that asks several things. As one query, each part would dilute the others."""

import re
from collections.abc import Callable
from itertools import chain, zip_longest

from remanent.search.intent import is_lookup
from remanent.search.pipeline import Found
from remanent.text import english
from remanent.text.dialogue_acts import Act, act_of
from remanent.text.splitting import sentence_spans
from remanent.text.words import term_ids

_BETWEEN = re.compile(rf"(?i)[.?!,;:](?:\s+|$)|[。？！，；、\n]|\s(?:{english.JOINS_QUESTIONS})")
_LONGEST, _MAX_PARTS = 400, 4
_HITS_A_PART, _CLOSE = 3, 2.5
_SERVING = 3
_RELEVANT, _SURELY_RELEVANT = 0.0, 1.5  # log odds


def with_each_part(whole: Found, text: str, search: Callable[[str], Found]) -> Found:
    """Each part's best hits take turns with those of the whole question."""
    if not (parts := _lookups_in(text)):
        return whole
    best = whole.strong[:_SERVING]
    said = [term_ids(hit.text) for hit in best]
    unserved = [part for part in parts if not any(term_ids(part) <= each for each in said)]
    # Each further search is a further chance of a false match. If the whole matches nothing, only a question may.
    acts, bar = ((Act.TELLS, Act.MAY_TELL, Act.ASKS), _RELEVANT) if best else ((Act.ASKS,), _SURELY_RELEVANT)
    searched = map(search, [part for part in unserved if act_of(part if best else f"{part}?") in acts][-_MAX_PARTS:])
    if not (found := [each for each in searched if each.strong and each.relevance >= bar]):
        return whole
    firsts = [each.strong if each.order else each.within(_CLOSE)[:_HITS_A_PART] for each in found]
    hits = list({hit.id: hit for hit in chain.from_iterable(zip_longest(whole.strong, *firsts)) if hit}.values())
    order = {id: key for each in [whole, *found] for id, key in (each.order or {}).items()}
    return Found(hits, max(each.relevance for each in found), [0.0] * len(hits), whole.standing, order=order)


def _lookups_in(text: str) -> list[str]:
    """The parts of its sentences that ask for something remembered. Others, searched alone, match by their wording."""
    if len(text) > _LONGEST or len(_parts(text)) < 2:
        return []
    sentences = (text[start:end] for start, end in sentence_spans(text))
    return [part for sentence in sentences if is_lookup(sentence) for part in _parts(sentence)]


def _parts(text: str) -> list[str]:
    return [part for part in _BETWEEN.split(text) if term_ids(part)]
