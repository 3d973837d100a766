"""The mechanisms of the model-free reader and judge, each on words that they weren't fitted on."""

import json
from datetime import date
from importlib import resources

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remanent.claims.claim import Claim
from remanent.claims.reading import statements
from remanent.claims.tags import bearing_keys
from remanent.claims.wording import worded
from remanent.learn import rivalry
from remanent.learn.judge import Bearing, Judge
from remanent.learn.senses import Senses
from remanent.models.choice import encoder_for


@pytest.fixture(scope="module")
def senses():
    return Senses(encoder_for("minilm"))


def facts(text):
    return [worded(each, text, "user", date(2025, 1, 1)) for each in statements(text)]


def claims(text):
    return [each.claim for each in statements(text)]


def bearing(senses, before, after):
    """As a store would find it: only claims that share a key are compared."""
    pairs = [(old, new) for old in claims(before) for new in claims(after)]
    assert pairs
    compared = [(old, new) for old, new in pairs if bearing_keys(old) & bearing_keys(new, looking=True)]
    return max((Judge(senses).bearing(*pair) for pair in compared), default=Bearing.NONE)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("been learning Welsh", ["The user has been learning Welsh."]),
        ("My email is ada@example.com", ["The user's email is ada@example.com."]),
        ("Sam and I live in Leeds", ["Sam and the user live in Leeds."]),
        ("I almost always cook at home", ["The user almost always cooks at home."]),
        ("My name is May", ["The user's name is May."]),
        ("Will is my brother", ["Will is the user's brother."]),
        ("We use AWS", ["We use AWS."]),
        ("I take the bus to work", ["The user takes the bus to work."]),
        ("we replaced Jenkins with Drone", ["We switched to Drone."]),
        ("I have a kid", ["The user has a kid."]),
        ("I know Haskell", ["The user knows Haskell."]),
        ("I see a therapist every week", ["The user sees a therapist every week."]),
        ("My goal is to run a marathon", ["The user's goal is to run a marathon."]),
        ("can you suggest a snack, I'm allergic to nuts", ["The user is allergic to nuts."]),
        ("Ben left and is at Opel now", ["Ben left.", "Ben is at Opel now."]),
        ("I carry an EpiPen", ["The user carries an EpiPen."]),
        ('I love "Dune"', ['The user loves "Dune".']),
        ("I read Emma last week", ["The user read Emma last week (2024-12-23 to 2024-12-29)."]),
        ("we moved the queue from Redis to NATS", ["We moved the queue to NATS."]),
        ("I have a new tutor, her name is Ilka", ["The user has a new tutor.", "The user's tutor is Ilka."]),
        ("My uncle retired, now lives in Faro", ["The user's uncle retired.", "The user's uncle now lives in Faro."]),
    ],
)
def test_a_fact_stands_by_itself(text, expected):
    assert facts(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Write as though I'm a pirate",
        "yeah right, and I own a yacht",
        "I was going to join Nokia",
        "I'm so excited to see Oslo",
        "I love those",
        "I know Ada will come",
        "Is it true that I live in Rome, I wonder",
        "is this correct, I live in Paris?",
        "oh well, moving on",
        "Shorten my essay based on Strunk",
        "Never give up",
        "the traffic is dreadful",
        "Source: https://example.org/kiwis",
        "Ada, great news",
        "we keep saying we'll move to Faro",
    ],
)
def test_talk_gives_no_fact(text):
    assert facts(text) == []


