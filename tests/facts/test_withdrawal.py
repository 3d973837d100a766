import pytest
from support.samples import said, texts
from support.scripted_llm import fact, replying

from remanent import InvalidInput, Memory, NotFound, PermissionDenied

pytestmark = pytest.mark.behaviour
MOVE = "I moved to Ghent. My sister works at Siemens."


def about(memory, word, **options):
    return [each for each in memory.facts(**options) if word in each.text]


def with_a_wrong_move(memory):
    memory.add("I live in Lisbon.", at="2024-01-01")
    [turn] = memory.add(MOVE, at="2025-01-01", thread="news")
    memory.flush()
    assert not about(memory, "Lisbon")
    return turn, about(memory, "Ghent")[0]


def check_withdrawn(memory):
    memory.flush()
    assert about(memory, "Lisbon") and about(memory, "Siemens") and not about(memory, "Ghent", past_too=True)
    assert memory.verify().ok


def test_a_wrong_fact_goes_and_its_source_stays_and_what_it_closed_holds_again(memory):
    turn, wrong = with_a_wrong_move(memory)
    [reopened] = memory.withdraw(wrong.id)
    assert "Lisbon" in reopened.text and reopened.valid_until is None
    check_withdrawn(memory)
    assert memory.recall("Ghent")[0].text == memory.get(turn.id).text == MOVE
    assert "Lisbon" in memory.recall("Where do I live?")[0].text and "Lisbon" in memory.ask("Where do I live?").text
    assert "Ghent" not in memory.context().text and len(memory.records()) == 2
    with pytest.raises(NotFound):
        memory.withdraw(wrong.id)
    with pytest.raises(InvalidInput, match="Correct it or forget it"):
        memory.withdraw(turn.id)


def test_it_stays_withdrawn_until_its_own_words_change(memory):
    turn, wrong = with_a_wrong_move(memory)
    memory.withdraw(wrong.id)
    memory.approve(turn.id)
    check_withdrawn(memory)
    memory.update(turn.id, f"I have a parrot called Kiwi. {MOVE}")
    check_withdrawn(memory)
    memory.forget(about(memory, "Kiwi")[0].id)
    check_withdrawn(memory)
    memory.update(turn.id, "I moved to Graz.")
    memory.flush()
    assert about(memory, "Graz") and not about(memory, "Lisbon") and not memory.records(form="withdrawal")


def test_every_source_is_marked_and_the_marks_go_with_them(memory):
    turns = [memory.add("I live in Ghent.", at=f"2025-0{month}-01")[0] for month in (1, 2)]
    memory.flush()
    [wrong] = memory.facts()
    assert memory.withdraw(wrong.id) == [] and len(wrong.sources) == 2
    for turn in turns:
        memory.approve(turn.id)
    memory.flush()
    assert memory.facts() == []
    for turn in turns:
        memory.forget(turn.id)
    assert memory.status().records == 0
    memory.add("I live in Ghent.")
    assert len(memory.facts()) == 1


@pytest.mark.local
def test_it_survives_export_and_import(memory, tmp_path):
    turn, wrong = with_a_wrong_move(memory)
    older, newer = tmp_path / "older.remanent", tmp_path / "newer.remanent"
    memory.export(older)
    memory.withdraw(wrong.id)
    memory.export(newer)
    memory.import_from(older)
    check_withdrawn(memory)
    for name, bundles in {"empty": [newer], "behind": [older, newer], "in use": [newer, older]}.items():
        target = memory.space(name)
        if name == "in use":
            target.remember("The rent is 900")
        for bundle in bundles:
            target.import_from(bundle)
        target.approve(turn.id)
        check_withdrawn(target)


@pytest.mark.parametrize("found_by", ["the fact model", "the LLM"])
def test_an_llm_does_not_learn_it_again(location, found_by):
    model = replying(
        fact("I live in Lisbon", category="home"),
        fact("moved to Ghent", "My home is Ghent", "home", "replaces", ["Lisbon"]),
        fact("My sister works at Siemens", category="family"),
    )
    with Memory(location, llm=model, background=False) as memory:
        memory.add("I live in Lisbon.", at="2024-01-01")
        memory.flush()
        [turn] = memory.add(MOVE, at="2025-01-01")
        if found_by == "the LLM":
            memory.flush()
        [wrong] = about(memory, "Ghent")
        assert ("by_model" in wrong.details) == (found_by == "the LLM")
        assert texts(memory.withdraw(wrong.id)) == ["I live in Lisbon"]
        check_withdrawn(memory)
        memory.update(turn.id, f"Hello again! {MOVE}")
        check_withdrawn(memory)
        assert "Hello again" in model.prompts[-1]


def test_a_fact_taken_from_an_outdated_note_is_not_taken_again(memory):
    memory.remember("I live in Lisbon. I work at Siemens.", at="2024-01-01")
    [move] = memory.add("I moved to Ghent.", at="2025-01-01")
    memory.flush()
    memory.withdraw(about(memory, "Siemens")[0].id)
    memory.forget(move.id)
    memory.add("I moved to Graz.", at="2025-06-01")
    memory.flush()
    assert texts(memory.facts()) == ["I moved to Graz"]


def test_from_the_middle_of_a_chain(memory):
    for year, text in enumerate(["I live in Lisbon.", "I moved to Ghent.", "I moved to Graz."], 2021):
        memory.add(said(text), at=f"{year}-01-01")
    memory.flush()
    memory.withdraw(about(memory, "Ghent", past_too=True)[0].id)
    memory.flush()
    assert texts(memory.facts()) == ["I moved to Graz"]
    assert texts(memory.facts(as_of="2022-06-01")) == ["I live in Lisbon"]


def test_from_the_middle_of_an_llms_chain_the_ends_are_linked(location):
    story = [
        fact("Ich wohne in Bremen", category="home"),
        fact("Ich wohne in Kiel", None, "home", "replaces", ["Bremen"]),
        fact("Ich wohne in Ulm", None, "home", "replaces", ["Kiel"]),
    ]
    with Memory(location, llm=replying(*story), background=False) as memory:
        for year, each in enumerate(story, 2021):
            memory.add(each["quote"], at=f"{year}-01-01")
            memory.flush()
        [reopened] = memory.withdraw(about(memory, "Kiel", past_too=True)[0].id)
        assert reopened.details["related"] == about(memory, "Ulm")[0].id


def test_the_command_says_what_holds_again(memory, cli):
    _, wrong = with_a_wrong_move(memory)
    printed = cli("withdraw", wrong.id).stdout
    assert printed.startswith("Withdrawn.") and "I live in Lisbon" in printed


@pytest.mark.local
def test_a_delegate_needs_erase(memory):
    _, wrong = with_a_wrong_move(memory)
    with pytest.raises(PermissionDenied):
        memory.acting_for(memory.grant("app", access=["read", "write"]).token).withdraw(wrong.id)
