"""The inspector on thousands of turns, with facts from an LLM, on both engines."""

import random
import re
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support.browsing import VIEWS, address, agree, press, scroll_to, settle, submit, switch
from support.samples import WordEmbedder, said
from support.scripted_llm import fact, replying
from support.serving import serving

from remanent import Memory

SHORT_THREADS, LONG_THREAD = 140, 3000
TURNS_EACH = {"sqlite": 50, "postgres": 5}
START = datetime(2023, 1, 1, 12, tzinfo=UTC)
WORDS = ["garden", "invoice", "train", "recipe", "ladder", "concert", "harbour", "printer", "novel", "kettle"]
FACTS = {
    3: fact("wohne seit Jahren in Bremen", "Ich wohne in Bremen", "home", names=["Bremen"]),
    40: fact("nach Kiel gezogen", "Ich wohne in Kiel", "home", "replaces", ["Bremen"], names=["Kiel"]),
    70: fact("spiele jeden Abend Cello", "Ich spiele Cello", "habit"),
    90: fact("bin ein Pirat", "Ich bin Pirat", "work"),
}


def fill(memory, turns_each):
    """A thread a day, as an agent's are: one request, and many steps. Then one that runs for 30 days."""
    chance = random.Random(7)

    def steps(name, count):
        return said(*(f"{name} step {n}: {' '.join(chance.sample(WORDS, 3))}" for n in count), role="assistant")

    for day in range(SHORT_THREADS):
        request = f"Übrigens, ich {FACTS[day]['quote']}." if day in FACTS else f"Go on with task {day}"
        turns = said(request) + steps(f"day {day}", range(1, turns_each))
        memory.add(turns, thread=f"chat {day}", at=START + timedelta(days=day))
    for first in range(0, LONG_THREAD, 100):
        at = START + timedelta(days=SHORT_THREADS + first // 100)
        memory.add(steps("long", range(first, first + 100)), thread="long", at=at)
    assert memory.flush().pending == 0


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def site(request, browser, tmp_path_factory):
    is_postgres = request.param == "postgres"
    place = request.getfixturevalue("cluster").database() if is_postgres else nullcontext(tmp_path_factory.mktemp("a"))
    options = {"embedder": WordEmbedder(), "llm": replying(*FACTS.values()), "timezone": "UTC", "background": False}
    with place as location, Memory(location, **options) as memory:
        fill(memory, TURNS_EACH[request.param])
        with serving(memory) as server:
            yield SimpleNamespace(url=server.url, token=server.token, memory=memory, engine=request.param)


def turns_of(memory, thread):
    return [record.text for record in memory.records(thread=thread)]


def test_every_view_loads_and_fits_a_phone(page, visit):
    page.set_viewport_size({"width": 375, "height": 700})
    visit("search")
    for view in VIEWS:
        switch(page, view)
        expect(page.get_by_role("alert")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    expect(page.get_by_label("Verification")).to_contain_text("Every record in this space matches")


def test_a_conversation_is_found_by_order_or_date_and_read_from_the_top(page, site, visit):
    visit("conversations")
    page.get_by_label("Order").select_option("Oldest first")
    expect(page.locator(".thread .opener").first).to_have_text("chat 0")
    page.locator(".thread .opener").first.click()
    expect(page.locator(".turn > .stored")).to_have_text(turns_of(site.memory, "chat 0"))
    page.get_by_role("link", name="Later conversation").click()
    expect(page.locator(".title")).to_have_text("chat 1")

    page.get_by_role("link", name="All conversations").click()
    settle(page)
    expect(page.locator(".thread")).to_have_count(100)
    page.get_by_label("Go to date").fill("2023-01-04")
    expect(page.locator(".thread .opener")).to_have_text(["chat 3", "chat 2", "chat 1", "chat 0"])
    page.get_by_role("link", name="chat 3").click()
    expect(page.locator(".turn mark.past")).to_have_text(FACTS[3]["quote"])
    expect(page.locator(".notes li")).to_have_text(["Fact: Ich wohne in Bremen", "Replaced by: Ich wohne in Kiel"])

    visit("conversations", day=(START + timedelta(days=SHORT_THREADS + 17)).date())
    page.get_by_role("link", name="long", exact=True).click()
    expect(page.locator(".turn[aria-current]")).to_contain_text("long step 1700:")


def test_any_record_is_three_actions_away(page, site, visit):
    everything = site.memory.records(newest_first=True)
    assert len(everything) == {"sqlite": 10_000, "postgres": 3700}[site.engine]
    for place in (len(everything) - 1, random.Random(7).randrange(len(everything))):
        visit("search")
        switch(page, "Records")
        submit(page, "Page", str(place // 100 + 1))
        page.locator(f"[data-key='{everything[place].id}']").click()
        expect(page.locator(".lead")).to_have_text(everything[place].text)


def test_a_hit_opens_at_its_turn_with_the_previous_and_the_next(page, site, visit):
    turns = turns_of(site.memory, "long")
    visit("search", query=turns[2300])
    press(page, turns[2300])
    drawer = page.get_by_role("dialog")
    expect(drawer.get_by_label("Previous turn")).to_contain_text(turns[2299])
    press(drawer.get_by_label("Next turn"), turns[2301])
    expect(drawer.get_by_label("Next turn")).to_contain_text(turns[2302])
    press(drawer, "Back")
    expect(drawer.locator(".lead")).to_have_text(turns[2300])
    press(drawer, "Close")
    page.locator(".hit", has_text=turns[2300]).get_by_role("link").click()
    expect(page.locator(".turn[aria-current]")).to_contain_text(turns[2300])
    expect(page.locator(".turn[aria-current]")).to_be_in_viewport()
    press(page, "Previous page")
    expect(page.locator(".turn > .stored")).to_have_text(turns[2200:2300])


def test_reload_back_and_a_shared_link_lead_to_the_same_place(browser, page, site, visit):
    visit("records")
    page.get_by_label("Kind").select_option("Events")
    settle(page)
    submit(page, "Page", "22")
    expect(page.locator(".pager").first).to_contain_text("2,101–2,200")
    scroll_to(page, page.locator(".row").nth(60))
    row = f"main [data-id='{page.locator('.row').nth(60).get_attribute('data-id')}']"

    def check(page, *, is_open):
        expect(page.get_by_role("dialog")).to_have_count(int(is_open))
        expect(page.locator("main select").first).to_have_value("episodic")
        expect(page.locator(row)).to_be_in_viewport()
        assert page.locator(row).bounding_box()["y"] == pytest.approx(-5, abs=1)

    switch(page, "Review")
    page.go_back()
    check(page, is_open=False)
    page.locator(".row .opener").nth(62).click()
    page.reload()
    check(page, is_open=True)
    link = page.url
    assert "rmnt_" not in link and "token" not in address(page)
    page.go_back()
    check(page, is_open=False)

    with browser.new_page(viewport={"width": 375, "height": 700}) as other:
        other.goto(link)
        submit(other, "Token", site.token)
        check(other, is_open=True)
        press(other, "Close")
        check(other, is_open=False)
    page.go_back()
    expect(page.locator(".pager").first).to_contain_text(re.compile("^1–100 of"))


def test_an_llms_fact_is_marked_as_wrong_and_stays_so(page, site, visit):
    memory, [turn, *_] = site.memory, site.memory.records(thread="chat 90")
    visit("conversations", turn=turn.id)
    page.get_by_role("link", name="Ich bin Pirat").click()
    press(page, "Mark as wrong")
    agree(page, "Mark as wrong")
    expect(page.locator(".turn mark.wrong")).to_have_text(FACTS[90]["quote"])
    memory.update(turn.id, f"Ahoi! {turn.text}")
    memory.flush()
    page.reload()
    expect(page.locator(".turn mark.wrong")).to_have_text(FACTS[90]["quote"])
    assert sorted(each.text for each in memory.facts()) == ["Ich spiele Cello", "Ich wohne in Kiel"]
    assert memory.verify().ok
