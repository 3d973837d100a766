from collections import Counter

import pytest
from support.samples import WordEmbedder

from remanent import Memory, clock
from remanent.records import Entity, Record
from remanent.store import codec
from remanent.store.ledger import new_id


def name_facts(memory, *names, text="A fact.", **fields):
    """Store a fact for each list of names, without the fact model."""
    at = clock.moment(clock.now() - clock.SECOND)
    records = [
        Record(id=new_id(), text=text, kind="semantic", at=at, details={"names": each}, **fields) for each in names
    ]
    with memory._scope.change() as ledger:
        ledger.add(records)
    return records


@pytest.fixture
def memory(location):
    with Memory(location, embedder=WordEmbedder(), background=False) as opened:
        yield opened


def test_a_first_call_reads_as_many_records_at_ten_times_the_size(tmp_path, monkeypatch):
    read, fields = Counter(), codec.fields
    for size in (600, 6000):
        with Memory(tmp_path / str(size), embedder=WordEmbedder(), background=False) as memory:
            name_facts(memory, *([f"Person{number}", f"Town{number // 4}"] for number in range(size)))
            memory.flush()
        with Memory(tmp_path / str(size), background=False) as memory, monkeypatch.context() as patch:
            patch.setattr(codec, "fields", lambda body, size=size: read.update([size]) or fields(body))
            assert [(entity.facts, len(entity.linked)) for entity in memory.entities(limit=10)] == [(4, 4)] * 10
    assert read[600] == read[6000] == 40


def test_counts_spellings_and_links_follow_every_change(memory, later):
    assert memory.entities() == []
    _, capitalised, *_ = name_facts(memory, ["ida", "Oslo"], ["Ida", "Oslo"], ["Ida Berg"], ["ida", "Graz"])
    name_facts(memory, ["Graz"], text="A long fact. " * 200)
    name_facts(memory, ["Lyon", "ida"], valid_until=clock.moment(clock.now() + 100 * clock.SECOND))
    assert memory.entities(limit=1) == [Entity(name="Ida", facts=5, linked=["Oslo", "Lyon", "Graz"])]
    later(200)
    memory.forget(capitalised.id)
    entities = memory.entities()
    assert entities == [
        Entity(name="ida", facts=3, linked=["Graz", "Oslo"]),
        Entity(name="Graz", facts=2, linked=["ida"]),
        Entity(name="Ida Berg", facts=1, linked=[]),
        Entity(name="Oslo", facts=1, linked=["ida"]),
    ]
    assert all(entity.facts == len(memory.facts(about=entity.name)) for entity in entities)


def test_an_entity_lists_its_twenty_closest_links(memory):
    name_facts(memory, ["Hub", "Old"], ["Hub", "Old"], *(["Hub", f"Spoke{number}"] for number in range(30)))
    assert memory.entities()[0].linked == ["Old", *(f"Spoke{number}" for number in range(29, 10, -1))]
