import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remanent import Conflict, InvalidInput, Memory, NotFound, RemanentError, RemanentWarning
from remanent.api.operations import OPERATIONS
from remanent.store import queries, scan
from remanent.working import structure
from remanent.working.values import Address, Put

SYSTEM = {"role": "system", "content": "You are terse."}


def said(text, role="user"):
    return {"role": role, "content": text}


def filler(count, start=0):
    return [said(f"Shelf {n} holds crate {n * 7}.", ("user", "assistant")[n % 2]) for n in range(start, start + count)]


def exchange(api, id, size):
    """Two calls made at once, and their results."""
    ids, result = [f"{id}a", f"{id}b"], "result " * size
    if api == "chat":
        calls = [{"id": each, "type": "function", "function": {"name": "f", "arguments": "{}"}} for each in ids]
        answers = [{"role": "tool", "tool_call_id": each, "content": result} for each in ids]
        return [{"role": "assistant", "content": None, "tool_calls": calls}, *answers]
    if api == "anthropic":
        return [
            said([{"type": "tool_use", "id": each, "name": "f", "input": {}} for each in ids], "assistant"),
            said([{"type": "tool_result", "tool_use_id": each, "content": result} for each in ids]),
        ]
    return [
        {"type": "reasoning", "id": f"rs_{id}", "summary": []},
        *({"type": "function_call", "call_id": each, "name": "f", "arguments": "{}"} for each in ids),
        *({"type": "function_call_output", "call_id": each, "output": result} for each in ids),
    ]


def cited(memory, record):
    sources = [memory.get(id) for id in record.sources]
    return {id for each in sources for id in (cited(memory, each) if each.form == "summary" else [each.id])}


@pytest.mark.behaviour
@pytest.mark.local
def test_messages_come_back_whole_and_only_their_text_is_masked(memory, secret):
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": f"AA/{secret}/A="}}
    thought = {"type": "thinking", "thinking": f"They pasted {secret}", "signature": secret}
    given = [
        SYSTEM,
        {"role": "user", "name": "Ada", "content": [image, {"type": "text", "text": "A heron?"}], "x-new": [1, None]},
        said([thought, {"type": "text", "text": "An egret."}], "assistant"),
        said("NUL \0, a lone \ud800 and\r\na line"),
        {"type": "shell_call_output", "call_id": "c", "output": [{"stdout": "hi", "outcome": {"type": "exit"}}]},
        *(message for api in ("chat", "anthropic", "responses") for message in exchange(api, api, 1)),
    ]
    thread = memory.thread("t")
    thread.add(given)
    call = {"type": "function_call", "call_id": "c", "name": "log_in", "arguments": '{"password": 12345678}'}
    thread.add([said([{"type": "text", "text": f"My token is {secret}"}]), call])

    *whole, masked, masked_call = thread.messages()
    assert whole == given
    assert secret not in json.dumps(masked) and "REDACTED" in json.loads(masked_call["arguments"])["password"]
    assert secret not in repr(memory.records())
    assert memory.recall("egret", effort="fast")[0].text == "An egret."
    assert memory.verify().ok


@pytest.mark.behaviour
def test_add_and_a_thread_are_one_conversation_and_reads_see_every_change(memory):
    thread = memory.thread("t")
    first, second = memory.add([said("one"), {"role": "user", "name": "Ada", "content": "two"}], thread="t")
    assert thread.messages() == thread.messages() == [said("one"), {"role": "user", "name": "Ada", "content": "two"}]
    thread.messages()[0]["content"] = "changed by the caller"
    thread.add(said("three"))
    assert [each["content"] for each in thread.messages()] == ["one", "two", "three"]
    memory.update(first.id, "uno")
    assert thread.messages()[0] == said("uno")
    memory.forget(second.id)
    assert thread.messages() == [said("uno"), said("three")]
    assert (thread.messages(limit=1), thread.messages(limit=0)) == ([said("three")], [])
    memory.clear()
    assert thread.messages() == []


@pytest.mark.behaviour
def test_a_thread_resumes_and_forks_from_a_checkpoint(memory, secret):
    thread = memory.thread("t")
    _, plan = thread.add([SYSTEM, said("Plan a trip to Tromsø")])
    saved = thread.checkpoint({"step": 1, "token": secret}, name="planned")
    thread.add(said("Book it"))
    thread.checkpoint({"step": 2})

    assert [each.state["step"] for each in thread.checkpoints()] == [1, 2]
    assert memory.thread("t").resume().state == {"step": 2}
    fork = thread.fork("other", at="planned")
    assert fork.messages() == thread.messages(at=saved) == [SYSTEM, said("Plan a trip to Tromsø")]
    assert fork.resume().state == {"step": 1, "token": secret}
    assert secret not in repr(memory.records())
    with pytest.raises(Conflict):
        thread.fork("other")
    with pytest.raises(InvalidInput):
        thread.checkpoint({"pair": (1, 2)})

    memory.forget(plan.id)
    assert fork.messages() == [SYSTEM]
    thread.clear()
    assert (thread.messages(), fork.messages()) == ([], [SYSTEM])
    with pytest.raises(NotFound):
        thread.resume()


