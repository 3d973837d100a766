"""The second stage: every signal, for the candidates only. A name's first part is what `why` reports it under."""

from dataclasses import dataclass

import numpy as np

from remanent.index import bits
from remanent.index.arrays import Array, best
from remanent.index.space_index import SpaceIndex
from remanent.language.words import terms
from remanent.models.encoder import Encoded, from_int8
from remanent.recall.layout import Layout
from remanent.recall.question import Question
from remanent.recall.survey import Signals, Survey
from remanent.recall.word_match import WordMatch, saturated
from remanent.store import vectors
from remanent.store.database import Transaction

# An answer often lacks the question's words, and the turns around it have them.
_REACH = np.array([1.0, 0.9, 0.75, 0.7], np.float32)[:, None, None]
_MAX_QUERY_WORDS = 32
_SURVEYED = {
    "own": "words.relative",
    "before": "neighbours.before",
    "two_before": "neighbours.two_before",
    "after": "neighbours.after",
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
    survey: Survey
    index: SpaceIndex
    layout: Layout
    places: Array
    first_scores: Array


def without_model(found: Candidates) -> Signals:
    surveyed = {
        name: found.survey.signals[key][found.places] for key, name in _SURVEYED.items() if key in found.survey.signals
    }
    return surveyed | _word_signals(found) | _manner(found)


def _word_signals(found: Candidates) -> Signals:
    index, words, places = found.index, found.words, found.places
    before = index.previous[places]
    window = np.array([places, before, index.previous[before], index.next[places]])
    slot = np.zeros(index.size, np.int32)
    slot[window.ravel()] = np.arange(1, window.size + 1)
    slot[0] = 0
    slots = slot[words.passage]
    near = slots.nonzero()[0]
    cells = slots[near] * len(words.terms) + words.term[near]
    likeness, counts = np.zeros((2, (window.size + 1) * len(words.terms)), np.float32)
    np.maximum.at(likeness, cells, words.likeness[near])
    exact = words.likeness[near] == 1
    counts[cells[exact]] = words.count[near[exact]]
    shape = (window.size + 1, len(words.terms))
    held = likeness.reshape(shape)[slot[window]]
    count = counts.reshape(shape)[slot[places]]
    weights = words.weights
    exactly = (held == 1).astype(np.float32)
    cover = held @ weights
    exact_cover = exactly[0] @ weights
    session = found.layout.session[places]
    is_proper = np.array([term.id in found.question.proper for term in words.terms], bool)
    answers = index.rows["asks"][before] > 0
    findable = weights * (words.frequency > 0)
    signals = {
        "words.cover": exact_cover,
        "words.findable": exactly[0] @ (findable / max(findable.sum(), 1e-9)),
        "words.bm25": saturated(count, found.layout.relative_length[places, None]) @ weights,
        "words.rare": exactly[0] @ (1 / np.maximum(words.frequency, 1)),
        "words.all": exact_cover**3,
        "words.proper": exactly[0] @ (weights * is_proper),
        "similar_words.cover": cover[0] - exact_cover,
        "neighbours.cover": (held * _REACH).max(axis=0) @ weights - cover[0],
        "neighbours.exact": (exactly * _REACH).max(axis=0) @ weights - exact_cover,
        "neighbours.asked": cover[1] * answers,
        "neighbours.cover_after": cover[3],
        "session.cover": np.where(session, found.survey.session_cover[session], cover[0]),
        "session.best": _best_of_session(found, (found.first_scores - found.first_scores.max()) / 5 + 1).clip(0),
    }
    if found.question.asides:
        mentions = np.zeros(index.size, bool)
        mentions[index.postings.find(np.array([term.id for term in found.question.asides], np.int64)).passages] = True
        signals["words.aside"] = mentions[places]
    return signals


def _best_of_session(found: Candidates, scores: Array) -> Array:
    session = found.index.session[found.places]
    order = session.argsort()
    group = session[order].searchsorted(session)
    highest = np.full(len(scores), -np.inf, np.float32)
    np.maximum.at(highest, group, scores.astype(np.float32))
    return highest[group]


def _manner(found: Candidates) -> Signals:
    """How a passage is put: statements about oneself answer more questions than questions and small talk do."""
    index, question, places = found.index, found.question, found.places
    rows = index.rows[places]
    has_date = rows["event_first"] > 0
    spoken = rows["is_message"]
    signals = {
        "manner.note": 1 - spoken,
        "manner.length": np.log1p(rows["length"], dtype=np.float32) * spoken,
        "manner.note_length": np.log1p(rows["length"], dtype=np.float32) * (1 - spoken),
        "manner.first_person": np.log1p(rows["first_person"], dtype=np.float32) * spoken,
        "manner.second_person": np.log1p(rows["second_person"], dtype=np.float32) * spoken,
        "manner.ends_asking": rows["ends_asking"],
        "manner.answers": index.rows["ends_asking"][index.previous[places]],
        "manner.opens": (index.previous[places] == 0) * spoken,
        "manner.names": rows["capitals"] > 0,
        "manner.dated": has_date,
        "manner.assistant": found.layout.from_assistant[places],
    }
    if question.asks_when:
        signals["dates.asked_when"] = has_date
    if question.asks_amount:
        signals["manner.asked_amount"] = rows["numbers"] > 0
    if question.asks_name:
        signals["manner.asked_name"] = signals["manner.names"]
    return signals


def with_model(found: Candidates, query: Encoded, transaction: Transaction) -> Signals:
    index, places = found.index, found.places
    keys = index.column["key"][places].tolist()
    stored = vectors.of_passages(transaction, index.space, keys)
    blank = (bytes(len(query.pooled)), b"")
    pooled_bytes, word_bytes = zip(*[stored.get(key, blank) for key in keys], strict=True)
    pooled = from_int8(pooled_bytes)
    cosines = pooled @ query.pooled
    around = found.survey.signals["meaning"]
    leaders = np.exp(found.first_scores - found.first_scores.max()) * index.has_vector[places]
    centre = leaders @ pooled
    signals = {
        "meaning.own": cosines,
        "meaning.relative": cosines / max(cosines.max(), 0.2),
        "meaning.before": around[index.previous[places]],
        "meaning.after": around[index.next[places]],
        "meaning.session": _best_of_session(found, cosines),
        "meaning.like_leaders": (pooled @ centre - leaders) / max(leaders.sum(), 1e-9),
    }
    if query.words:
        signals |= _token_signals(found, query, word_bytes)
    return signals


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
    order = found.places.argsort()
    previous = found.index.previous[found.places]
    at = order[np.minimum(found.places[order].searchsorted(previous), len(order) - 1)]
    before = matches[at] * (found.places[at] == previous)[:, None]
    return {
        "tokens.own": own,
        "tokens.relative": own / max(own.max(), 0.2),
        "tokens.even": matches.mean(axis=1),
        "tokens.best": matches.max(axis=1),
        "tokens.with_before": np.maximum(matches, before * 0.9) @ weights - own,
    }
