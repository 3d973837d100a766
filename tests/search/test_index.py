import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from remanent.search.index import passage_table
from remanent.search.index.arrays import best, pack
from remanent.search.index.postings import Block

PASSAGES = st.lists(st.sets(st.integers(-5, 5), max_size=4), max_size=8)


def block(passages):
    entries = [(term, number) for number, terms in enumerate(passages) for term in sorted(terms)]
    terms, owners = np.array(entries, np.int64).reshape(-1, 2).T
    return Block.of(terms, owners, abs(terms))


def listed(each):
    return [array.tolist() for array in each]


@given(PASSAGES, PASSAGES)
def test_joined_postings_are_those_of_both(first, second):
    assert listed(block(first).followed_by(block(second), len(first))) == listed(block(first + second))


@given(PASSAGES, st.randoms())
def test_pruned_postings_are_those_of_the_rest(passages, chance):
    kept = [chance.random() < 0.6 for _ in passages]
    rest = [terms for terms, stays in zip(passages, kept, strict=True) if stays]
    assert listed(block(passages).keeping(np.array(kept, bool))) == listed(block(rest))


@given(st.integers(0, 3000), st.integers(0, 20), st.integers(1, 50))
def test_the_best_are_the_highest_and_then_the_latest(size, count, levels):
    scores = np.random.default_rng(size).integers(0, levels, size).astype(np.float32)
    assert sorted(best(scores, count)) == sorted(scores.argsort(kind="stable")[::-1][:count])


def test_a_segment_holds_nothing_left_over_in_memory():
    part = [np.zeros(2, passage_table.ROW), np.zeros(0, "<i8"), *block([{1}, {2}])]
    freed = [np.full(2 * part[0].nbytes, ord("Z"), "u1") for _ in range(20)]
    del freed  # numpy hands these out again for arrays of the same size
    assert b"ZZ" not in pack(passage_table.FORMAT, passage_table.join(part, part))
