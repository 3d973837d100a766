"""Which passages hold which terms."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from remanent.search.index.arrays import Array, ranges

_MAX_MERGED = 100_000  # keeps the merge that one recall may pay for to a few milliseconds


class Block(NamedTuple):
    """Sorted terms; for each, from its offset to the next, the passages that hold it and how often."""

    terms: Array
    offsets: Array
    passages: Array
    counts: Array

    @classmethod
    def of(cls, terms: Array, passages: Array, counts: Array) -> "Block":
        order = terms.argsort(kind="stable")
        distinct, offsets = np.unique(terms[order], return_index=True)
        offsets = np.append(offsets, len(terms))
        return cls(distinct, offsets.astype("<i4"), passages[order].astype("<i4"), counts[order].astype("u1"))

    def keeping(self, kept: Array) -> "Block":
        """For only the passages that are `kept`, numbered anew."""
        stays = kept[self.passages]
        offsets = np.append(0, stays.cumsum())[self.offsets]
        is_used = np.diff(offsets) > 0
        numbers = (kept.cumsum() - 1).astype("<i4")
        return Block(
            self.terms[is_used],
            offsets[np.append(is_used, True)].astype("<i4"),
            numbers[self.passages[stays]],
            self.counts[stays],
        )

    def followed_by(self, later: "Block", shift: int) -> "Block":
        return Block.of(
            np.concatenate([block.terms.repeat(np.diff(block.offsets)) for block in (self, later)]),
            np.concatenate([self.passages, later.passages + shift]),
            np.concatenate([self.counts, later.counts]),
        )


class Found(NamedTuple):
    """An entry for each passage that holds a wanted term: which of the wanted it is, the passage, and how often."""

    wanted: Array
    passages: Array
    counts: Array


class Postings:
    def __init__(self) -> None:
        self.blocks: list[tuple[int, Block]] = []

    def append(self, first_passage: int, block: Block, *, merge: bool) -> None:
        if not len(block.terms):
            return
        while merge and self.blocks:
            earlier_first, earlier = self.blocks[-1]
            held, added = len(earlier.passages), len(block.passages)
            if held > 2 * added + 500 or held + added > _MAX_MERGED:
                break
            self.blocks.pop()
            first_passage, block = earlier_first, earlier.followed_by(block, first_passage - earlier_first)
        self.blocks.append((first_passage, block))

    def lists(self, terms: list[int]) -> list[bool]:
        _, lengths = self._locate(np.array(terms, np.int64))
        listed: list[bool] = (lengths.sum(axis=0) > 0).tolist()
        return listed

    def find(self, terms: Array) -> Found:
        starts, lengths = self._locate(terms)
        places = ranges(starts.ravel(), lengths.ravel())
        passages, counts = np.empty_like(places), np.empty(len(places), "u1")
        ends = lengths.sum(axis=1).cumsum().tolist()
        for (first_passage, block), (start, end) in zip(self.blocks, pairwise([0, *ends]), strict=True):
            if start < end:
                np.add(block.passages.take(places[start:end]), first_passage, out=passages[start:end])
                counts[start:end] = block.counts.take(places[start:end])
        return Found(np.indices(lengths.shape)[1].repeat(lengths.ravel()), passages, counts)

    def within(self, terms: range) -> Found:
        """The entries of every term in a range. `wanted` holds the terms themselves."""
        parts = [Found(np.zeros(0, "<i8"), np.zeros(0, np.intp), np.zeros(0, "u1"))]
        for first_passage, block in self.blocks:
            low, high = block.terms.searchsorted([terms.start, terms.stop])
            entries = slice(block.offsets[low], block.offsets[high])
            held = block.terms[low:high].repeat(np.diff(block.offsets[low : high + 1]))
            parts.append(Found(held, block.passages[entries] + first_passage, block.counts[entries]))
        return Found(*map(np.concatenate, zip(*parts, strict=True)))

    def _locate(self, terms: Array) -> tuple[Array, Array]:
        """Where the terms' entries start, and how many they are: a row for each block, and a column for each term."""
        starts, ends = np.empty((2, len(self.blocks), len(terms)), np.intp)
        for number, (_, block) in enumerate(self.blocks):
            at = block.terms.searchsorted(terms)
            starts[number] = block.offsets[at]
            ends[number] = block.offsets[at + (block.terms.take(at, mode="clip") == terms)]
        return starts, ends - starts
