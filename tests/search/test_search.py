import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.samples import notes, python, said, texts

from remanent import InvalidInput, Memory

pytestmark = pytest.mark.behaviour


@pytest.fixture(params=["words only", "embedded"])
def find(request, memory):
    def search(query, **options):
        if request.param == "embedded":
            memory.flush()
        return texts(memory.recall(query, effort="default" if request.param == "embedded" else "fast", **options))

    return search


def test_an_identifier_is_first_among_many_like_it(memory, find):
    memory.add(said(*(f"Ticket QX-{number} was closed after review" for number in range(4300, 4600))), thread="t")
    for spelling in ("QX-4471", "what happened to qx4471?", "ticket 4471"):
        assert "QX-4471" in find(spelling)[0]


def test_identifiers_are_found_by_their_parts(memory, find):
    for text in [*notes(20), "parseUserConfig reads the YAML", "see retry_backoff_ms"]:
        memory.remember(text)
    assert "parseUserConfig" in find("user config")[0]
    assert "retry_backoff_ms" in find("RetryBackoffMs")[0]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("周五去图书馆还书", "还书"),
        ("明日は歯医者に行きます", "歯医者"),
        ("พรุ่งนี้ไปหาหมอฟัน", "หมอฟัน"),
        ("Le café de Zoé", "zoe"),
    ],
)
def test_other_scripts_are_searched(memory, find, text, query):
    for other in ["周六去超市买菜", text, "我喜欢看书", "今日は晴れです", "วันนี้อากาศดี", *notes(10)]:
        memory.remember(other)
    assert find(query)[0] == text


def test_a_long_text_is_searched_whole_and_returned_as_the_passage(memory, find):
    filler = ". ".join(notes(260))
    record = memory.remember(f"{filler}. The spare boiler valve is behind the tapestry. {filler}")
    memory.remember("The boiler was serviced")
    best, other = find("Where is the spare boiler valve?")
    assert "behind the tapestry" in best and len(best) < 1000 < len(memory.get(record.id).text)
    assert other == "The boiler was serviced"


def test_a_paraphrase_is_not_lost_to_shared_words(memory):
    answer = "createSession signs a JWT with a 30-minute TTL"
    near = [
        "CSRF tokens are checked on every POST",
        "The load balancer uses sticky sessions",
        "Sticky sessions break when a node drains",
        "CSRF tokens live in a hidden form field",
        "Design tokens are exported from Figma",
    ]
    for text in [*[note for note in notes(400) if "token" not in note.lower()][:194], answer, *near]:
        memory.remember(text)
    memory.flush()
    assert answer in texts(memory.recall("How are session tokens issued?", k=3))


def test_what_was_just_said_is_found_by_meaning_without_a_flush(memory):
    memory.add(said("We moved to Ghent last week.", "The cat hates the vacuum.", "Lentil soup needs cumin."))
    assert "Ghent" in memory.recall("Where do I live?")[0].text


def test_a_write_is_found_at_once_by_another_process(memory, location):
    memory.remember("The wifi is called Nimbus")
    assert "Nimbus" in python(
        "import sys, remanent; print(remanent.Memory(sys.argv[1]).recall('wifi')[0].text)", location
    )


def test_passages_that_wait_for_vectors_rank_fairly(location):
    with Memory(location, background=False) as memory:
        memory.add(said(*notes(100)), thread="old")
        memory.flush()
        memory.add(said(*notes(160)[100:], "The kayak is stored in the boathouse"), thread="new")
        assert "boathouse" in memory.recall("Where is the kayak stored?")[0].text
        assert "passport" in memory.recall("When does my passport expire?")[0].text
        assert memory.status().pending


def test_an_answer_is_found_by_the_question_before_it(memory, find):
    memory.add(said(*notes(40)), thread="other")
    memory.add(
        [*said("Which instrument did you learn as a child?", role="assistant"), *said("Oh, the oboe!")], thread="t"
    )
    assert "Oh, the oboe!" in find("Which instrument did I learn as a child?")[:2]


def test_the_named_speaker_is_preferred(memory, find):
    memory.add([*said("My favourite dish is ramen", name="Ines"), *said("My favourite dish is paella", name="Tom")])
    assert "ramen" in find("What is Ines's favourite dish?")[0]
    assert "paella" in find("What is Tom's favourite dish?")[0]


def test_dates_are_a_soft_preference(memory, find):
    for day, dish in (("2024-03-05", "risotto"), ("2024-06-11", "tacos"), ("2024-09-17", "curry")):
        memory.add(said(f"We cooked {dish} for dinner"), at=day, thread=day)
    assert "risotto" in find("What did we cook in March 2024?")[0]
    assert "tacos" in find("What did we cook last week?", now="2024-06-19")[0]
    assert len(find("What did we cook in 1999?")) == 3


def test_filters_apply_before_the_cut(memory, find):
    memory.add(
        said(*[f"invoice {number} is overdue" for number in range(200)], metadata={"team": "a"}), at="2024-05-01"
    )
    memory.remember("water the fern", kind="procedural", metadata={"team": "b", "tags": ["x", "y"]}, at="2024-01-01")
    for narrowed in (
        {"where": {"team": "b"}},
        {"where": {"tags": "y"}},
        {"kinds": ["procedural"]},
        {"as_of": "2024-02-01"},
    ):
        assert find("overdue invoice", k=3, **narrowed) == ["water the fern"]
    assert len(find("invoice", k=150, where={"team": ["a", "c"]})) == 150
    with pytest.raises(InvalidInput):
        find("invoice", where={"team": {"$near": 1}})


def test_hits_are_scored_and_explained(memory):
    memory.add(said(*notes(30)))
    memory.flush()
    hits = memory.recall("When does my passport run out?")
    scores = [hit.score for hit in hits]
    assert scores == sorted(scores, reverse=True) and 0 <= scores[-1] < scores[0] <= 1
    assert memory.recall("How do volcanoes form?")[0].score < 0.5 < scores[0]
    assert {"words", "meaning", "tokens"} <= hits[0].why.keys()
    assert sum(hits[0].why.values()) == pytest.approx(1, abs=0.01)


def test_any_query_is_safe(memory):
    memory.add(said(*notes(20)))

    @given(
        st.text(st.characters(), max_size=60)
        | st.sampled_from(["", "*", '"', "the", "a OR b NEAR(", "in 9999", "x " * 9000])
    )
    def check(query):
        for effort in ("default", "fast"):
            assert all(0 <= hit.score <= 1 for hit in memory.recall(query, effort=effort))

    check()


def test_a_cold_process_ranks_as_a_warm_one(memory, location):
    for start in range(0, 300, 60):
        stored = memory.add(said(*notes(300)[start : start + 60]), thread=str(start % 120), at="2024-01-01")
        memory.forget(stored[3].id)
        memory.update(stored[5].id, f"changed {start}")
        memory.recall("warm the index")
    memory.flush()
    with Memory(location) as cold:
        for query in ("what do I ride?", "deploy failures", "changed 120"):
            assert memory.recall(query) == cold.recall(query)


def test_of_two_like_statements_the_later_comes_first(memory):
    memory.add(said("I have now collected 17 postcards in all", "My cat's name is Miso"), at="2024-01-01", thread="a")
    memory.add(said("That brings the postcards I collected to 25", "My dog's name is Rex"), at="2024-06-01", thread="b")
    assert "25" in memory.recall("How many postcards have I collected?")[0].text
    assert "Miso" in memory.recall("What is my cat's name?")[0].text
