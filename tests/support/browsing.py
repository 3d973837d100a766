"""What a person does on the inspector's page."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

VIEWS = ["Search", "Conversations", "Profile", "Timeline", "Entities", "Context", "Records", "Review", "Status"]
ON_BOTH_ENGINES = pytest.mark.parametrize("engine", ["sqlite", "postgres"])
expect.set_options(timeout=20_000)


def settle(page):
    expect(page.locator("h1")).to_be_visible()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def switch(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()
    expect(page.locator("h1")).to_have_text(view)
    settle(page)


def press(within, name):
    within.get_by_role("button", name=name).first.click()


def agree(page, verb):
    """In the dialog that asks first."""
    press(page.get_by_role("alertdialog"), verb)
    expect(page.get_by_role("alertdialog")).to_have_count(0)


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def submit(page, label, text):
    page.get_by_label(label, exact=True).first.fill(text)
    page.keyboard.press("Enter")


def address(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).fragment, keep_blank_values=True))


def scroll_to(page, row):
    """Puts a row at the top of the window, and waits until the address says so."""
    row.evaluate("row => scrollBy(0, row.getBoundingClientRect().top + 5)")
    expect(page).to_have_url(re.compile(f"top=.*{row.get_attribute('data-id')}"))
