"""A store and a bundle of format 1, whose facts the English rules made. Never remake the file."""

import subprocess

import pytest
from support.samples import ROOT, bytes_in, texts

from remanent import Memory


@pytest.fixture(params=["store", "bundle"])
def upgraded(request, tmp_path):
    subprocess.run(["tar", "-xf", ROOT / "tests/data/facts-1.tar.xz", "-C", tmp_path, "--no-same-owner"], check=True)
    with Memory(tmp_path / request.param, timezone="UTC") as memory:
        if request.param == "bundle":
            memory.import_from(tmp_path / "facts.remanent", passphrase="sample")
        assert memory.flush().pending == 0 and memory.verify().ok
        yield memory


def test_derived_facts_are_learned_again_and_the_owners_are_kept(upgraded):
    assert set(texts(upgraded.facts())) == {
        "I live in Lisbon",  # a pasted letter had closed it
        "I study at MIT",
        "I study at Starbucks",
        "I avoid some foods, like prawns",
        "The user is allergic to peanuts.",  # pinned
        "The user drives a Saab.",  # corrected
        "The user plays the oboe.",  # its source was evicted
        "My manager is Tobias now.",
        "I keep bees.",
    }
    assert texts(fact for fact in upgraded.facts(past_too=True) if fact.valid_until) == ["My manager is Priya."]
    assert upgraded.facts(about="bees")[0].importance == 0.9 and upgraded.facts(about="peanuts")[0].pinned


def test_a_kept_fact_can_still_be_replaced(upgraded):
    upgraded.add("I gave up the oboe.")
    assert texts(upgraded.facts(about="oboe")) == ["I gave up the oboe"]


def test_a_plan_stays_and_still_goes_with_the_words_that_it_quotes(upgraded, tmp_path):
    [plan] = upgraded.records(form="plan")
    assert "prawns" in plan.text
    upgraded.forget(next(record.id for record in upgraded.records(form="message") if "prawns" in record.text))
    upgraded.flush()
    assert upgraded.records(form="plan") == [] and b"like prawns" not in bytes_in(upgraded.status().location)
