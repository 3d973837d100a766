"""A store that has heard its questions before, and questions on time, on counts and on several things at once."""

from datetime import date, datetime, time, timedelta

import pytest
from support.samples import notes, said, texts

from remanent.text.dialogue_acts import Act, act_of

REQUESTS = [
    ("We bought a Skoda Fabia.", "The garage asks what make the car is, do you know?", "What make is the car?"),
    ("My sister Ana loves pottery.", "Suggest a present for my sister", "what could i get my sister"),
    ("The spare key is under the blue pot.", "wheres the spare key", "Where do we keep the spare key?"),
    ("I take a 43 in shoes.", "Remind me what size my shoes are.", "What shoe size am I?"),
    ("Our dentist is Dr Okafor.", "Who's our dentist again?", "Tell me the name of our dentist"),
]


def exchange(question, reply):
    return [*said(question), *said(reply, role="assistant")]


@pytest.mark.behaviour
@pytest.mark.parametrize("reply", ["I don't know.", "From what you told me: {told}"])
def test_an_earlier_question_and_its_reply_do_not_hide_the_answer(memory, reply):
    for number, (told, *_) in enumerate(REQUESTS):
        memory.add(said(told), thread=f"told {number}", at="2025-01-05")
    memory.flush()
    for round in range(3):
        for told, earlier, again in REQUESTS:
            memory.add(exchange(again if round else earlier, reply.format(told=told)), thread=f"asked {round}")
    memory.flush()
    contexts = [texts(memory.context(again).hits) for *_, again in REQUESTS]
    assert [each[0] for each in contexts] == [told for told, *_ in REQUESTS]
    assert {text for each in contexts for text in each} <= {told for told, *_ in REQUESTS}
    assert [memory.recall(again)[0].text for *_, again in REQUESTS] == [told for told, *_ in REQUESTS]
    assert len(memory.facts()) <= len(REQUESTS)


def test_a_question_that_also_tells_is_kept(memory):
    memory.add(exchange("I bought a Skoda Fabia, what oil should I use?", "Use 5W-30."))
    memory.flush()
    assert "Skoda" in memory.context("What car do I have?").text


def test_what_only_the_assistant_said_is_still_found(memory):
    memory.add(said("I loved the lentil soup."), thread="a")
    memory.add(exchange("Give me a lentil soup recipe", "Simmer red lentils with two spoons of cumin."), thread="b")
    memory.add(exchange("does clove oil actually work", "A little."), thread="c")
    memory.flush()
    assert "cumin" in memory.context("How much cumin goes in the lentil soup?").text
    assert "cumin" in memory.recall("What was the lentil soup recipe you gave me?")[0].text
    assert "does clove oil actually work" in texts(memory.recall("clove oil", k=2))


@pytest.mark.parametrize(
    ("turn", "act"),
    [
        ("whats 15 percent off 68", Act.ASKS),
        ("¿Dónde vivo?", Act.ASKS),
        ("Soy alérgica a los cacahuetes, ¿qué puedo cocinar?", Act.TELLS),
        ("我的狗叫旺财", Act.TELLS),
        ("had the dentist yesterday", Act.TELLS),
        ("thanks!", Act.CHATS),
    ],
)
def test_dialogue_acts(turn, act):
    assert act_of(turn) == act


@pytest.mark.behaviour
def test_a_question_that_is_only_a_date_gets_that_days_entry_first(memory):
    days = [date(2026, 7, 10) + timedelta(number) for number in range(30)]
    for day, entry in zip(days, notes(30), strict=True):
        memory.add(entry, at=datetime.combine(day, time(19)))
    memory.flush()
    for day, entry in zip(days, notes(30), strict=True):
        for question, now in [
            (f"What happened on {day:%B} {day.day}?", "2026-08-20"),
            (f"what did i do on {day.day} {day:%B}", "2026-08-20"),
            ("What happened yesterday?", day + timedelta(1)),
        ]:
            assert memory.recall(question, now=now)[0].text == entry, question
    assert texts(memory.recall("What happened on 2026-07-25/26?", now="2026-08-20"))[:2] == notes(30)[15:17]


