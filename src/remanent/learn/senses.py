"""What the embedding model knows of single words: which are alike, and what kind of thing each names."""

import functools
from collections.abc import Sequence

import numpy as np

from remanent.claims.attributes import KINDS
from remanent.errors import ModelError
from remanent.models.embedder import Floats, unit
from remanent.models.encoder import Encoder

_SURE = 0.3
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

    def likeness(self, first: Sequence[str], second: Sequence[str]) -> float:
        """Of two values, once what all values have in common is taken out."""
        try:
            one, other = self._centred([" ".join(first), " ".join(second)])
        except ModelError:
            return 0.0
        return float(one @ other)

    def kind(self, value: Sequence[str], *, surely: bool = False) -> str:
        try:
            cosines = self._kinds[1] @ self._centred([" ".join(value)])[0]
        except ModelError:
            return ""
        return "" if surely and cosines.max() < _SURE else list(KINDS)[int(cosines.argmax())]

    @functools.cached_property
    def _kinds(self) -> tuple[Floats, Floats]:
        """The centre of all the examples, and the direction of each kind from there."""
        means = np.array([self._embedded(examples.lower().split()).mean(axis=0) for examples in KINDS.values()])
        return means.mean(axis=0), unit(means - means.mean(axis=0))

    def _centred(self, texts: Sequence[str]) -> Floats:
        centre = self._kinds[0]
        return unit(self._embedded(texts) - centre) if texts else np.zeros((0, len(centre)), np.float32)

    def _embedded(self, texts: Sequence[str]) -> Floats:
        if self._encoder is None:
            raise ModelError("There is no embedding model.")
        known = self._vectors = {} if len(self._vectors) > _MAX_REMEMBERED else self._vectors
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, [each.pooled for each in self._encoder.embed(new)], strict=True))
        return np.array([known[text] for text in texts])
