from datetime import UTC, date, datetime

import pytest
from support.samples import notes, said, texts

from remanent import Entity

pytestmark = pytest.mark.behaviour


@pytest.fixture(params=["add", "remember", "analyze"])
def tell(request, memory):
    def say(text, at="2025-01-10"):
        if request.param == "add":
            return memory.add(said(text), at=at)[0]
        return getattr(memory, request.param)(text, at=at)

    say.way = request.param
    return say


def known(memory, **options):
    return " | ".join(texts(memory.facts(**options)))


def test_the_current_value_wins_and_the_past_is_kept(memory, tell):
    tell("I live in Lisbon", "2025-01-10")
    tell("I moved to Berlin", "2025-02-10")
    tell("We moved to Amsterdam last week", "2025-06-10")
    hits = memory.recall("Where do I live now?")
    assert "Amsterdam" in hits[0].text and hits[0].valid_until is None
    assert len(hits) == 3 and all(hit.valid_until for hit in hits[1:])
    assert "Berlin" in memory.recall("Where do I live?", as_of="2025-03-15")[0].text
    assert "Berlin" in memory.recall("Where did I live in March?", now="2025-07-01")[0].text
    assert len(memory.facts()) == 1 and "Amsterdam" in known(memory)
    assert len(memory.facts(as_of="2025-03-15")) == 1 and "Berlin" in known(memory, as_of="2025-03-15")
    assert "outdated since 2025-02-10" in memory.context("Do I live in Lisbon?").text
    assert memory.history(memory.facts(as_of="2025-01-11")[0].id)[-1].record.valid_until.month == 2


def test_a_successor_comes_before_the_outdated_hit_that_matched(memory, tell):
    tell("The request timeout is 8 seconds", "2025-01-10")
    tell("We raised the timeout to 20", "2025-02-10")
    assert "20" in memory.recall("What is the request timeout in seconds?")[0].text


@pytest.mark.parametrize(
    "both",
    [
        ("Kim is the treasurer", "Kim also runs the newsletter"),
        ("The staging database is SQLite", "The production database is Postgres now"),
        ("I'm allergic to latex", "My doctor switched me to naproxen"),
        ("I live in Oslo", "We moved to GitHub"),
        ("I work at Bosch", "I don't like Bosch drills"),
        ("Order 17 costs 20 euros", "Order 18 costs 30 euros"),
    ],
)
def test_compatible_facts_both_hold(memory, tell, both):
    tell(both[0], "2025-01-10")
    tell(both[1], "2025-02-10")
    assert len(memory.facts()) == len(memory.facts(past_too=True)) == 2


@pytest.mark.parametrize(
    "story",
    [
        [("I'm on call in January", "2025-01-02"), ("I'm on call again in June", "2025-06-01")],
        [
            ("I'm on call", "2025-01-02"),
            ("I'm no longer on call", "2025-02-01"),
            ("I'm on call at work again", "2025-06-01"),
        ],
    ],
)
def test_a_recurrence_is_two_periods(memory, tell, story):
    for text, at in story:
        tell(text, at)

    def on_call(day):
        return any("call" in fact.text and "no longer" not in fact.text for fact in memory.facts(as_of=day))

    assert [on_call(day) for day in ("2025-01-15", "2025-03-15", "2025-06-15")] == [True, False, True]


def test_old_news_does_not_win_in_any_order(memory, tell):
    moves = [("Lyon", "2021-05-01"), ("Turin", "2023-05-01"), ("Gdansk", "2026-05-01")]
    for city, at in (moves[2], moves[0], moves[1]):
        tell(f"I live in {city}", at)
    tell("I moved to Cork in 2015", "2026-06-01")
    for city, at in [("Cork", "2016-01-01"), *moves]:
        assert [city in fact.text for fact in memory.facts(as_of=at)] == [True]
    assert "Gdansk" in known(memory)


def test_a_recent_change_outranks_what_was_said_just_before(memory, tell):
    tell("I live in Lisbon", "2025-06-09")
    tell("Actually, I moved to Ghent last week", "2025-06-10")
    tell("I moved to Porto in 2015", "2025-06-11")
    assert len(memory.facts()) == 1 and "Ghent" in known(memory)
    assert "Ghent" in memory.recall("Where do I live?")[0].text


@pytest.mark.parametrize(
    "news", ["I moved to Ghent. {}", "{} We changed our provider to Telenet.", "I switched jobs, and {}"]
)
def test_a_change_in_one_matter_retires_nothing_in_another(memory, news):
    compatible = {
        "I love bouldering.": "I love cycling along the canals.",
        "I speak French.": "I speak Dutch at work.",
        "I play the piano.": "I play the guitar.",
        "I cook Thai food.": "I cook Italian food.",
        "I bank with Monzo.": "I have an account with ING.",
    }
    for number, (earlier, later) in enumerate(compatible.items()):
        space = memory.space(f"case {number}")
        [fact] = space.analyze(earlier, at="2025-01-10")
        space.analyze(news.format(later), at="2025-06-10")
        assert fact in space.facts()


