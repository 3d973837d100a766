"""The signals that only candidates get. A name's first part is what `why` reports it under.

Those under "sort" only put notes, monologues and dialogues on one scale, so `why` leaves them out.
"""

from dataclasses import dataclass

import numpy as np

from remanent.models.embedder import unit
from remanent.models.encoder import Encoded, from_int8
from remanent.search.corpus_stats import CorpusStats
from remanent.search.first_stage import FirstStage
from remanent.search.index import bits
from remanent.search.index.arrays import Array, best, product
from remanent.search.index.space_index import NONE, SpaceIndex
from remanent.search.question import Question
from remanent.search.weights import Signals
from remanent.search.word_match import WordMatch
from remanent.store import vectors
from remanent.store.database import Transaction
from remanent.text.words import terms

# An answer often lacks the question's words, and the turns around it have them.
_REACH = np.array([1.0, 0.9, 0.75, 0.7], np.float32)[:, None, None]
_MEANING_REACH = np.array([1.0, 0.7, 0.5, 0.5])[:, None]
_ONLY_ITSELF = np.array([1, 0, 0, 0])[:, None]
_MAX_QUERY_WORDS = 32
_FEEDBACK, _VOTING = 5, 10.0
LEADERS = 48
"""Relative signals compare a candidate with the first so many, so that its score doesn't depend on how many follow."""
_SURVEYED = {
    "own": "words.relative",
    "two_before": "neighbours.two_before",
    "session": "session.words",
    "own_alone": "words.alone",
    "named_speaker": "speaker.named",
    "assistant_asked": "speaker.assistant",
    "user_asked": "speaker.user",
    "told_then": "dates.told",
    "happened_then": "dates.happened",
}


@dataclass(frozen=True, slots=True)
class Candidates:
    question: Question
    words: WordMatch
    survey: FirstStage
    index: SpaceIndex
    stats: CorpusStats
    places: Array
    """The primary ones and then the secondary, each with the likeliest first."""
    primary: int

    def leaders(self, most: int) -> int:
        return min(self.primary or len(self.places), most)


def without_model(found: Candidates) -> Signals:
    surveyed = {
        name: found.survey.signals[key][found.places] for key, name in _SURVEYED.items() if key in found.survey.signals
    }
    return surveyed | _word_signals(found) | _manner(found)


def _window(found: Candidates) -> Array:
    """A row of places each for the candidates, the turns before them, those before these, and the turns after."""
    index, places = found.index, found.places
    before = index.previous[places]
    return np.array([places, before, index.previous[before], index.next[places]])


def _in_dialogue(found: Candidates, window: Array) -> Array:
    """In a run of one speaker's remarks, the neighbours are often about something else."""
    speakers = found.index.rows["speaker"][window]
    answered: Array = ((speakers[1::2] != speakers[0]) & (window[1::2] > 0)).any(axis=0)
    return answered


def _word_signals(found: Candidates) -> Signals:
    index, words, places, window = found.index, found.words, found.places, _window(found)
    held = _likeness(words, window, index.size)
    exactly = (held[0] == 1).astype(np.float32)
    weights = words.weights
    cover, exact_cover = held[:2] @ weights, exactly @ weights
    added = np.maximum(held[1:3] - held[0], 0) @ weights
    is_proper = np.array([term.id in found.question.proper for term in words.terms], bool)
    was_asked, in_dialogue = index.rows["asks"][window[1]] > 0, _in_dialogue(found, window)
    session = found.stats.session[places]
    signals = {
        "words.cover": exact_cover,
        "words.all": exact_cover**3,
        "words.proper": exactly @ (weights * is_proper),
        "similar_words.cover": cover[0] - exact_cover,
        "neighbours.cover": ((held * _REACH).max(axis=0) @ weights - cover[0]) * in_dialogue,
        "neighbours.asked": cover[1] * was_asked,
        "neighbours.asked_more": added[0] * was_asked,
        "neighbours.said_earlier": added[1] * in_dialogue,
        "session.cover": np.where(session, found.survey.session_cover[session], cover[0]),
        "manner.opens": in_dialogue * (window[1] == NONE),
    }
    if found.question.asides:
        mentions = np.zeros(index.size, bool)
        for term in found.question.asides[:_MAX_QUERY_WORDS]:
            mentions[index.holding(term.id)] = True
        signals["words.aside"] = mentions[places]
    return signals


