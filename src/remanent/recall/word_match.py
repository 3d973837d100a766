"""Find the passages that hold a question's terms, or words close to them in meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
import os

import numpy as np

from remanent.index import bits
from remanent.index.arrays import Array, best
from remanent.index.space_index import SpaceIndex
from remanent.language.words import Term
from remanent.models.embedder import Floats
from remanent.recall.question import Question

_MAX_TERMS = 32
_SIMILAR_TERMS = int(os.environ.get("NS", 16))
_SHORTLIST = _SIMILAR_TERMS * 3
_MIN_COSINE = float(os.environ.get("MC", 0.25))
_MAX_REMEMBERED = 20_000
_K1, _B = 1.2, 0.6

WordVectors = Callable[[Sequence[Term]], dict[int, Floats]]


@dataclass(frozen=True, slots=True)
class WordMatch:
    """An entry for each time that a passage holds one of `terms`, or a word like it."""

    terms: list[Term]
    rarity: Array
    """For each term. The rest are for each entry."""
    frequency: Array
    term: Array
    passage: Array
    likeness: Array
    """1 for the term itself, falling to 0 for the least similar word that counts."""
    count: Array
    passages: int
    mean_length: float

    @property
    def weights(self) -> Array:
        shares: Array = self.rarity / max(self.rarity.sum(), 1e-9)
        return shares


def saturated(counts: Array, relative_length: Array) -> Array:
    """BM25's worth of a count: 1 for once in a text of the usual length."""
    worth: Array = counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * relative_length))
    return worth


def match(question: Question, index: SpaceIndex, word_vectors: WordVectors) -> WordMatch:
    if "totals" not in index.derived:
        passages = max(int(np.count_nonzero(index.alive)), 1)
        index.derived["totals"] = passages, max(float(index.column["length"].sum(where=index.alive)) / passages, 1.0)
    passages, mean_length = index.derived["totals"]
    terms = _most_telling(question.terms, index)
    _learn_similar([term for term in terms if term.word and term.id not in index.similar_terms], index, word_vectors)
    similar = [index.similar_terms.get(term.id, _NO_SIMILAR) for term in terms]
    wanted = np.concatenate([np.array([term.id for term in terms], np.int64), *(ids for ids, _ in similar)])
    likeness = np.concatenate([np.ones(len(terms), np.float32), *(values for _, values in similar)])
    numbers = np.arange(len(terms))
    owner = np.concatenate([numbers, numbers.repeat(np.array([len(ids) for ids, _ in similar], int))])
    found = index.postings.find(wanted)
    if passages < index.size - 1:
        live = index.alive[found.passages]
        found = found._make(array[live] for array in found)
    frequency = np.bincount(found.wanted, minlength=len(wanted))
    rarity = np.log1p((passages - frequency + 0.5) / (frequency + 0.5)).astype(np.float32)
    if os.environ.get("CAPR"):
        likeness = likeness * np.minimum(1, rarity / rarity[owner]) ** float(os.environ["CAPR"])
    return WordMatch(
        terms=terms,
        rarity=rarity[: len(terms)],
        frequency=frequency[: len(terms)],
        term=owner[found.wanted],
        passage=found.passages,
        likeness=likeness[found.wanted],
        count=found.counts.astype(np.float32),
        passages=passages,
        mean_length=mean_length,
    )


_NO_SIMILAR = (np.zeros(0, np.int64), np.zeros(0, np.float32))


def _most_telling(terms: list[Term], index: SpaceIndex) -> list[Term]:
    """Of a long query's terms, the rarest that the space holds."""
    if len(terms) <= _MAX_TERMS:
        return terms
    found = index.postings.find(np.array([term.id for term in terms], np.int64))
    frequency = np.bincount(found.wanted[index.alive[found.passages]], minlength=len(terms))
    order = np.where(frequency > 0, frequency, index.size).argsort(kind="stable")
    return [terms[place] for place in sorted(order[:_MAX_TERMS])]


def _learn_similar(terms: list[Term], index: SpaceIndex, word_vectors: WordVectors) -> None:
    if not terms or not len(index.terms):
        return
    if len(index.similar_terms) > _MAX_REMEMBERED:
        index.similar_terms.clear()
    for id, vector in word_vectors(terms).items():
        near = best(-bits.distances(index.term_signs, bits.signs(vector[None])[:, 0]).view(np.int16), _SHORTLIST)
        near = near[index.terms[near] != id]
        cosines = bits.cosines(bits.unpacked(index.term_signs[:, near], len(vector)), vector[None])[:, 0]
        kept = best(cosines, _SIMILAR_TERMS)
        kept = kept[cosines[kept] > _MIN_COSINE]
        likeness = np.minimum((cosines[kept] - _MIN_COSINE) / (1 - _MIN_COSINE), 0.99)
        index.similar_terms[id] = index.terms[near[kept]], likeness