def test_what_replaced_an_attribute_is_replaced_in_turn(memory, tell):
    tell("I work for Vodafone", "2024-01-10")
    tell("new job, I'm at Revolut now", "2025-01-10")
    tell("I work at Ocado", "2026-01-10")
    assert len(memory.facts()) == 1 and "Ocado" in known(memory)


def test_a_fact_that_came_back_is_not_closed_when_it_is_placed_again(memory):
    memory.add("I live in Oslo", at="2025-01-10")
    memory.add("I live in Oslo", at="2025-09-10")
    [oslo] = memory.facts()
    memory.add("I live in Ghent", at="2025-05-10")
    memory.flush()
    memory.pin(oslo.id)
    memory.add("I like tea")
    memory.flush()
    assert "Oslo" in known(memory) and "Ghent" not in known(memory)


def test_a_birth_does_not_lapse(memory):
    memory.add(said("I was born in 1990.", "I was in Madrid in 2019."))
    assert "I was born in 1990" in texts(memory.facts())


def test_a_change_answers_only_questions_about_what_changed(memory):
    memory.add("I live in Lisbon. My dog is called Rex.", at="2025-01-10")
    memory.add("We moved to Ghent last week.", at="2025-06-10")
    memory.flush()
    about_the_dog = memory.recall("What is my dog called?")[0]
    assert (about_the_dog.text, about_the_dog.valid_until) == ("My dog is called Rex.", None)
    newer, older = memory.recall("Am I in Lisbon?")
    assert "Ghent" in newer.text and older.valid_until


@pytest.mark.parametrize("message", ["I use Vim. {}", "{} I use Vim."])
def test_the_part_of_a_message_that_holds_is_given_exactly(memory, message):
    memory.add(message.format(".5 mg is the melatonin dose."), at="2025-01-10")
    memory.add("I've switched to Zed.", at="2025-06-10")
    assert memory.recall("melatonin dose")[0].text == ".5 mg is the melatonin dose."


def test_a_month_in_a_question_is_nobodys_name(memory):
    memory.add("I live in Austin.", at="2026-01-10")
    memory.add("My mom lives in Pune.", at="2026-02-10")
    assert "Austin" in memory.recall("Where did I live in February 2026?")[0].text


def test_a_pinned_message_is_marked_once_it_is_outdated(memory):
    [message] = memory.add("I live in Lisbon", at="2025-01-10")
    memory.pin(message.id)
    memory.add("We moved to Ghent", at="2025-06-10")
    memory.flush()
    assert "outdated since 2025-06-10] user: I live in Lisbon" in memory.context().text


def test_a_wish_to_forget_is_no_fact(memory):
    assert memory.analyze("Please forget that I work at the hospital") == []
    assert "peanuts" in memory.analyze("Don't forget that I'm allergic to peanuts")[0].text


def test_repeats_merge_and_then_change_as_one(memory, tell):
    for day, text in enumerate(["The timeout is 8 s", "Timeout: 8s", "We set the timeout to eight seconds"], 1):
        tell(text, f"2025-01-0{day}")
    [fact] = memory.facts()
    assert len(fact.sources) == (2 if tell.way == "remember" else 3)
    tell("The timeout is 9 s", "2025-02-01")
    assert known(memory).rstrip(".") == "The timeout is 9 s"


def test_daydreams_and_other_peoples_lives_leave_the_users_city(memory, tell):
    tell("I live in Cardiff")
    for text in ("If I lived in Rome I would be happy", "My sister lives in Toronto now", "Should I move to Nice?"):
        tell(text, "2025-03-01")
    assert "Cardiff" in known(memory) and "Cardiff" in memory.recall("Where do I live?")[0].text
    assert "Toronto" in memory.recall("Where does my sister live?")[0].text
    assert tell.way == "remember" or len(memory.facts()) == 2


def test_a_relative_date_counts_from_when_and_where_it_was_said(memory, tell):
    tell("The dentist was yesterday", "2022-03-10T00:30+09:00")
    [fact] = memory.facts()
    assert fact.valid_from.date() == date(2022, 3, 9)
    assert memory.history(fact.id)[0].at > datetime(2026, 1, 1, tzinfo=UTC)


def test_a_retraction_closes_the_fact(memory, tell):
    tell("I'm vegetarian")
    tell("I'm not vegetarian anymore", "2025-05-01")
    assert all("not" in fact.text for fact in memory.facts())
    assert "not" in memory.recall("Am I vegetarian?")[0].text


def test_one_changed_claim_of_a_note_leaves_the_other(memory):
    memory.remember("I live in Porto and I'm allergic to bees", at="2025-01-01")
    memory.remember("I live in Graz", at="2025-02-01")
    assert "Porto" not in known(memory) and "bees" in known(memory) and "bees" in memory.context("picnic").text


def test_our_own_context_teaches_nothing(memory, tell):
    tell("I live in Ghent")
    before = memory.facts()
    for _ in range(20):
        tell(memory.context().text, "2025-06-01")
    memory.flush()
    assert memory.facts() == before