@pytest.mark.parametrize(
    "text",
    ["My aunt, after years abroad, has moved to Graz", "dad's started working at Opel", "A guy I know lives in Cork"],
)
def test_someone_elses_news_is_not_the_speakers(text):
    assert [claim.own for claim in claims(text)] == [False]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Our invoicing is on FreshBooks", "Wave does our invoicing now"),
        ("we run QA on BrowserStack", "we run QA on LambdaTest now"),
        ("I have choir on Mondays", "I have choir on Fridays now"),
        ("My osteopath is Dr Lang", "I've changed osteopaths. I see Dr Moss now."),
        ("i use emacs", "switched to neovim"),
        ("my gym is Equinox", "cancelled and joined Crunch"),
        ("I take fluoxetine", "My doctor switched me to bupropion"),
        ("My rent is 800", "the landlord put the rent up, it's 950 now"),
        ("My supervisor is Ada", "my new supervisor Omar wants a report"),
        ("My browser is Safari", "I've switched to Firefox"),
    ],
)
def test_a_new_value_is_found_wherever_the_message_puts_it(senses, before, after):
    assert bearing(senses, before, after) in (Bearing.MAY_REPLACE, Bearing.REPLACES)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("My car is a Lexus", "My car insurance is with Axa now"),
        ("My laptop is an Asus", "I installed Linux on my laptop"),
        ("I live in Graz", "The conference has moved to Linz"),
        ("I live in Graz", "I'm in Linz for a week now"),
        ("I play Tetris", "I started playing Zelda"),
        ("I take warfarin", "My doctor switched me to naproxen"),
        ("I'm allergic to walnuts", "I've switched to almonds"),
        ("My tutor is Ada", "Ben has a new tutor, Max"),
        ("my friend lives in Bonn", "my friend lives in Riga"),
        ("My sister lives in Bonn", "My other sister moved to Riga"),
        ("My phone is a Nokia", "I got my dad a new Pixel"),
        ("My desktop runs Debian", "I moved the laptop to Fedora"),
        ("I live in Graz", "I'm in Linz now"),
        ("I love painting", "I finished this painting of Oslo"),
        ("I hike with Sam", "Sam used to love fishing"),
        ("I have a dog named Rex", "I left Rex with my aunt"),
        ("I have a boat", "My boat engine died"),
        ("I use Gmail", "I deleted the email"),
        ("Ada plays Chopin", "Ada quit"),
        ("I have a cello", "I'm not going to give up the cello"),
    ],
)
def test_news_of_another_matter_retires_nothing(senses, before, after):
    assert bearing(senses, before, after) is Bearing.NONE


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("I'm on call", "I'm no longer on call"),
        ("My boat is a Laser", "I sold the boat"),
        ("I work at Opel", "I left Opel in March"),
        ("I drive a Dacia", "I sold the car"),
        ("I volunteer at Oxfam", "I had to stop volunteering"),
        ("We use Chef", "Chef is gone"),
    ],
)
def test_an_ending_may_name_the_value_or_the_topic(senses, before, after):
    assert bearing(senses, before, after) is Bearing.RETRACTS


PADDING = "Thanks so much for all of that, it was really helpful and I will keep it in mind. "


@pytest.mark.parametrize(
    ("before", "after", "replaces"),
    [
        ("I recently got a lamp from Ikea.", "I actually just got a new couch from Habitat.", False),
        ("I'm planning a trip to Peru.", "I'm actually planning a trip to Oslo now.", False),
        ("I live in Graz.", "We moved to Linz last month.", True),
        ("We track tickets in Jira.", "We switched to Linear.", True),
    ],
)
def test_in_running_talk_only_a_plain_change_replaces(senses, before, after, replaces):
    assert (bearing(senses, PADDING + before, PADDING + after) is not Bearing.NONE) == replaces


def test_a_long_message_keeps_its_constraints_and_endings():
    found = facts(f"{PADDING}I can't eat gluten, as you know. I don't see my tutor anymore.")
    assert len(found) == 2


def test_words_alone_settle_a_clear_case_when_there_is_no_model():
    assert bearing(Senses(None), "We use Jira for tickets", "We moved tickets to Linear") is not Bearing.NONE


def test_unrelated_claims_cost_no_embedding():
    class Refusing:
        def embed(self, texts):
            raise AssertionError(texts)

    assert bearing(Senses(Refusing()), "Our wiki is Notion", "My sprint goal is now Atlas") is Bearing.NONE


def test_the_weights_were_fitted_for_the_signs_there_are(senses):
    weights = json.loads(resources.files("remanent.learn").joinpath("rivalry.json").read_text())
    [old], [new] = claims("We use Jira"), claims("We use Linear")
    in_words = rivalry.signs_in_words(old, new).keys()
    assert weights["words"].keys() == in_words
    assert weights["meaning"].keys() == in_words | rivalry.signs_in_meaning(old, new, senses).keys()


WORDS = """
    I we my the it she 's is am was a new not no longer now to from in at with and , . : moved live work sold started
    playing replaced name job sister Oslo Ada Monday 5
"""
TEXTS = st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join)


@given(TEXTS, TEXTS)
def test_any_two_claims_can_be_judged_and_survive_storage(before, after):
    judge = Judge(Senses(None))
    for old in statements(before, all_of_them=True):
        stored = Claim(**json.loads(json.dumps(old.claim.to_json())))
        assert stored == old.claim
        for new in statements(after, all_of_them=True):
            assert judge.bearing(stored, new.claim) in Bearing
