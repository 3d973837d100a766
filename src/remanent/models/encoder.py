"""An embedder's output as Remanent stores and compares it: centred, and cut down to bytes and bits."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from remanent.errors import ModelUnavailable
from remanent.forking import no_fork
from remanent.language.words import spelled_out, terms
from remanent.models.calibration import SENTENCES
from remanent.models.embedder import Embedder, Embedding, Floats, unit

_REST_SECONDS = 30.0
_SAME_MODEL = 0.97


class Centres(NamedTuple):
    """The mean vector of a passage, of a word in its context, and of a word alone; and one sentence's own vector."""

    passage: Floats
    in_context: Floats
    alone: Floats
    probe: Floats

    def to_bytes(self) -> bytes:
        return np.array(self, "<f4").tobytes()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Centres":
        return cls(*np.frombuffer(stored, "<f4").reshape(len(cls._fields), -1))


class Encoded(NamedTuple):
    """Centred unit vectors: the text's, and one for each of its words that holds a term."""

    pooled: Floats
    words: list[str]
    word_vectors: Floats


class Encoder:
    def __init__(self, embedder: Embedder) -> None:
        self.name = embedder.name
        self._embedder = embedder
        self._centres: Centres | None = None
        self._checked: bytes | None = None
        self._outage: tuple[float, str] = (0.0, "")

    def retry_now(self) -> None:
        self._outage = (0.0, "")

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        """While the model is unavailable, calls fail at once rather than each waiting to find out."""
        until, reason = self._outage
        if time.monotonic() < until:
            raise ModelUnavailable(reason)
        try:
            with no_fork:
                return self._embedder.embed(list(map(spelled_out, texts))) if texts else []
        except ModelUnavailable as error:
            self._outage = (time.monotonic() + _REST_SECONDS, str(error))
            raise

    def measure_centres(self) -> Centres:
        if self._centres is None or not self.made(self._centres):
            embedded = self.embed(SENTENCES)
            in_context = np.concatenate([vectors for _, vectors in map(_content_words, embedded)])
            words = sorted({term.word for sentence in SENTENCES for term in terms(sentence)} - {""})
            self._centres = Centres(
                passage=np.mean([each.pooled for each in embedded], axis=0),
                in_context=in_context.sum(axis=0) / max(len(in_context), 1),
                alone=np.mean([each.pooled for each in self.embed(words)], axis=0),
                probe=embedded[0].pooled,
            )
        return self._centres

    def made(self, centres: Centres) -> bool:
        """Whether these came from this model, and not from another by the same name, as when a server swaps it."""
        probe = self.embed(SENTENCES[:1])[0].pooled
        return probe.shape == centres.probe.shape and bool(probe @ centres.probe > _SAME_MODEL)

    def check(self, centres: Centres) -> None:
        if self._checked != centres.probe.tobytes():
            if not self.made(centres):
                raise ModelUnavailable(
                    f"The model behind {self.name!r} is not the one that made this store's vectors. "
                    "Bring that one back, or reindex to switch."
                )
            self._checked = centres.probe.tobytes()


def centred(embedding: Embedding, centres: Centres) -> Encoded:
    words, vectors = _content_words(embedding)
    return Encoded(unit(embedding.pooled - centres.passage), words, unit(vectors - centres.in_context))


def centred_word(embedding: Embedding, centres: Centres) -> Floats:
    return unit(embedding.pooled - centres.alone)


def to_int8(vector: Floats) -> bytes:
    return bytes(np.rint(vector * (127 / max(abs(vector).max(), 1e-9))).astype(np.int8))


def from_int8(stored: Sequence[bytes]) -> Floats:
    return unit(np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), -1).astype(np.float32))


def to_bits(vectors: Floats) -> bytes:
    return np.packbits(vectors > 0, axis=1).tobytes()


def _content_words(embedding: Embedding) -> tuple[list[str], Floats]:
    if embedding.word_vectors is None:
        return [], np.zeros((0, len(embedding.pooled)), np.float32)
    kept = [place for place, word in enumerate(embedding.words) if terms(word)]
    return [embedding.words[place] for place in kept], embedding.word_vectors[kept]
