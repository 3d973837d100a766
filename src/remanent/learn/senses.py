"""What the embedding model knows of single words: which are alike, and what kind of thing each names."""

import functools
from collections.abc import Sequence

import numpy as np

from remanent.claims.attributes import DISTINCT, KINDS
from remanent.errors import ModelError
from remanent.models.embedder import Floats, unit
from remanent.models.encoder import Encoder

FAIRLY, SURELY = 0.12, 0.3
_MAX_REMEMBERED = 20_000


class Senses:
    """Without its model it knows nothing, and facts are then compared by their words alone."""

    def __init__(self, encoder: Encoder | None) -> None:
        self._encoder = encoder
        self._vectors: dict[str, Floats] = {}

    def cosines(self, first: Sequence[str], second: Sequence[str]) -> Floats:
        """Of each of `first` with each of `second`."""
        try:
            cosines: Floats = self._embedded(first) @ self._embedded(second).T
        except ModelError:
            return np.zeros((len(first), len(second)), np.float32)
        return cosines

    def likenesses(self, first: Sequence[Sequence[str]], second: Sequence[Sequence[str]]) -> list[list[float]] | None:
        """Of each phrase with each, once what all phrases have in common is taken out. An empty one is like none."""
        try:
            vectors = self._centred([*first, *second])
        except ModelError:
            return None
        likenesses: list[list[float]] = (vectors[: len(first)] @ vectors[len(first) :].T).tolist()
        return likenesses

    def closest(self, first: Sequence[str], second: Sequence[str]) -> float:
        """The likeness of the two words, one of each list, that are most alike."""
        alike = first and second and self.likenesses([[word] for word in first], [[word] for word in second])
        return max(map(max, alike)) if alike else 0.0

    def are_distinct(self, first: Sequence[str], second: Sequence[str]) -> bool:
        """Whether one is, say, a place and the other a person. The model knows too little of products to part those."""
        kinds = self.kind(first), self.kind(second)
        sure = {self.kind(first, SURELY), self.kind(second, SURELY)}
        return not any(kinds) or (kinds[0] != kinds[1] and not DISTINCT.isdisjoint(sure))

    def kind(self, value: Sequence[str], certainty: float = -1) -> str:
        """The nearest kind, if it is at least so near."""
        try:
            cosines = self._kinds[1] @ self._centred([value])[0]
        except ModelError:
            return ""
        return "" if cosines.max() < certainty else list(KINDS)[int(cosines.argmax())]

    @functools.cached_property
    def _kinds(self) -> tuple[Floats, Floats]:
        """The centre of all the examples, and the direction of each kind from there."""
        means = np.array([self._embedded(examples.lower().split()).mean(axis=0) for examples in KINDS.values()])
        return means.mean(axis=0), unit(means - means.mean(axis=0))

    def _centred(self, phrases: Sequence[Sequence[str]]) -> Floats:
        vectors = unit(self._embedded([" ".join(phrase) for phrase in phrases]) - self._kinds[0])
        vectors[[not phrase for phrase in phrases]] = 0
        return vectors

    def _embedded(self, texts: Sequence[str]) -> Floats:
        if self._encoder is None:
            raise ModelError("There is no embedding model.")
        known = self._vectors = {} if len(self._vectors) > _MAX_REMEMBERED else self._vectors
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, [each.pooled for each in self._encoder.embed(new)], strict=True))
        return np.array([known[text] for text in texts])