@pytest.mark.behaviour
@pytest.mark.local
@given(
    api=st.sampled_from(["chat", "anthropic", "responses"]),
    steps=st.lists(st.tuples(st.booleans(), st.integers(1, 30)), min_size=1, max_size=8),
    budget=st.integers(150, 500),
    compact=st.booleans(),
)
def test_a_window_fits_keeps_the_system_message_and_never_parts_a_call_from_its_result(
    fresh, api, steps, budget, compact
):
    groups = [exchange(api, n, size) if is_call else [said("word " * size)] for n, (is_call, size) in enumerate(steps)]
    groups.append([said("And now?")])
    thread = fresh().thread("t")
    thread.add([SYSTEM, *(message for group in groups for message in group)])

    window = thread.window(budget, compact=compact)

    assert window.messages[0] == SYSTEM
    assert sum(map(structure.tokens, window.messages)) == window.tokens <= budget
    endings = [[message for group in groups[start:] for message in group] for start in range(len(groups))]
    start = endings.index(window.messages[2 if window.summary else 1 :])
    if start and not compact:
        assert window.trimmed and window.tokens + sum(map(structure.tokens, groups[start - 1])) > budget


@pytest.mark.behaviour
def test_a_later_system_message_stays_too(memory):
    thread = memory.thread("t")
    thread.add([SYSTEM, *filler(50), said("Answer in French.", "developer"), *filler(50)])
    assert thread.window(100).messages[:2] == [SYSTEM, said("Answer in French.", "developer")]


@pytest.mark.behaviour
def test_a_call_goes_when_its_result_is_forgotten(memory):
    thread = memory.thread("t")
    records = thread.add([said("Look it up"), *exchange("chat", 1, 1), said("Thanks")])
    memory.forget(records[2].id)
    assert thread.window(1000).messages == [said("Look it up"), said("Thanks")]


@pytest.mark.behaviour
def test_a_result_larger_than_the_budget_is_cut_in_the_window_only(memory):
    thread = memory.thread("t")
    thread.add([SYSTEM, *exchange("chat", 1, 5000)])
    window = thread.window(300)
    assert window.tokens <= 300 and [each["content"][-12:] for each in window.messages[2:]] == ["[cut to fit]"] * 2
    assert thread.messages()[1:] == exchange("chat", 1, 5000)
    with pytest.raises(InvalidInput, match="Raise `budget`"):
        thread.window(20)


@pytest.mark.behaviour
def test_what_leaves_the_window_is_cited_searchable_and_takes_the_summary_when_forgotten(memory):
    thread = memory.thread("t")
    records = thread.add([said("My locker code word is quillwort, in Tromsø."), *filler(600)])
    for start in (600, 640):
        thread.window(400, compact=True)
        records += thread.add(filler(40, start))
    window = thread.window(400, compact=True)

    assert "quillwort" in window.summary.text and "quillwort" in window.messages[0]["content"]
    assert cited(memory, window.summary) == {record.id for record in records[: 1 - len(window.messages)]}
    assert memory.recall("quillwort", effort="fast")[0].id == records[0].id
    memory.forget(records[0].id)
    assert "quillwort" not in repr(memory.records()) + repr(thread.window(400, compact=True))
    assert memory.verify().ok


@pytest.mark.parametrize("compact", [False, True])
def test_a_window_reads_no_more_of_a_long_thread_than_of_a_short_one(memory, monkeypatch, compact):
    read, page = {}, queries.page
    for length in (100, 3000):
        thread = memory.thread(str(length))
        thread.add([SYSTEM, *filler(length)])
        thread.window(300, compact=compact)
        rows = read[length] = []
        with monkeypatch.context() as patch:
            patch.setattr(queries, "page", lambda *a, rows=rows, **k: rows.extend(found := page(*a, **k)) or found)
            thread.window(300, compact=compact)
    assert 0 < len(read[3000]) <= len(read[100]) < 100


@pytest.mark.behaviour
def test_an_empty_summary_changes_nothing_and_the_failure_shows(location):
    replies = iter(["Crates were counted.", ""])
    with Memory(location, llm=lambda _: {"summary": next(replies)}, background=False) as memory:
        thread = memory.thread("t")
        thread.add(filler(60))
        before = thread.window(300, compact=True).summary
        thread.add(filler(60, 60))
        with pytest.warns(RemanentWarning, match="empty summary"):
            window = thread.window(300, compact=True)

        assert window.summary == before and before.text == "Crates were counted."
        assert window.trimmed and len(thread.messages()) == 120
        assert "empty summary" in memory.status().failures[0]


