import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.samples import said, texts
from support.serving import serving

from remanent import InvalidInput, Memory, PermissionDenied

pytestmark = pytest.mark.behaviour


@pytest.fixture
def parcels(memory):
    for number, kg in enumerate([2, 10, 10.5, "heavy", None], 1):
        metadata = {"kg": kg, "due": f"2025-0{number}-01"} if kg else {}
        memory.remember(f"parcel {number}", metadata=metadata, at=f"2024-0{number}-01")
    memory.flush()
    return memory


@pytest.mark.parametrize(
    ("where", "numbers"),
    [
        ({"kg": {"$gte": 10}}, "23"),
        ({"kg": {"$gt": 2, "$lt": 10.5}}, "2"),
        ({"kg": {"$lte": 10}, "due": {"$gt": "2025-01-15"}}, "2"),
        ({"kg": {"$ne": 10}}, "1345"),
        ({"kg": {"$in": [2, "heavy"]}}, "14"),
        ({"at": {"$lt": "2024-02-15"}}, "12"),
    ],
)
def test_each_listing_and_clear_agree_on_a_filter(parcels, where, numbers):
    wanted = [f"parcel {number}" for number in numbers]
    for found in (parcels.recall("parcel", where=where), parcels.records(where=where), parcels.facts(where=where)):
        assert sorted(texts(found)) == wanted
    assert parcels.clear(where=where) == len(wanted)
    assert len(parcels.records()) == 5 - len(wanted) and parcels.verify().ok


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ({"kg": {"gte": 10}}, r"\$gte"),
        ({"kg": {"$near": 10}}, r"\$near"),
        ({"$or": [{"kg": 2}]}, r"\$or"),
        ({"kg": {"$in": 2}}, "a list"),
        ({"kg": {"$gt": None}}, "a number"),
        ({"kg": {}}, "operators"),
        ({"form": "mesage"}, "message"),
        ({"at": {"$gt": "soon"}}, "time"),
    ],
)
def test_a_filter_that_is_not_understood_is_an_error(parcels, where, cause):
    for call in (lambda **how: parcels.recall("parcel", **how), parcels.records, parcels.facts, parcels.clear):
        with pytest.raises(InvalidInput, match=cause):
            call(where=where)
    with pytest.raises(InvalidInput, match="empty"):
        parcels.clear(where={})
    with pytest.raises(InvalidInput, match="message"):
        parcels.records(form="mesage")
    assert len(parcels.records()) == 5


def test_the_index_and_the_store_agree_on_any_filter(tmp_path):
    values = st.sampled_from([0, 1, 2.5, True, None, "", "a", "b"])
    tests = st.one_of(
        st.tuples(st.sampled_from(["$gt", "$gte", "$lt", "$lte"]), st.sampled_from([0, 1, 2.5, "a"])),
        st.tuples(st.sampled_from(["$eq", "$ne"]), values),
        st.tuples(st.sampled_from(["$in", "$nin"]), st.lists(values, max_size=2)),
    )
    with Memory(tmp_path, background=False) as memory:

        @given(values | st.lists(values, max_size=2), tests)
        def agree(value, test):
            memory.remember("parcel", kind="episodic", metadata={"x": value})
            where = {"x": dict([test])}
            found = memory.recall("parcel", k=100, where=where, effort="fast")
            assert {hit.id for hit in found} == {record.id for record in memory.records(where=where)}

        agree()


def test_a_fact_is_in_the_thread_of_its_source(memory):
    memory.add("I live in Ghent.", thread="t")
    memory.add("I work as a nurse.", thread="u")
    memory.flush()
    where = {"thread": "t"}
    for found in (
        memory.recall("I", kinds=["semantic"], where=where),
        memory.facts(where=where),
        memory.records(kinds=["semantic"], where=where),
        memory.records(form="fact", thread="t"),
    ):
        assert texts(found) == ["I live in Ghent"]
    assert memory.clear(where=where) == 2
    assert texts(memory.facts()) == ["I work as a nurse"] and not memory.context("Where do I live? Ghent?")


def test_metadata_for_a_whole_call_and_changing_it(memory):
    messages = [*said("I live in Ghent.", metadata={"app": "mail"}), *said("Noted.", role="assistant")]
    first, second = memory.add(messages, metadata={"app": "chat", "plan": "free"})
    assert (first.metadata, second.metadata) == ({"app": "mail", "plan": "free"}, {"app": "chat", "plan": "free"})
    memory.flush()
    assert memory.update(first.id, metadata={"plan": "paid"}).text == first.text
    assert texts(memory.facts(where={"plan": "paid"})) == ["I live in Ghent"]
    assert texts(memory.records(where={"plan": "free"})) == ["Noted."]
    both = memory.update(first.id, "I live in Liège.", {"plan": "gold"})
    memory.flush()
    assert both.metadata == {"plan": "gold"} and texts(memory.facts(where={"plan": "gold"})) == ["I live in Liège"]
    with pytest.raises(InvalidInput, match="or both"):
        memory.update(first.id)
    assert memory.verify().ok


def test_threads_are_listed_newest_first(memory):
    memory.add(said("My roof leaks.", "Badly."), thread="roof", at="2025-03-01")
    memory.add("Oslo in May.", thread="trip", at="2025-03-05", metadata={"app": "travel"})
    [last] = memory.add("Fixed now.", thread="roof", at="2025-03-09")
    memory.add("In no thread.")
    roof, trip = memory.threads()
    assert (roof.name, roof.messages, roof.opening, trip.name) == ("roof", 3, "My roof leaks.", "trip")
    assert (roof.first_at.day, roof.last_at.day) == (1, 9)
    assert memory.threads(where={"app": "travel"}) == [trip] and memory.threads(limit=1) == [roof]
    memory.forget(last.id)
    assert [each.name for each in memory.threads()] == ["trip", "roof"]


def test_a_context_as_of_an_earlier_day(memory):
    memory.add("I live in Lisbon.", at="2024-01-01")
    memory.add("I moved to Ghent.", at="2025-01-01")
    memory.flush()
    for query in ("Where do I live?", None):
        then = memory.context(query, as_of="2024-06-01").text
        assert "Lisbon" in then and "Ghent" not in then and "outdated" not in then


def test_one_context_over_several_spaces(memory):
    shared = memory.space("kb")
    memory.remember("I ordered a kettle on 3 May")
    shared.remember("A kettle can be returned within 30 days")
    shared.remember("Never promise a refund", pinned=True)
    shared.add("I am allergic to peanuts.")
    shared.flush()
    context = memory.context("Can I return the kettle that I ordered?", also=["kb"], budget=200)
    assert {hit.text[:9]: hit.space for hit in context.hits} == {
        "I ordered": None,
        "A kettle ": "kb",
        "Never pro": "kb",
    }
    assert context.text.count("from kb") == 2 and context.tokens <= 200


@pytest.mark.local
def test_through_a_server_each_space_needs_a_grant(memory):
    memory.space("kb").remember("A kettle can be returned within 30 days")
    narrow, wide = (memory.grant("-".join(each), spaces=each, access=["read"]) for each in (["ada"], ["ada", "kb"]))
    with serving(memory) as server:
        with Memory(server.url, token=narrow.token, space="ada") as remote, pytest.raises(PermissionDenied, match="kb"):
            remote.context("kettle", also=["kb"])
        with Memory(server.url, token=wide.token, space="ada") as remote:
            assert "30 days" in remote.context("kettle", also=["kb"]).text