def _likeness(words: WordMatch, places: Array, size: int) -> Array:
    """For each place, along a new last axis, its best match for each of the question's terms."""
    slot = np.zeros(size, np.int32)
    slot[places.ravel()] = np.arange(1, places.size + 1)
    slot[NONE] = 0
    slots = slot.take(words.passage)
    near = (slots > 0).nonzero()[0]
    likeness = np.zeros((places.size + 1, len(words.terms)), np.float32)
    np.maximum.at(likeness.reshape(-1), slots[near] * len(words.terms) + words.term[near], words.likeness[near])
    held: Array = likeness[slot[places]]
    return held


def _best_of_session(found: Candidates, scores: Array, leaders: int) -> Array:
    session = found.index.session[found.places]
    group = np.sort(session).searchsorted(session)
    highest = np.full(len(scores), -np.inf, np.float32)
    np.maximum.at(highest, group[:leaders], scores[:leaders])
    return np.maximum(highest[group], scores)


def _manner(found: Candidates) -> Signals:
    """How a passage is put: statements about oneself answer more questions than questions and small talk do."""
    index, question, places = found.index, found.question, found.places
    rows = index.rows.take(places)
    has_date = rows["event_first"] > 0
    spoken = rows["is_message"]
    signals = {
        "sort.note": 1 - spoken,
        "sort.length": np.log1p(rows["length"], dtype=np.float32) * spoken,
        "sort.note_length": np.log1p(rows["length"], dtype=np.float32) * (1 - spoken),
        "manner.first_person": np.log1p(rows["first_person"], dtype=np.float32) * spoken,
        "manner.ends_asking": rows["ends_asking"],
        "manner.answers": index.rows["ends_asking"][index.previous[places]],
        "manner.assistant": found.stats.from_assistant[places],
    }
    if question.asks_when:
        signals["dates.asked_when"] = has_date
    if question.asks_amount:
        signals["manner.asked_amount"] = rows["numbers"] > 0
    if question.asks_name:
        signals["manner.asked_name"] = rows["capitals"] > 0
    return signals


def with_model(found: Candidates, query: Encoded, transaction: Transaction) -> Signals:
    index, places = found.index, found.places
    keys = index.column["key"][places].tolist()
    stored = vectors.of_passages(transaction, index.space, keys)
    blank = (bytes(len(query.pooled)), b"")
    pooled_bytes, word_bytes = zip(*[stored.get(key, blank) for key in keys], strict=True)
    pooled = from_int8(pooled_bytes)
    signals = _meaning_signals(found, pooled @ query.pooled, found.leaders(LEADERS))
    signals["neighbours.meaning"] = _meaning_in_context(found, query)
    if found.question.intent != "said":  # facts are only ever the user's
        signals |= _fact_signals(found, signals["meaning.own"])
    if found.question.intent == "list":
        signals["meaning.feedback"] = _like_the_best(found, pooled, signals["meaning.own"])
    if query.words:
        signals |= _token_signals(found, query, word_bytes)
    return signals