@pytest.mark.behaviour
@pytest.mark.parametrize("meanwhile", ["add", "forget"])
def test_a_slow_summary_writes_back_nothing_stale(location, meanwhile):
    def slow(_prompt):
        thread.add(said("Said meanwhile")) if meanwhile == "add" else memory.forget(records[0].id)
        return {"summary": "Shelf 0 holds crate 0."}

    with Memory(location, llm=slow, background=False) as memory:
        thread = memory.thread("t")
        records = thread.add(filler(60))
        window = thread.window(300, compact=True)
    if meanwhile == "add":
        assert window.summary and window.messages[-1] == said("Said meanwhile")
    else:
        assert window.summary is None


@pytest.mark.behaviour
@pytest.mark.local
def test_the_state_that_holds_a_message_is_found(memory, secret):
    texts = ['She said "zoë"\nand left for Tromsø', f"Use {secret} for the staging server", "ok", "Never saved here"]
    thread = memory.thread("t")
    records = thread.add([said(text) for text in texts])
    for text in (*texts[:3], "a token, a book"):
        thread.checkpoint({"last": text})
    for count, record in enumerate(records, 1):
        memory.forget(record.id)
        left = [each.state["last"] for each in thread.checkpoints()]
        assert left == ["[forgotten]"] * min(count, 3) + [*texts[count:3], "a token, a book"]


@pytest.mark.behaviour
@pytest.mark.local
def test_writers_go_on_while_forget_searches_and_what_they_store_is_searched_too(memory, monkeypatch):
    thread, text = memory.thread("t"), "The hideout is the lighthouse"
    (record,) = thread.add(text)
    for name, state in {"holds": text, "held": text, "other": 1}.items():
        thread.checkpoint(state, name=name)
    payloads, read = scan.payloads, []

    def watched(*arguments, **options):
        read.append(list(payloads(*arguments, **options)))
        if len(read) == 1:
            thread.checkpoint("no longer", name="held")
            thread.checkpoint(text, name="meanwhile")
        return read[-1]

    monkeypatch.setattr(scan, "payloads", watched)
    (other,) = memory._transport.read_entries("state", ["t"], key="other")
    memory.forget(record.id)
    assert [each.state for each in thread.checkpoints()] == ["[forgotten]", 1, "no longer", "[forgotten]"]
    assert [other.id in [id for id, _, _ in rows] for rows in read] == [True, False]


@pytest.mark.behaviour
def test_records_lists_what_was_said_and_not_how_it_is_filed(memory):
    thread = memory.thread("t")
    thread.add([SYSTEM, *filler(60)])
    thread.checkpoint({"step": 1})
    thread.window(300, compact=True)
    memory.notes().run({"command": "create", "path": "/memories/trips/vienna.md", "file_text": "By night train"})
    for kinds in (None, ["episodic"]):
        assert {record.form for record in memory.records(kinds=kinds)} == {"message", "file"}
    assert len(memory.records(form="state")) == 1


ODD = st.sampled_from(
    [None, -1, 2**70, 1.5, True, "", "t", "\0\ud800", "item", "file", "write", b"x", [], ["a"], [[]], {}, [{}], 0, 50]
)
ODD_MESSAGES = st.lists(
    st.dictionaries(
        st.sampled_from(["role", "content", "type", "id", "tool_calls", "name", "call_id", "arguments"]),
        ODD | st.sampled_from(["user", "assistant", "function_call"]),
    ),
    max_size=2,
)


@pytest.mark.parametrize("name", [n for n, op in OPERATIONS.items() if op.is_transport and n != "import_batch"])
@given(data=st.data())
def test_an_operation_meets_odd_arguments_with_its_own_errors(memory, name, data):
    puts = st.builds(Put, st.just(("a",)) | ODD, st.just("k") | ODD, ODD, ttl=ODD, moved_from=ODD)
    likely = {
        "form": st.sampled_from(["item", "file", "checkpoint"]),
        "thread": st.just("t"),
        "puts": st.lists(puts, max_size=2),
        "addresses": st.lists(st.builds(Address, ODD, ODD), max_size=2),
    } | dict.fromkeys(["messages", "sent", "replies"], ODD_MESSAGES)
    parameters = [
        each for each in OPERATIONS[name].parameters if each.default is each.empty or data.draw(st.booleans())
    ]
    arguments = {each.name: data.draw(likely.get(each.name, ODD) | ODD) for each in parameters}
    try:
        getattr(memory._transport, name)(**arguments)
    except RemanentError as error:
        assert str(error).endswith(".")