def test_harness_text_is_not_the_users(memory, tell):
    tell("<system-reminder>I prefer tabs. My name is Claude.</system-reminder>\nfix the footer. My editor is Helix.")
    assert known(memory) == "My editor is Helix"


def test_tools_assistants_and_small_talk_give_no_facts(memory):
    memory.add(
        [*said("I live in Paris", role="tool"), *said("I work at Anthropic", role="assistant"), *said("ok thanks!")]
    )
    assert memory.facts() == [] and memory.context().text == ""


def test_an_allergy_is_present_whenever_it_could_matter(memory, tell):
    tell("I'm severely allergic to peanuts")
    memory.add(said(*notes(60)), thread="chat")
    memory.flush()
    assert "peanuts" in memory.context("a recipe for satay noodles", budget=300).text


def test_the_profile_is_current_facts_with_the_name_first(memory):
    memory.add(
        said("I work at Lidl.", "Please call me Wren.", "I like rain.", "Never book red-eye flights."), at="2025-01-01"
    )
    memory.add(said("I work at Decathlon now."), at="2025-02-01")
    memory.remember("Invoices go to the Leeds office", pinned=True)
    profile = memory.context().text
    assert all(word in profile for word in ("Wren", "Decathlon", "rain", "red-eye", "Leeds")) and "Lidl" not in profile
    assert profile.index("Wren") < profile.index("Decathlon") < profile.index("rain")


def test_a_fact_is_its_speakers_own_words_and_cites_their_span(memory):
    [source] = memory.add([{"role": "user", "name": "Ada", "content": "Hi! I teach piano. Any tips on scales?"}])
    [fact] = memory.facts()
    assert (fact.speaker, fact.text) == ("Ada", "I teach piano") and memory.facts(about="Ada") == [fact]
    assert source.text[slice(*fact.details["spans"][source.id])] == fact.text
    assert "Ada: I teach piano" in memory.context().text


def test_a_fact_and_its_episode_take_one_place(memory):
    memory.add(said("I live in Ghent and I play the oboe"))
    assert len(memory.recall("Where do I live?")) == len(memory.recall("oboe")) == 1
    assert {hit.form for hit in memory.recall("oboe", kinds=["semantic"])} == {"fact"}


def test_entities_link_their_facts(memory):
    memory.add(said("Priya owns the billing service.", "Priya lives in Pune.", "I like tea."))
    assert len(memory.facts(about="priya")) == 2
    assert memory.entities()[0] == Entity(name="Priya", facts=2, linked=["Pune"])


def test_a_role_finds_its_facts_but_is_no_entity(memory):
    memory.add(said("My sister works at Siemens.", "My parents live in Graz.", "I have a boat."))
    assert {entity.name for entity in memory.entities()} == {"Siemens", "Graz"}
    assert texts(memory.facts(about="sister")) == ["My sister works at Siemens"]


def test_a_plan_made_in_december_is_not_dated_to_the_spring_before(memory):
    [fact] = memory.analyze("I'm leaving Siemens in March.", at="2025-12-10")
    assert fact.valid_from == fact.at


def test_a_corrected_episode_is_learned_again_and_a_corrected_fact_survives(memory):
    [episode] = memory.add(said("I live in Porto. I drive a Volvo."), at="2025-01-01")
    memory.update(memory.facts(about="Volvo")[0].id, "The user drives a Saab.")
    assert "Saab" in memory.recall("Volvo")[0].text
    memory.update(episode.id, "Sorry. I live in Braga. I drive a Volvo.")
    assert sorted(texts(memory.facts())) == ["I live in Braga", "The user drives a Saab."]


def test_forgetting_a_change_reopens_what_it_closed(memory):
    memory.add(said("I live in Lisbon"), at="2025-01-01")
    [move] = memory.add(said("I moved to Berlin"), at="2025-02-01")
    assert known(memory) == "I moved to Berlin"
    memory.forget(move.id)
    assert known(memory) == "I live in Lisbon"


def test_the_user_says_what_is_worth_keeping(memory):
    memory.configure(keep="Only food and allergies. Never anything about work.")
    memory.add(said("I love lasagne.", "I'm allergic to shellfish.", "I work at Nokia.", "My car is a Kia."))
    assert sorted(texts(memory.facts())) == ["I love lasagne", "I'm allergic to shellfish"]


@pytest.mark.parametrize(
    ("fact", "talk"),
    [
        (
            "My favourite recipe is Irish Stew.",
            "What a weekend we had, everything changed! "
            "This recipe is based on my love for Greek flavours. The kids ran around all afternoon.",
        ),
        ("I love painting.", "I just finished a painting of the harbour."),
        (
            "I like RPGs and strategy games.",
            "Things are different these days, with so much going on at home and at the office. Valhalla is awesome.",
        ),
    ],
)
def test_running_talk_retires_nothing(memory, fact, talk):
    memory.add([{"role": "user", "content": fact}], at="2025-01-10")
    memory.add([{"role": "user", "content": talk}], at="2025-02-10")
    memory.flush()
    assert memory.facts() == memory.facts(past_too=True) != []
