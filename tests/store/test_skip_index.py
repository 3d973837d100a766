"""`forget` passes over stored state that can't hold the text, and over nothing else."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.samples import WordEmbedder, bytes_in, rare, traces

from remanent import Memory
from remanent.store import scan, segments, skip_index
from remanent.working.values import Address, Put

TEXT = f"The hideout is at {rare(100)} farm"


@pytest.fixture
def memory(location):
    with Memory(location, embedder=WordEmbedder(), background=False) as opened:
        yield opened


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(skip_index, "BLOCK_BYTES", 4000)


def store(memory, values, first=0):
    puts = [Put(("kept",), str(n), "", json.dumps(value).encode(), "plain") for n, value in enumerate(values, first)]
    memory._transport.put_entries("item", puts)


def filler(count):
    return [f"The parcel {number} is at the depot. " * 30 for number in range(count)]


def values(memory):
    return {int(each.key): json.loads(each.payload) for each in memory._transport.read_entries("item", ["kept"])}


def database(memory):
    return memory._transport._scope.engine.store.database


def blocks(memory):
    with database(memory).read() as transaction:
        return segments.listed(transaction, memory._transport._scope.space, skip_index.STREAM)


def fill(memory):
    skip_index.fill(database(memory), memory._transport._scope.space)


@pytest.mark.parametrize("passphrase", [None, "sample"])
def test_forget_reads_no_more_among_ten_times_the_state(tmp_path, monkeypatch, passphrase):
    payloads, read = scan.payloads, []

    def counted(*arguments, **options):
        found = list(payloads(*arguments, **options))
        read.extend(len(payload) for *_, payload in found)
        return found

    def bytes_read(count):
        with Memory(tmp_path / str(count), embedder=WordEmbedder(), background=False, passphrase=passphrase) as memory:
            store(memory, [TEXT, *filler(count)])
            [said] = memory.add(TEXT)
            memory.flush()
            read.clear()
            memory.forget(said.id)
            assert values(memory)[0] == "[forgotten]"
            return sum(read) + sum(block.size for block in blocks(memory))

    monkeypatch.setattr(scan, "payloads", counted)
    assert 0 < bytes_read(10_000) <= 2 * bytes_read(1000)


@given(text=st.text('ab é1\n"還', min_size=1, max_size=12), before=st.text("ab 1"), after=st.text("ab 1"))
def test_a_block_with_the_text_is_never_passed_over(memory, small_blocks, text, before, after):
    memory.clear()
    memory._transport.put_entries("item", [Put(("a",), "k", "", f"{before}{text}{after}".encode() + bytes(4000))])
    fill(memory)
    scope = memory._transport._scope
    with scope.read() as transaction:
        [(start, _)] = skip_index.stretches(transaction, scope.space, [text.encode()], 0)
    assert len(blocks(memory)) == 1 and start == 0


@pytest.mark.behaviour
@pytest.mark.local
def test_copies_go_from_blocks_from_gaps_and_from_what_is_newer(memory, small_blocks):
    store(memory, [TEXT, *filler(20), TEXT, *filler(20)])
    fill(memory)
    store(memory, [TEXT], first=20)
    memory.forget(memory.add(TEXT)[0].id)
    assert [key for key, value in sorted(values(memory).items()) if value == "[forgotten]"] == [0, 20, 21]


@pytest.mark.parametrize("how", ["forget", "overwrite", "delete"])
def test_the_index_keeps_no_erased_word(memory, folder, small_blocks, how):
    store(memory, [*filler(10), TEXT, *filler(10)])
    fill(memory)
    if how == "forget":
        memory.forget(memory.add(TEXT)[0].id)
    elif how == "overwrite":
        store(memory, ["Nothing"], first=10)
    else:
        memory._transport.erase_entries("item", [Address(("kept",), "10")])
    memory.flush()
    left = blocks(memory)
    assert traces(folder, [rare(100)]) == [] and [each.after for each in left] == [
        0,
        *(each.upto for each in left[:-1]),
    ]


def test_a_block_is_not_saved_if_a_record_went_while_it_was_made(memory, small_blocks, monkeypatch):
    store(memory, [TEXT, *filler(4)])
    payloads = scan.payloads

    def overtaken(*arguments, **options):
        yield from payloads(*arguments, **options)
        memory._transport.erase_entries("item", [Address(("kept",), "0")])

    monkeypatch.setattr(scan, "payloads", overtaken)
    fill(memory)
    assert blocks(memory) == []


@pytest.mark.parametrize("damage", ["content = substr(content, 1, 9)", "content = 7", "upto = upto + 1000"])
def test_a_damaged_block_hides_no_copy(memory, small_blocks, damage):
    store(memory, [*filler(10), TEXT, *filler(10)])
    fill(memory)
    with database(memory).write(None) as transaction:
        transaction.run(f"UPDATE segments SET {damage} WHERE stream = 'state'")
    memory.forget(memory.add(TEXT)[0].id)
    assert values(memory)[10] == "[forgotten]"


def test_an_encrypted_store_shows_no_word_of_the_index(folder, small_blocks):
    with Memory(folder, embedder=WordEmbedder(), background=False) as memory:
        store(memory, [TEXT, *filler(10)])
        fill(memory)
    with Memory(folder, embedder=WordEmbedder(), background=False, passphrase="sample") as memory:
        memory.flush()
        assert blocks(memory) and b"hideout" not in bytes_in(folder)


def test_the_index_stays_small_for_random_bytes_and_after_many_overwrites(memory, small_blocks):
    memory._transport.put_entries("item", [Put(("images",), "1", "", os.urandom(50_000))])
    for _ in range(20):
        store(memory, filler(12))
        fill(memory)
    assert len(blocks(memory)) <= 6 and sum(block.size for block in blocks(memory)) < 1000
