"""An embedder's output as Remanent stores and compares it: centred, and cut down to bytes and bits."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from remanent.errors import ModelUnavailable
from remanent.forking import no_fork
from remanent.models.embedder import Asymmetric, Embedder, Embedding, Floats, unit
from remanent.text.words import spelled_out, terms

SENTENCES = """
The train was twenty minutes late again this morning.
I have been learning to bake bread, and the last loaf finally rose.
Could you send me the report before the meeting on Thursday?
Our daughter starts school in September and is very excited.
The server returned an error after the latest deployment.
We spent the weekend hiking in the mountains with friends.
Thanks so much, that really helps!
Prices rose faster than wages for the third year running.
My knee still hurts when I climb the stairs.
She plays the violin in a small orchestra.
Add the onions and cook them gently until they are soft.
The function takes a list of strings and returns a number.
What time does the museum open?
He was promoted to team lead last spring.
The cat knocked a plant off the shelf.
Researchers measured the temperature of the ocean at several depths.
I prefer tea to coffee in the afternoon.
The contract can be cancelled with thirty days of notice.
That film was much better than the book.
Remember to water the garden while we are away.
They won the match in the final minute.
Here are a few tips for sleeping better.
The city council voted to build a new bridge.
I feel nervous about the interview tomorrow.
Customers keep asking for a cheaper plan.
My grandmother taught me how to knit.
Install the package and restart your computer.
It rained all day, so we stayed home and played cards.
The empire fell after a long and costly war.
Wow, congratulations! How did you celebrate?
I need new shoes and a warm jacket for winter.
The doctor changed the dose of my medication.
We booked a hotel near the beach for our holiday.
Her paintings are full of light and colour.
The car makes a strange noise when it turns left.
Volunteering has given me a sense of purpose.
Save a little each month and pay off the loan first.
The tests pass locally but fail on the build machine.
Our neighbours are selling their house.
Please write a short story about a lonely robot.
I try to go running three times a week.
The camera on this phone takes great photos at night.
Students must hand in their essays by noon.
Sorry to hear that, I hope things get easier soon.
The restaurant on the corner serves excellent fish.
We decided to postpone the launch.
My brother called to talk about the wedding.
Trees absorb carbon and give shelter to birds.
""".strip().splitlines()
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
    def __init__(self, embedder: Embedder, fetch: Callable[[], None] | None = None) -> None:
        """`fetch` gets the files of a model that is too large to fetch on first use."""
        self.name = embedder.name
        self._embedder, self._fetch = embedder, fetch
        self._centres: Centres | None = None
        self._checked: bytes | None = None
        self._outage: tuple[float, str] = (0.0, "")

    def retry_now(self) -> None:
        self._outage = (0.0, "")

    def prepare(self) -> None:
        """For callers that can wait: jobs, and a switch of model."""
        if self._fetch:
            self._fetch()
            self.retry_now()

    def embed(self, texts: Sequence[str], *, as_queries: bool = False) -> list[Embedding]:
        """While the model is unavailable, calls fail at once rather than each waiting to find out."""
        until, reason = self._outage
        if time.monotonic() < until:
            raise ModelUnavailable(reason)
        try:
            with no_fork:
                if as_queries and isinstance(self._embedder, Asymmetric):
                    return [self._embedder.embed_query(spelled_out(text)) for text in texts]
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