def test_the_agenda_has_the_items_dated_then_as_last_moved_and_in_order(memory):
    for day, text in [
        ("02-20", "My flight to Oslo is on 14 March."),
        ("02-25", "I have the dentist on 4 March."),
        ("02-26", "The boiler service is booked for 11 March."),
        ("03-01", "My dentist appointment has been moved to 12 March."),
        ("03-02", "My passport interview is on 2 April."),
        ("03-03", "I love rhubarb."),
    ]:
        memory.add(text, at=f"2025-{day}", thread=day)
    memory.flush()
    lines = texts(memory.context("what's on this week", now="2025-03-10").hits)
    assert [next(word for word in ("boiler", "dentist", "Oslo") if word in line) for line in lines] == [
        "boiler",
        "dentist",
        "Oslo",
    ]
    assert "boiler" in memory.context("what do i have today", now="2025-03-11").text
    assert "dentist" not in memory.context("what do i have today", now="2025-03-04").text
    assert not memory.context("what do i have today", now="2025-03-20")


def test_last_time_is_the_previous_thread_also_when_that_was_asked_before(memory):
    question = "what did we talk about last time"
    memory.add(exchange("My roof leaks.", "Call a roofer."), thread="a", at="2025-03-01")
    memory.add(exchange("I am planning a trip to Oslo.", "Take a coat."), thread="b", at="2025-03-05")
    memory.add(exchange(question, "Your trip to Oslo."), thread="c", at="2025-03-06")
    memory.add(exchange("I got a new phone.", "Nice."), thread="d", at="2025-03-09T10:00")
    context = memory.context(question, now="2025-03-09T10:01", besides=["I got a new phone.", "Nice."])
    assert texts(context.hits) == ["I am planning a trip to Oslo.", "Take a coat."]


def test_a_count_gets_each_member_and_not_one_topic_many_times(memory):
    trips = {
        "Rome": "We flew to Rome for a long weekend.",
        "Wales": "Just back from a week of camping in Wales.",
        "Tokyo": "I spent ten days in Tokyo for work.",
        "Cornwall": "We drove down to Cornwall over Easter.",
        "Lisbon": "My trip to Lisbon was wonderful.",
    }
    memory.add(said(*notes(120)[100:]), at="2025-01-10")
    for month, text in enumerate(trips.values(), 2):
        memory.add(text, at=f"2025-0{month}-15", thread=str(month))
    chatter = ["the trams", "the food", "the hotel", "the weather", "the castle", "the beach", "the music", "the tiles"]
    memory.add(said(*(f"On my trip to Lisbon I really liked {each}." for each in chatter)), at="2025-06-16", thread="6")
    memory.flush()
    context = memory.context("how many trips did I take this year", now="2025-11-01", budget=600)
    assert [place for place in trips if place not in context.text] == []


@pytest.mark.parametrize("question", ["what do I do for work?", "Who employs me?", "what's my line of work these days"])
def test_a_question_on_ones_work_finds_a_fact_that_shares_no_word_with_it(memory, question):
    memory.add(said("ugh, the trams were on strike again", "btw I just started as a nurse at UZ Gent"))
    memory.flush()
    assert "nurse" in memory.context(question).hits[0].text
    assert "current" not in memory.recall("what's my niece's job?")[0].why


def test_a_running_total_gives_its_latest_figure_first(memory):
    memory.add("How many stamps I have in my collection: I counted 40 stamps.", at="2025-02-01", thread="a")
    memory.add("My stamp collection has 55 stamps in it.", at="2025-08-01", thread="b")
    memory.flush()
    assert "55" in memory.recall("How many stamps do I have in my collection?", now="2025-11-01")[0].text


@pytest.mark.behaviour
def test_each_part_of_a_compound_question_is_served(memory):
    memory.add("I live in Ghent.", thread="a")
    memory.flush()
    assert "Ghent" in memory.context("Where do I live, and what is my cat called?").text
    memory.add(
        said(*(each for each in notes(100)[50:] if "lives" not in each), "My blood type is B negative."), thread="b"
    )
    memory.flush()
    context = memory.context("whats my blood type and where do i live", budget=300).text
    assert "Ghent" in context and "B negative" in context


def test_a_pinned_note_is_whole_if_the_budget_allows(memory):
    rules = " ".join(f"Rule {number}: answer every customer within {number} hours." for number in range(1, 22))
    memory.remember(rules, pinned=True)
    assert len(rules) > 900 and rules in memory.context("volcanoes", budget=10_000).text
    assert memory.context("Rule 20", budget=10_000).text.count("Rule 20") == 1


def test_only_a_part_that_asks_for_a_memory_is_searched_alone(memory):
    memory.add(said(*notes(40), "I have taken up the cello. Any tips for a beginner?", "My dentist is Dr Okafor."))
    memory.flush()
    opening = "Japanese grammar and kanji look hard, and Kyoto's temples are calling."
    assert "cello" not in memory.context(f"{opening} Do you have any tips for a beginner?").text
    assert "Okafor" in memory.context(f"{opening} By the way, what is my dentist called?").text
