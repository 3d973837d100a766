"""Keep stored questions, and the assistant's replies to them, from displacing what they were about.

They are scored beside the turns that tell, but take no part in those turns' scores. Here they find their places.
"""

from dataclasses import replace

import numpy as np

from remanent.search.index.space_index import SpaceIndex
from remanent.search.picks import Pick
from remanent.search.question import Question
from remanent.text.dialogue_acts import Act
from remanent.text.words import term_ids

_BEHIND = 0.01
_MAX_LEAD = 5.0  # the margin within which a turn that tells goes before any reply
_CONTENDING = 2.5  # its own margin, beyond which a reply is not worth a place beside them
_REPEATED = 2  # terms; a rare one counts twice
_RARE = 3  # passages
_CHATTER = 8  # the new terms that a reply may have and still only repeat


def merged(
    primary: list[Pick], secondary: list[Pick], relevance: float, reach: float, question: Question, index: SpaceIndex
) -> list[Pick]:
    """Margins count from the best primary pick. `relevance` and `reach` are those of the primary picks alone."""
    picks = list(primary)
    for pick in secondary:
        if index.rows["act"][pick.place] == Act.ASKS and index.asks[pick.place] and question.intent != "said":
            margin = max(pick.margin, reach + _BEHIND) if relevance >= 0 else pick.margin
            picks.append(replace(pick, margin=margin, is_filler=True))
        elif relevance >= 0:
            margin = max(pick.margin, min(2 * relevance, _MAX_LEAD) + _BEHIND)
            picks.append(replace(pick, margin=margin, is_filler=pick.margin > _CONTENDING))
        else:
            picks.append(pick)
    picks.sort(key=lambda pick: pick.margin)
    if question.intent != "said" and relevance >= 0:
        picks = _sources_first(picks, reach, question, index)
    return _answer_first(picks, index)


def _answer_first(picks: list[Pick], index: SpaceIndex) -> list[Pick]:
    """Even where nothing else is on the matter, a question goes behind the turn that answered it."""
    for number, pick in enumerate(picks):
        if not index.asks[pick.place]:
            if number and any(index.session[each.place] == index.session[pick.place] for each in picks[:number]):
                return [replace(pick, margin=picks[0].margin), *picks[:number], *picks[number + 1 :]]
            break
    return picks


def _sources_first(picks: list[Pick], reach: float, question: Question, index: SpaceIndex) -> list[Pick]:
    """An assistant's turn that repeats an earlier pick gives it its place, and is filler unless it adds much."""
    replies = [pick for pick in picks if pick.fields["origin"] == "assistant" and pick.margin <= reach]
    if not replies:
        return picks
    asked = {term.id for term in question.terms + question.asides}
    sources = [
        (pick, term_ids(pick.fields["text"]) - asked)
        for pick in picks
        if pick.fields["origin"] != "assistant" and not index.asks[pick.place]
    ]
    for reply in replies:
        said = term_ids(reply.fields["text"]) - asked
        shared = said.intersection(set().union(*(terms for _, terms in sources)))
        rare = {term for term in shared if np.count_nonzero(~index.replies[index.holding(term)]) <= _RARE}
        repeated = [
            (pick, terms)
            for pick, terms in sources
            if _when(pick, index) < _when(reply, index)
            and len(said & terms) + len(rare & terms) >= max(_REPEATED, min(len(said), len(terms)) / 3)
        ]
        if repeated:
            source, _ = max(repeated, key=lambda each: len(said & each[1]))
            source.margin = min(source.margin, reply.margin)
            reply.is_filler |= len(said.difference(*(terms for _, terms in repeated))) <= _CHATTER
            reply.margin = reach + _BEHIND if reply.is_filler else reply.margin + _BEHIND
    return sorted(picks, key=lambda pick: pick.margin)


def _when(pick: Pick, index: SpaceIndex) -> tuple[int, int]:
    row = index.rows[pick.place]
    return row["at"], row["position"]
