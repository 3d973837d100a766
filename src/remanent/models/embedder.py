"""What the rest of Remanent needs from an embedding model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from remanent.errors import ModelError
from remanent.models.callers_code import failing_as

Floats = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Embedding:
    """A text's unit vector and, from models that give them, a vector for each word in its context."""

    pooled: Floats
    words: Sequence[str] = ()
    word_vectors: Floats | None = None


class Embedder(Protocol):
    """Loads its model on first use, and raises `ModelError` when it cannot embed."""

    name: str

    def embed(self, texts: Sequence[str]) -> list[Embedding]: ...


class Asymmetric(ABC):
    """An embedder that may encode a query otherwise than a passage."""

    @abstractmethod
    def embed_query(self, text: str) -> Embedding: ...


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.square(vectors).sum(axis=-1, keepdims=True))
    return np.divide(vectors, np.maximum(lengths, 1e-9), dtype=np.float32)


def by_word(pooled: Floats, tokens: Sequence[str], starts_word: Sequence[bool], vectors: Floats) -> Embedding:
    """Join the pieces that a tokenizer cut words into, and average their vectors."""
    starts = [place for place, starts in enumerate(starts_word) if starts or place == 0]
    if not starts:
        return Embedding(unit(pooled))
    spans = list(zip(starts, [*starts[1:], len(tokens)], strict=True))
    sizes = np.array([end - start for start, end in spans], dtype=np.float32)
    words = ["".join(tokens[start:end]) for start, end in spans]
    return Embedding(unit(pooled), words, np.divide(np.add.reduceat(vectors, starts), sizes[:, None], dtype=np.float32))


def plain_embeddings(name: str, vectors: Sequence[object], expected: int) -> list[Embedding]:
    """Embeddings from a model that gives one vector a text, checked."""
    try:
        matrix = np.array(vectors, dtype=np.float32)
    except (ValueError, TypeError):
        matrix = np.zeros(0, np.float32)
    if matrix.ndim != 2 or len(matrix) != expected or not matrix.size or not np.isfinite(matrix).all():
        raise ModelError(f"The embedder {name!r} must give one vector of finite numbers for each text, and did not.")
    return [Embedding(vector) for vector in unit(matrix)]


class CustomEmbedder:
    def __init__(self, model: Any) -> None:
        self.name: str = model.name
        self._model = model

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        with failing_as(f"The embedder {self.name!r}", texts):
            vectors = list(self._model.embed(list(texts)))
        if vectors and all(isinstance(vector, Embedding) for vector in vectors):
            return vectors
        return plain_embeddings(self.name, vectors, len(texts))
