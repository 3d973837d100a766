"""One space's index in memory. It is only ever caught up from the database, never told of a change."""

import threading

import numpy as np

from remanent import clock
from remanent.records import ORIGINS
from remanent.search.index import streams, tags
from remanent.search.index.arrays import Array, extended, ranges
from remanent.search.index.passage_table import ROW
from remanent.search.index.postings import Block, Postings
from remanent.store.database import Transaction
from remanent.store.spaces import SpaceState
from remanent.store.vectors import PASSAGE_BITS
from remanent.text.dialogue_acts import Act
from remanent.text.words import forget_cached_words

NONE = 0
"""Place 0 holds no passage. It stands for a missing neighbour, and every score there is zero."""
SESSION_GAP = 3 * 3600 * clock.SECOND
_SPARE_BLOCKS = 12
_MAX_HOLDERS = 256
_ASSISTANT = ORIGINS.index("assistant")
_SHORT_ANSWER = 4  # terms
# Its row, the segment's copy that the postings keep alive, and its columns, links and statistics.
_BYTES_A_PASSAGE = 2 * ROW.itemsize + 128
# Columns that every query scans are kept apart from the rows, where a scan would stride past all the others.
_SCANNED = (
    "key",
    "chain",
    "day",
    "event_first",
    "event_last",
    "length",
    "origin",
    "visibility",
    "is_foreign",
    "has_name",
)


