"""Which passages hold which terms."""

from typing import NamedTuple

import numpy as np

from remanent.index.arrays import Array, ranges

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
        wanted, listed = np.array(terms, np.int64), np.zeros(len(terms), bool)
        for _, block in self.blocks:
            listed |= block.terms.take(block.terms.searchsorted(wanted), mode="clip") == wanted
        found: list[bool] = listed.tolist()
        return found

    def find(self, terms: Array) -> Found:
        numbers = np.arange(len(terms))
        pieces = []
        for first_passage, block in self.blocks:
            starts = block.offsets[block.terms.searchsorted(terms)]
            lengths = block.offsets[block.terms.searchsorted(terms, side="right")] - starts
            places = ranges(starts, lengths)
            passages = np.add(block.passages[places], first_passage, dtype=np.intp)
            pieces.append((numbers.repeat(lengths), passages, block.counts[places]))
        if len(pieces) == 1:
            return Found(*pieces[0])
        if not pieces:
            return Found(numbers[:0], numbers[:0], numbers[:0])
        return Found(*map(np.concatenate, zip(*pieces, strict=True)))
