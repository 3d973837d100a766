"""Give vectors to new passages and terms, and switch a store to another embedding model."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from remanent.errors import ModelError, ModelUnavailable
from remanent.models.encoder import Centres, Encoder, centred, centred_word, to_bits, to_int8
from remanent.models.hub import MINILM, MULTILINGUAL
from remanent.store import cuts, jobs, queries, segments, spaces, vectors
from remanent.store.database import Database
from remanent.store.vectors import PASSAGE_BITS
from remanent.text.language import is_foreign
from remanent.text.words import terms

_STEP_CHARACTERS = 12_000  # a fraction of a second: the longest that `close` or `fork` waits
_STEP_PASSAGES = 128
_PATIENCE = 3
_LOOK_AGAIN_EVERY = 512  # log entries


class _Passage(NamedTuple):
    key: int
    text: str


def centres_of(database: Database, encoder: Encoder, patient: bool = True) -> Centres:
    """The store's centres for a model, measured on first use."""
    with database.read() as transaction:
        stored = spaces.centres(transaction, encoder.name)
    if stored is None:
        measured = encoder.measure_centres().to_bytes()
        with database.write(None, patient=patient) as transaction:
            spaces.put_centres(transaction, encoder.name, measured, replace=False)
            stored = spaces.centres(transaction, encoder.name) or measured
    centres = Centres.from_bytes(stored)
    encoder.check(centres)
    return centres


def embed_stretch(
    database: Database,
    space: str,
    encoder: Encoder,
    first: int,
    last: int,
    *,
    between: Callable[[], None],
    patient: bool = True,
) -> None:
    """Embed what the log entries `first` to `last` wrote. What is done stays done, whatever fails after it."""
    with database.read() as transaction:
        state = spaces.state(transaction, space)
        done = vectors.embedded(transaction, space, first, last)
        waiting = [
            _Passage(key, version.record.text[start:end].strip())
            for version in queries.written(transaction, space, first - 1, last)
            for key, (start, end) in enumerate(cuts.spans_of(transaction, space, version), version.seq << PASSAGE_BITS)
            if key not in done
        ]
        is_in_doubt = _casts_doubt(waiting, state.embedder, first, last) and spaces.follows_language(transaction)
    if is_in_doubt:
        with database.write(space, durable=False, patient=patient) as transaction:
            jobs.enqueue(transaction, space, jobs.LANGUAGE, 0, 0)
    if not waiting or state.embedder != encoder.name:
        return
    work = _Work(database, space, encoder, centres_of(database, encoder, patient), patient)
    failure = None
    for step in _steps(waiting):
        between()
        try:
            work.embed(step)
        except ModelUnavailable:
            raise
        except ModelError:
            failure = work.embed_singly(step) or failure
    if failure:
        raise failure


def _casts_doubt(waiting: list[_Passage], embedder: str, first: int, last: int) -> bool:
    """Whether the space may need the other built-in model."""
    if embedder == MULTILINGUAL:
        return last // _LOOK_AGAIN_EVERY > (first - 1) // _LOOK_AGAIN_EVERY
    return embedder == MINILM and any(is_foreign(passage.text) for passage in waiting)


def _steps(waiting: list[_Passage]) -> Iterator[list[_Passage]]:
    step: list[_Passage] = []
    size = 0
    for passage in waiting:
        step.append(passage)
        size += len(passage.text.encode())
        if size >= _STEP_CHARACTERS or len(step) == _STEP_PASSAGES:
            yield step
            step, size = [], 0
    if step:
        yield step


class _Work(NamedTuple):
    database: Database
    space: str
    encoder: Encoder
    centres: Centres
    patient: bool

    def embed_singly(self, step: Sequence[_Passage]) -> ModelError | None:
        """So that one text that the model refuses costs no other its vector."""
        failure, in_a_row = None, 0
        for passage in step:
            try:
                self.embed([passage])
                in_a_row = 0
            except ModelError as error:
                failure, in_a_row = error, in_a_row + 1
                if in_a_row > _PATIENCE:
                    raise
        return failure

    def embed(self, step: Sequence[_Passage]) -> None:
        # To the English model, all text in another language looks alike. It gets a vector that matches nothing.
        foreign = [each for each in step if self.encoder.name == MINILM and is_foreign(each.text)]
        keys = [passage.key for passage in step]
        step = [each for each in step if each not in foreign]
        words: dict[int, tuple[str, int]] = {}
        for passage in step:
            for term in terms(passage.text):
                if term.word:
                    words.setdefault(term.id, (term.word, passage.key >> PASSAGE_BITS))
        with self.database.read() as transaction:
            for known in vectors.of_terms(transaction, self.space, list(words)):
                del words[known]
        embedded = iter(self.encoder.embed([passage.text for passage in step] + [word for word, _ in words.values()]))
        encoded = [centred(each, self.centres) for each in islice(embedded, len(step))]
        passage_rows = [
            (passage.key, to_int8(each.pooled), to_bits(each.word_vectors))
            for passage, each in zip(step, encoded, strict=True)
        ]
        passage_rows += [(passage.key, bytes(len(self.centres.passage)), b"") for passage in foreign]
        term_rows = [(id, to_int8(centred_word(each, self.centres))) for id, each in zip(words, embedded, strict=True)]
        with self.database.write(self.space, durable=False, patient=self.patient) as transaction:
            same_model = spaces.centres(transaction, self.encoder.name) == self.centres.to_bytes()
            if not same_model or spaces.state(transaction, self.space).embedder != self.encoder.name:
                return
            # While the model ran, a record may have been erased.
            live = queries.still_latest(transaction, self.space, [key >> PASSAGE_BITS for key in keys])
            vectors.put(
                transaction,
                self.space,
                [row for row in passage_rows if row[0] >> PASSAGE_BITS in live],
                [row for row in term_rows if words[row[0]][1] in live],
            )


def switch(database: Database, name: str, centres: bytes, *, is_chosen: bool) -> list[str]:
    """Drop the old vectors and queue new ones, space by space. Run again after a stop, it does only what is left."""
    with database.write(None) as transaction:
        if is_chosen:
            spaces.choose_embedder(transaction, name)
        spaces.put_setting(transaction, "embedder", name.encode())
        spaces.put_centres(transaction, name, centres, replace=False)
        names, follows_language = spaces.names(transaction), spaces.follows_language(transaction)
        kept = {each for each in names if follows_language and spaces.state(transaction, each).embedder == MULTILINGUAL}
    for space in names:
        if space not in kept:
            switch_space(database, space, name)
        if follows_language:
            with database.write(space, durable=False) as transaction:
                jobs.enqueue(transaction, space, jobs.LANGUAGE, 0, 0)
    return names


def retire(database: Database, name: str) -> None:
    """Stop using the vectors made under a name that now stands for another model."""
    with database.read() as transaction:
        names = spaces.names(transaction)
    for space in names:
        switch_space(database, space, "")
    with database.write(None) as transaction:
        spaces.delete_centres(transaction, name)


def switch_space(database: Database, space: str, name: str, *, only_by_language: bool = False) -> None:
    with database.write(space) as transaction:
        state = spaces.state(transaction, space)
        if state.embedder == name or (only_by_language and not spaces.follows_language(transaction)):
            return
        vectors.delete_all(transaction, space)
        segments.delete(transaction, space, "vectors", 0, state.stamp)
        spaces.set_embedder(transaction, space, name)
        jobs.drop(transaction, space, jobs.EMBED)
        jobs.enqueue(transaction, space, jobs.Need(jobs.EMBED, name), 1, state.head)