class SpaceIndex:
    def __init__(self, space: str) -> None:
        self.space = space
        self.lock = threading.Lock()
        self.settling = threading.Lock()
        """Held by the search that learns and embeds what is waiting, so that others don't do the same work."""
        self._outages = 0
        self._start_over(epoch=0)

    def _start_over(self, epoch: int) -> None:
        self._epoch, self._head, self._stamp = epoch, 0, 0
        self._sealed_blocks = 0
        self.centres: bytes | None = None
        self.settled: SpaceState | None = None
        """The state in which it was last seen with nothing left to embed or learn."""
        self.damaged: list[tuple[streams.Stream, int, int]] = []
        self.rows = np.zeros(1, ROW)
        self.column = {name: np.zeros(1, ROW[name]) for name in _SCANNED}
        self.alive = np.zeros(1, bool)
        self.previous = np.zeros(1, np.intp)
        self.next = np.zeros(1, np.intp)
        self.session = np.zeros(1, np.intp)
        """The place of the first passage in each one's run of talk."""
        self.asks = np.zeros(1, bool)
        """The turns that only ask: no sentence of theirs surely tells, and no fact was found in them."""
        self.replies = np.zeros(1, bool)
        """The assistant's replies to those."""
        self.embedder = ""
        self.postings = Postings()
        self.has_vector = np.zeros(1, bool)
        self.signs = np.zeros((0, 1), "<u8")
        self.terms = np.zeros(0, "<i8")
        self.term_signs = np.zeros((0, 0), "<u8")
        self._next_expiry = clock.NEVER
        self._holders: dict[int, Array] = {}
        self.derived: dict[str, object] = {}
        """For what ranking works out from the index alone; emptied when the passages change."""
        self.value_columns: dict[tuple[str, type | None], tuple[int, Array, Array]] = {}
        """For range filters: how many places were read, and the places and values found."""
        self.similar_terms: dict[int, tuple[Array, Array]] = {}
        """Each query term's nearest terms; emptied when new terms arrive."""

    def tagged(self, tag: str) -> Array:
        return self.holding(tags.tag_facet(tag))

    def holds(self, terms: list[int]) -> list[bool]:
        """For terms that are mostly absent, which one search of each block settles."""
        listed = self.postings.lists(terms)
        return [is_listed and len(self.holding(term)) > 0 for term, is_listed in zip(terms, listed, strict=True)]

    def holding(self, term: int) -> Array:
        """The live passages that hold a term. Names and tags are asked for again and again, so answers are kept."""
        places = self._holders.get(term)
        if places is None:
            if len(self._holders) > _MAX_HOLDERS:
                self._holders.clear()
            places = self.postings.find(np.array([term], np.int64)).passages
            places = self._holders[term] = places[self.alive[places]]
        return places

    def says_nothing(self, places: Array) -> Array:
        """Which are surely only a question, or small talk."""
        acts = self.rows["act"][places]
        empty: Array = self.asks[places] & (acts == Act.ASKS)
        if (chats := (acts == Act.CHATS).nonzero()[0]).size:
            is_an_answer = self.rows["ends_asking"][self.previous[places[chats]]] > self.replies[places[chats]]
            empty[chats] = ~is_an_answer
            empty[chats[self.facts_of(places[chats])[0]]] = False
        return empty

    def facts_of(self, places: Array) -> tuple[Array, Array]:
        """An entry for each fact that these passages' records state: which of the places, and the fact's own."""
        found = self.postings.find(self.rows["source"][places])
        is_live = self.alive[found.passages] & (self.rows["is_message"][places][found.wanted] > 0)
        return found.wanted[is_live], found.passages[is_live]

    @property
    def size(self) -> int:
        return len(self.alive)

    @property
    def nbytes(self) -> int:
        postings = sum(array.nbytes for _, block in self.postings.blocks for array in block)
        signs = (self.signs.nbytes + self.term_signs.nbytes + self.terms.nbytes) * 5 // 4  # with their room to grow
        return self.size * _BYTES_A_PASSAGE + postings + signs + 512 * len(self.similar_terms)

    def catch_up(self, transaction: Transaction, state: SpaceState, outages: int) -> None:
        if state.epoch != self._epoch and self._head:
            forget_cached_words()
        fragmented = len(self.postings.blocks) > self._sealed_blocks + _SPARE_BLOCKS
        if state.epoch != self._epoch or state.head < self._head or outages != self._outages or fragmented:
            self._start_over(state.epoch)
        self._outages, self.embedder = outages, state.embedder
        try:
            if state.head > self._head:
                self._add_words(self._read(transaction, streams.WORDS, self._head, state.head))
            if state.stamp > self._stamp:
                self._add_vectors(self._read(transaction, streams.VECTORS, self._stamp, state.stamp))
        except BaseException:
            self._start_over(state.epoch)  # half a change would be applied again
            raise
        self._head, self._stamp = state.head, state.stamp
        if self._next_expiry <= clock.now():
            self._expire()

    def _read(self, transaction: Transaction, stream: streams.Stream, after: int, upto: int) -> list[streams.Piece]:
        pieces = list(streams.read(transaction, self.space, stream, after, upto))
        self.damaged += [(stream, piece.after, piece.upto) for piece in pieces if piece.damaged]
        return pieces

    def _add_words(self, pieces: list[streams.Piece]) -> None:
        first = place = self.size
        self._grow(first + sum(len(piece.arrays[0]) for piece in pieces))
        for piece in pieces:
            rows, _, *block = piece.arrays
            _raw(self.rows)[place : place + len(rows)] = _raw(rows)
            self.postings.append(place, Block(*block), merge=not piece.sealed)
            self._sealed_blocks += piece.sealed or first == 1
            place += len(rows)
        added = self.rows[first:]
        for name, column in self.column.items():
            column[first:] = added[name]
        self._next_expiry = min(self._next_expiry, int(added["expires_at"].min(initial=clock.NEVER)))
        ended = np.concatenate([piece.arrays[1] for piece in pieces])
        starts = self.column["key"].searchsorted(ended << PASSAGE_BITS)
        gone = ranges(starts, self.column["key"].searchsorted(ended + 1 << PASSAGE_BITS) - starts)
        self.alive[gone] = False
        self._relink(np.concatenate([np.arange(first, self.size), gone, self._note_questions(first)]))

    def _note_questions(self, first: int) -> Array:
        """Mark the new turns that only ask. Returns the earlier ones in which a fact has now been found."""
        added, earlier = self.rows[first:], self.asks.nonzero()[0]
        telling = earlier[np.isin(self.rows["source"][earlier], added["source"][added["is_fact"] > 0])]
        # Between people, whose turns mostly tell, one in doubt is taken to.
        is_doubtful = (added["act"] == Act.MAY_TELL) & (added["has_name"] == 0) & (added["origin"] != _ASSISTANT)
        new = first + ((added["act"] == Act.ASKS) | is_doubtful).nonzero()[0]
        self.asks[new] = True
        self.asks[telling] = self.asks[new[self.facts_of(new)[0]]] = False
        return telling

    def _grow(self, size: int) -> None:
        self.rows = extended(self.rows, size, fill=None)
        self.column = {name: extended(column, size, fill=None) for name, column in self.column.items()}
        self.alive = extended(self.alive, size, fill=True)
        self.asks, self.replies = extended(self.asks, size), extended(self.replies, size)
        self.previous, self.next, self.session, self.has_vector, self.signs = (
            extended(array, size) for array in (self.previous, self.next, self.session, self.has_vector, self.signs)
        )

    def _expire(self) -> None:
        expiries = self.rows["expires_at"]
        gone = (self.alive & (expiries <= clock.now())).nonzero()[0]
        self.alive[gone] = False
        self._next_expiry = int(expiries[self.alive].min(initial=clock.NEVER))
        self._relink(gone)

    def _relink(self, changed: Array) -> None:
        """Work out neighbours and sessions again, in the chains that hold these passages."""
        self.derived.clear()
        self._holders.clear()
        self.previous[changed] = self.next[changed] = self.session[changed] = NONE
        chain = self.column["chain"]
        affected = self.alive if len(changed) > self.size // 4 else self.alive & np.isin(chain, chain[changed])
        places = affected.nonzero()[0]
        if not len(places):
            return
        places = places[np.lexsort((self.rows["position"][places], chain[places]))]
        opens = np.ones(len(places), bool)
        opens[1:] = (chain[places[1:]] != chain[places[:-1]]) | (abs(np.diff(self.rows["at"][places])) > SESSION_GAP)
        runs = self._runs(places, opens)
        before, in_runs = np.where(opens, NONE, np.roll(places, 1)), places[runs.argsort(kind="stable")]
        opens[1:] = np.diff(np.sort(runs)) != 0
        self.previous[in_runs] = np.where(opens, NONE, np.roll(in_runs, 1))
        self.next[in_runs] = np.where(np.roll(opens, -1), NONE, np.roll(in_runs, -1))
        self.session[in_runs] = in_runs[opens][opens.cumsum() - 1]
        answers = self.replies[before] & (self.rows["ends_asking"][before] > 0) & ~self.asks[places]
        answers &= self.column["length"][places] <= _SHORT_ANSWER
        self.previous[places[answers]] = before[answers]

    def _runs(self, places: Array, opens: Array) -> Array:
        """Number the runs of talk. A question to the assistant and its reply make a run of their own, so that the
        turns around them are linked as if they had never been stored. Also marks the replies.
        """
        numbers = np.arange(len(places))
        from_assistant, speakers = self.column["origin"][places] == _ASSISTANT, self.rows["speaker"][places]
        goes_to_a_person = np.roll(~opens & ~from_assistant, -1) & (np.roll(speakers, -1) != speakers)
        is_put = self.asks[places] & ~from_assistant & ~goes_to_a_person
        prompt = np.maximum.accumulate(np.where(opens | ~from_assistant, numbers, 0))
        self.replies[places] = is_put[prompt] & from_assistant
        return np.where(is_put[prompt], len(places) + prompt, opens.cumsum())

    def _add_vectors(self, pieces: list[streams.Piece]) -> None:
        for keys, signs, terms, term_signs in (piece.arrays for piece in pieces):
            if len(keys):
                signs = signs.reshape(-1, len(keys))
                if not len(self.signs):
                    self.signs = np.zeros((len(signs), self.size), "<u8")
                places = np.minimum(self.column["key"].searchsorted(keys), self.size - 1)
                places[self.column["key"][places] != keys] = NONE
                self.signs[:, places] = signs
                self.has_vector[places] = True
                self.has_vector[NONE] = False
            if len(terms):
                term_signs = term_signs.reshape(-1, len(terms))
                held = len(self.terms)
                if not held:
                    self.term_signs = np.zeros((len(term_signs), 0), "<u8")
                self.terms = extended(self.terms, held + len(terms), fill=terms)
                self.term_signs = extended(self.term_signs, held + len(terms), fill=term_signs)
                self.similar_terms.clear()


def _raw(rows: Array) -> Array:
    """NumPy copies structured rows field by field, and opaque ones all at once."""
    return rows.view(f"V{ROW.itemsize}")