def _fact_signals(found: Candidates, cosines: Array) -> Signals:
    """A turn's facts are its point without the small talk around it."""
    owners, facts = found.index.facts_of(found.places)
    estimates = found.survey.signals["meaning"]
    nearest, importance = np.zeros((2, len(found.places)), np.float32)
    np.maximum.at(nearest, owners, estimates[facts])
    np.maximum.at(importance, owners, found.index.rows["importance"][facts] / np.float32(100))
    signals = {
        "facts.stated": importance > 0,
        "facts.importance": importance,
        "facts.meaning": nearest,
        "facts.nearer": (nearest - estimates[found.places]).clip(0) * (importance > 0),
    }
    if found.question.intent == "list":  # the members of a list are mostly of one category
        categories = found.index.rows["category"][facts]
        votes = np.bincount(categories, np.exp(_VOTING * cosines[owners]))
        signals["facts.category"] = share = np.zeros(len(found.places), np.float32)
        np.maximum.at(share, owners, (votes / max(votes.sum(), 1e-9))[categories])
    return signals


def _like_the_best(found: Candidates, pooled: Array, cosines: Array) -> Array:
    """Pseudo-relevance feedback: the members of a list are more like one another than like the word for them."""
    leaders = best(cosines[: found.leaders(LEADERS)], _FEEDBACK)
    alike = product(pooled, pooled[leaders].T)
    alike[leaders, np.arange(len(leaders))] = 0
    likeness: Array = alike.mean(axis=1)
    return likeness


def estimated_meaning(found: Candidates) -> Signals:
    """From the signs in the index, with no vector fetched."""
    cosines = found.survey.signals["meaning"][found.places]
    return _meaning_signals(found, cosines, found.leaders(len(cosines)))


def _meaning_in_context(found: Candidates, query: Encoded) -> Array:
    """How much nearer to the query a turn comes when it is read with the turns around it."""
    index, window = found.index, _window(found)
    ones = bits.unpacked(index.signs[:, window.ravel()], len(query.pooled)).reshape(*window.shape, -1)
    reach = _MEANING_REACH * index.has_vector[window] * np.where(_in_dialogue(found, window), 1, _ONLY_ITSELF)
    joined = np.einsum("wp,wpd->pd", reach.astype(np.float32), ones.astype(np.float32) - np.float32(0.5))
    gain: Array = (unit(joined) - unit(ones[0] - np.float32(0.5))) @ query.pooled
    return gain


def _meaning_signals(found: Candidates, cosines: Array, leaders: int) -> Signals:
    return {
        "meaning.own": cosines,
        "meaning.relative": cosines / max(cosines[:leaders].max(), 0.2),
        "meaning.session": _best_of_session(found, cosines, leaders),
    }


def _token_signals(found: Candidates, query: Encoded, stored: tuple[bytes, ...]) -> Signals:
    """Each query word's best match among a passage's words, both seen in their context."""
    dimensions = len(query.pooled)
    width = (dimensions + 7) // 8
    share = dict(zip([term.id for term in found.words.terms], found.words.weights.tolist(), strict=True))
    weights = np.array([max(share.get(term.id, 0.0) for term in terms(word)) for word in query.words], np.float32)
    kept = best(weights, min(int(np.count_nonzero(weights)), _MAX_QUERY_WORDS))
    sizes = np.array([len(each) // width for each in stored])
    if not len(kept) or not sizes.any():
        return {}
    weights = weights[kept] / weights[kept].sum()
    ones = np.unpackbits(np.frombuffer(b"".join(stored), np.uint8).reshape(-1, width), axis=1, count=dimensions)
    matches = np.zeros((len(sizes), len(kept)), np.float32)
    matches[sizes > 0] = np.maximum.reduceat(
        bits.cosines(ones, query.word_vectors[kept]), (sizes.cumsum() - sizes)[sizes > 0]
    )
    own = matches @ weights
    leaders = found.leaders(LEADERS)
    order = found.places[:leaders].argsort()
    previous = found.index.previous[found.places]
    at = order[np.minimum(found.places[order].searchsorted(previous), len(order) - 1)]
    before = matches[at] * (found.places[at] == previous)[:, None]
    return {
        "tokens.own": own,
        "tokens.relative": (matches / matches[:leaders].max(axis=0).clip(0.2)) @ weights,
        "tokens.with_before": np.maximum(matches, before * 0.9) @ weights - own,
    }
