"""Find the passages that hold a question's terms, or words close to them in meaning."""

from dataclasses import dataclass

import numpy as np

from remanent.models.embedder import Floats
from remanent.models.encoder import from_int8
from remanent.search.corpus_stats import CorpusStats
from remanent.search.index import bits
from remanent.search.index.arrays import Array, best
from remanent.search.index.postings import Found
from remanent.search.index.space_index import SpaceIndex
from remanent.search.question import Question
from remanent.store import vectors
from remanent.store.database import Transaction
from remanent.text.words import Term

_MAX_TERMS = 32
_SIMILAR_TERMS = 16
_MIN_COSINE = 0.25
_MAX_DIFFERING = 0.45  # of the signs; with more, the cosine is all but sure to be too low
_MAX_REMEMBERED = 20_000
_K1, _B = 1.2, 0.6

Similar = tuple[Array, Array]
"""Terms, and how like another each is."""
_NONE_SIMILAR = (np.zeros(0, np.int64), np.zeros(0, np.float32))


@dataclass(frozen=True, slots=True)
class WordMatch:
    """An entry for each time that a passage holds one of `terms`, or a word like it."""

    terms: list[Term]
    weights: Array
    """Each term's share of the question, by its IDF."""
    frequency: Array
    """Among the primary passages."""
    is_held: Array
    """By any passage. These three are for each term. The rest are for each entry."""
    term: Array
    passage: Array
    likeness: Array
    """1 for the term itself, falling to 0 for the least similar word that counts."""
    count: Array


def bm25_tf(counts: Array, relative_length: Array) -> Array:
    """BM25's term frequency part: 1 for a single occurrence in a text of average length."""
    worth: Array = counts * (_K1 + 1) / (counts + (_K1 * _B) * relative_length + _K1 * (1 - _B))
    return worth


def idf(frequency: Array, total: int) -> Array:
    return np.log1p((total + 0.5 - frequency) / (frequency + 0.5), dtype=np.float32)


def match(question: Question, index: SpaceIndex, stats: CorpusStats, transaction: Transaction) -> WordMatch:
    terms = _most_telling(question.terms, index)
    similar = _similar_terms(terms, index, transaction)
    wanted = np.concatenate([np.array([term.id for term in terms], np.int64), *(ids for ids, _ in similar)])
    likeness = np.concatenate([np.ones(len(terms), np.float32), *(values for _, values in similar)])
    numbers = np.arange(len(terms))
    owner = np.concatenate([numbers, numbers.repeat(np.array([len(ids) for ids, _ in similar], int))])
    found = index.postings.find(wanted)
    if stats.passages < index.size - 1:
        live = stats.searchable.take(found.passages).nonzero()[0]
        found = Found(*(array.take(live) for array in found))
    frequency = held = np.bincount(found.wanted, minlength=len(wanted))[: len(terms)]
    if stats.has_secondary:
        frequency = np.bincount(found.wanted[stats.primary.take(found.passages)], minlength=len(wanted))[: len(terms)]
    own = idf(frequency, stats.passages)
    if question.term_weights:
        own *= np.array([question.term_weights.get(term.id, 1.0) for term in terms], np.float32)
    return WordMatch(
        terms=terms,
        weights=own / max(own.sum(), 1e-9),
        frequency=frequency,
        is_held=held > 0,
        term=owner.take(found.wanted),
        passage=found.passages,
        likeness=likeness.take(found.wanted),
        count=found.counts.astype(np.float32),
    )


def _most_telling(terms: list[Term], index: SpaceIndex) -> list[Term]:
    """Of a long query's terms, the rarest that the space holds."""
    if len(terms) <= _MAX_TERMS:
        return terms
    found = index.postings.find(np.array([term.id for term in terms], np.int64))
    frequency = np.bincount(found.wanted[index.alive[found.passages]], minlength=len(terms))
    order = np.where(frequency > 0, frequency, index.size).argsort(kind="stable")
    return [terms[place] for place in sorted(order[:_MAX_TERMS])]


def _similar_terms(terms: list[Term], index: SpaceIndex, transaction: Transaction) -> list[Similar]:
    """Only words that the space holds have vectors. Running the model on others was measured to add nothing."""
    known = index.similar_terms
    if len(known) > _MAX_REMEMBERED:
        known.clear()
    new = [term.id for term in terms if term.word and term.id not in known]
    if new and len(index.terms) and (stored := vectors.of_terms(transaction, index.space, new)):
        for id, vector in zip(stored, from_int8(list(stored.values())), strict=True):
            known[id] = _nearest(id, vector, index)
    return [known.get(term.id, _NONE_SIMILAR) for term in terms]


def _nearest(id: int, vector: Floats, index: SpaceIndex) -> Similar:
    distances = bits.distances(index.term_signs, bits.signs(vector[None])[:, 0])
    near = (distances < len(vector) * _MAX_DIFFERING).nonzero()[0]
    near = near[index.terms[near] != id]
    cosines = bits.cosines(bits.unpacked(index.term_signs[:, near], len(vector)), vector[None])[:, 0]
    kept = best(cosines, _SIMILAR_TERMS)
    kept = kept[cosines[kept] > _MIN_COSINE]
    return index.terms[near[kept]], np.minimum((cosines[kept] - _MIN_COSINE) / (1 - _MIN_COSINE), 0.99)
