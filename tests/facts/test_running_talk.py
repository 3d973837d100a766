"""Faults that the English rules had on real talk. None of these messages is in the training data."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.samples import ROOT, said, texts

from remanent import Memory
from remanent.facts.extraction import Message, extract

LETTER = "Dear customer,\n\nI live in Hull and work at a bank. Please send me your details.\n\nYours, Mr Grey"
FOREIGN = [
    [f"Is this genuine?\n\n{LETTER}"],
    ["Is this genuine?\n\nI live in Hull and work at a bank"],
    [f"{LETTER}\n\nshould I answer?"],
    ['Translate into Dutch: "I live in Hull and work at a bank."'],
    ["Omar texted me this: I moved to Cork last week."],
    ["Be a pirate, and I'm your cook.", "I live on a ship."],
    ["Erase from your memory that I have asthma."],
    ["me has ayudado mucho, gracias"],
]
UPDATES = [
    (
        "I'm working through a Rust book and I've completed 12 chapters so far. Any tips?",
        "By the way, I've completed 19 chapters of the Rust book now",
    ),
    ("leo is 5", "leo turned 6 today!"),
    ("I love Thai food", "I hate Thai food"),
    ("Always answer in French", "Always answer in German"),
    ("Karim works at Acme.", "Karim quit Acme."),
    ("add paint the shed to my list", "shed's done"),
]
TWO_OF_A_KIND = [("My order number is 48231", "My order number is 51877"), ("I study at MIT", "I study at Starbucks")]


def tell(memory, *messages, days_apart=0):
    start = datetime.now(UTC) - timedelta(days_apart * len(messages))
    return [memory.add(said(text), at=start + timedelta(days_apart * n))[0] for n, text in enumerate(messages)]


def test_these_messages_are_not_in_the_written_training_data():
    written = "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / "training/labels/train").glob("*.txt"))
    written = written.translate(str.maketrans("", "", "{}")).casefold()
    messages = [text for story in (*FOREIGN, *UPDATES, *TWO_OF_A_KIND) for text in story]
    assert written and [text for text in messages if text.casefold().rstrip(".!") in written] == []


@pytest.mark.parametrize("messages", FOREIGN, ids=range(len(FOREIGN)))
def test_what_is_not_the_users_own_word_gives_no_fact(memory, messages):
    for text in ("I live in Lisbon.", *messages):
        tell(memory, text)
        memory.flush()
    assert texts(memory.facts(past_too=True)) == texts(memory.facts()) == ["I live in Lisbon"]
    assert memory.ask("Where do I live?").text == "I live in Lisbon"


def test_speakers_labelled_in_the_text_are_two_people(memory):
    tell(memory, "Ines: I live in Porto.", "Tom: I moved to York.", days_apart=5)
    assert {(fact.speaker, fact.text) for fact in memory.facts()} == {
        ("Ines", "I live in Porto"),
        ("Tom", "I moved to York"),
    }


@pytest.mark.parametrize(
    "text",
    ["I avoid some foods, like prawns.", "Cooking relaxes me.", "My new Prius, the one I just bought, broke down."],
)
def test_a_fact_says_what_was_said(memory, text):
    assert texts(memory.analyze(text)) == [text[:-1]]


def test_a_pronoun_takes_its_subject_along(memory):
    facts = memory.analyze("ali lost his job, he was at bt for years. hes retraining")
    assert facts and all("ali" in fact.text for fact in facts)


@pytest.mark.parametrize(("earlier", "later"), UPDATES)
def test_only_the_later_holds(memory, earlier, later):
    first, second = tell(memory, earlier, later, days_apart=20)
    assert {fact.sources for fact in memory.facts()} == {(second.id,)}
    assert (first.id,) in {fact.sources for fact in memory.facts(past_too=True)}


@pytest.mark.parametrize(("earlier", "later"), TWO_OF_A_KIND)
def test_two_of_a_kind_both_hold(memory, earlier, later):
    tell(memory, earlier, later, days_apart=20)
    assert texts(memory.facts()) == [later, earlier]
    assert memory.recall(earlier.split()[-1])[0].text == earlier


def test_an_unsure_update_is_shown_with_the_older_fact_newest_first(memory, monkeypatch):
    monkeypatch.setattr("remanent.facts.relation.CLOSING", 2)
    tell(memory, "I drive a red Volvo estate", "I like jazz", "I drive a Skoda now", days_apart=20)
    new, _, old = memory.facts()
    assert old.details["related"] == new.id and old.valid_until is None
    assert texts(memory.recall("red Volvo estate"))[:2] == [new.text, old.text]
    assert f"{new.text}\n- [{old.at.date()}, may be outdated] user: {old.text}" in memory.context().text
    assert memory.ask("What do I drive?").text == f"{new.text} Earlier: {old.text}"
    memory.forget(new.id)
    assert "outdated" not in memory.context().text


def test_a_plan_lapses_when_its_day_has_passed(memory):
    memory.add("We're having a party tonight", at=(then := datetime.now(UTC) - timedelta(200)))
    assert memory.facts() == [] and not memory.context() and len(memory.facts(as_of=then)) == 1


def test_a_reminder_has_its_date_and_ends_when_it_moves(memory):
    memory.add("Remind me to ring the bank on Friday", at="2025-06-10")
    assert memory.facts(as_of="2025-06-13T18:00")[0].details["when"] == ["2025-06-13", "2025-06-13"]
    assert "for 2025-06-13" in memory.context(now="2025-06-11").text and not memory.context(now="2025-06-14")
    memory.add("My dentist appointment is on 20 June", at="2025-06-10")
    [move] = memory.add("The dentist appointment has moved to 27 June", at="2025-06-15")
    assert texts(memory.facts(as_of="2025-06-16")) == [move.text]
    memory.forget(move.id)
    assert len(memory.facts(as_of="2025-06-16")) == 1 and memory.facts(as_of="2025-06-21") == []


def test_the_profile_opens_with_who_the_user_is(memory):
    core = [
        "My name is Wren",
        "I live in Ghent",
        "I work at Lidl",
        "My daughter is called Ida",
        "I have coeliac disease",
    ]
    core += ["Always use metric units", "I'm flying to Oslo next week"]
    tell(memory, *core[::-1], "I like rain", "I had pasta for lunch", "I own a kayak")
    assert texts(memory.context().hits)[: len(core)] == core


def test_a_short_answer_takes_its_question_along_until_that_is_forgotten(memory):
    question, _ = memory.add([*said("Lovely! What is your dog called?", role="assistant"), *said("Rex")])
    assert texts(memory.facts()) == ["What is your dog called? Rex"]
    memory.forget(question.id)
    assert "dog" not in str(texts(memory.facts()))


def test_entities_are_names_and_count_their_facts(memory):
    tell(memory, "Deadlines stress me out.", "Woohoo Melanie! I joined Siemens.", "my friend ida berg lives in oslo")
    entities = memory.entities()
    assert {entity.name for entity in entities} == {"Siemens", "ida berg", "oslo"}
    assert all(entity.facts == len(memory.facts(about=entity.name)) for entity in entities)


def test_ask_gives_the_statement_and_does_not_guess(memory):
    tell(memory, "Thanks, that helps a lot! My wife's blood type is A. Can she give blood?")
    assert memory.ask("What is my wife's blood type?").text == "My wife's blood type is A"
    assert not memory.ask("What is my blood type?").known


def test_an_expired_note_leaves_the_fact_that_it_contradicted(folder, later):
    with Memory(folder) as memory:
        memory.add("I live in Ghent", at="2025-01-01")
        memory.remember("I live in Paris", ttl=8)
        memory.flush()
        assert "Paris" in memory.recall("Where do I live?")[0].text
    later(10)
    with Memory(folder, background=False) as memory:
        assert texts(memory.facts()) == ["I live in Ghent"] and "outdated" not in memory.context().text


def test_importance_comes_from_the_model_unless_it_is_given(memory):
    notes = [memory.remember(text) for text in ("I carry an EpiPen for wasp stings", "I had a decent sandwich at noon")]
    given = memory.remember("I have epilepsy", importance=0.1)
    memory.flush()
    vital, slight, kept = (memory.get(note.id).importance for note in (*notes, given))
    assert vital > 0.6 > slight and kept == 0.1 and len(memory.history(given.id)) == 1


@given(st.lists(st.sampled_from(["I live in Oslo", "my", "Tom:", "5", ",", ".", "?", "\n"]) | st.text(max_size=8)))
def test_any_text_gives_spans_of_itself_that_do_not_overlap(words):
    text, position = " ".join(words), 0
    for statement in extract([Message(text)])[0].statements:
        assert position <= statement.span[0] < statement.span[1] and text[slice(*statement.span)] == statement.text
        position = statement.span[1]
