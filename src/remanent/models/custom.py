"""A caller's own embedder: any object with a `name` and an `embed(texts)` that gives a vector for each text."""

from collections.abc import Sequence
from typing import Any

from remanent.models.callers_code import failing_as
from remanent.models.embedder import Embedding, plain_embeddings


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
