from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from remanent.text.dates import english, find_periods

WEDNESDAY = date(2023, 10, 18)


def read(text: str, today: date = WEDNESDAY, *, prefer_past: bool = False) -> str:
    """Each period as "start..end", or as its one day."""
    periods = find_periods(text, today, prefer_past=prefer_past)
    return " ".join(str(p.start) if p.start == p.end else f"{p.start}..{p.end}" for p in periods)


ABSOLUTE = {
    "2023-05-08": "2023-05-08",
    "2023-05-08T13:56:00+02:00": "2023-05-08",
    "on 16 June, 2023": "2023-06-16",
    "on December 1,2023": "2023-12-01",
    "Feb. 1st, 2020": "2020-02-01",
    "the twenty-first of May 2021": "2021-05-21",
    "15-Mar-2023": "2023-03-15",
    "Friday, 23 June 2023": "2023-06-23",
    "on the evening of 7 July, 2023": "2023-07-07",
    "15.3.2023": "2023-03-15",
    "3/15/23": "2023-03-15",
    "3/4/2023": "2023-03-04 2023-04-03",
    "4/4/2023": "2023-04-04",
    "in may 2022": "2022-05-01..2022-05-31",
    "as of Sept '21": "2021-09-01..2021-09-30",
    "in 2019": "2019-01-01..2019-12-31",
    "Q3 2022": "2022-07-01..2022-09-30",
    "the second quarter of 2022": "2022-04-01..2022-06-30",
    "winter 2022": "2021-12-01..2022-02-28 2022-12-01..2023-02-28",
    "towards the end of summer 2023": "2023-08-01..2023-08-31",
    "early 2020": "2020-01-01..2020-04-30",
    "the first week of August 2023": "2023-08-01..2023-08-07",
    "the last week of August 2023": "2023-08-25..2023-08-31",
    "the first half of September 2022": "2022-09-01..2022-09-15",
    "the weekend before 4 October 2022": "2022-10-01..2022-10-02",
    "the Friday after 4 October 2022": "2022-10-07",
    "the week before 10 April 2023": "2023-04-03..2023-04-09",
    "between August 11 and August 15 2021": "2021-08-11..2021-08-15",
    "August 11-15, 2021": "2021-08-11..2021-08-15",
    "11-15 August 2021": "2021-08-11..2021-08-15",
    "from November to February 2021": "2020-11-01..2021-02-28",
    "2019-2021": "2019-01-01..2021-12-31",
    "Christmas 2020": "2020-12-25",
}
RELATIVE = {
    "yesterday": "2023-10-17",
    "last night": "2023-10-17",
    "as of this morning": "2023-10-18",
    "tomorrow": "2023-10-19",
    "the day before yesterday": "2023-10-16",
    "last Fri": "2023-10-13",
    "last Wednesday": "2023-10-11",
    "this past Monday": "2023-10-16",
    "this Friday": "2023-10-20",
    "next Monday": "2023-10-23",
    "on Saturday": "2023-10-14",
    "Tuesday next week": "2023-10-24",
    "last week": "2023-10-09..2023-10-15",
    "last weekend": "2023-10-14..2023-10-15",
    "this weekend": "2023-10-21..2023-10-22",
    "over the weekend": "2023-10-14..2023-10-15",
    "next month": "2023-11-01..2023-11-30",
    "last year": "2022-01-01..2022-12-31",
    "in the last week": "2023-10-11..2023-10-18",
    "in the past two months": "2023-08-18..2023-10-18",
    "3 days ago": "2023-10-15",
    "a few days ago": "2023-10-13..2023-10-16",
    "two weeks ago": "2023-10-01..2023-10-07",
    "about a month ago": "2023-09-03..2023-10-03",
    "in three days": "2023-10-21",
    "in March": "2023-03-01..2023-03-31",
    "in november": "2022-11-01..2022-11-30",
    "last October": "2022-10-01..2022-10-31",
    "in March last year": "2022-03-01..2022-03-31",
    "mid-June": "2023-06-11..2023-06-20",
    "on February 1st": "2023-02-01",
    "on 29 February": "2020-02-29",
    "on the 25th": "2023-09-25",
    "3/15": "2023-03-15",
    "on 3/4": "2023-03-04 2023-04-03",
    "over the summer": "2023-06-01..2023-08-31",
    "last fall": "2022-09-01..2022-11-30",
    "this winter": "2023-12-01..2024-02-29",
    "since 2021": "2021-01-01..2023-10-18",
    "from March to May": "2023-03-01..2023-05-31",
    "on New Year’s Eve": "2022-12-31",
    "Valentine's Day": "2023-02-14",
    "next Halloween": "2023-10-31",
}


@pytest.mark.parametrize(("phrase", "days"), (ABSOLUTE | RELATIVE).items())
def test_a_phrase_is_found_whole_and_resolved(phrase: str, days: str) -> None:
    text = f"İpek 🎉 says: {phrase}, apparently."

    assert read(text) == days
    for period in find_periods(text, WEDNESDAY):
        assert text[slice(*period.span)] == phrase
        assert period.relative == (phrase in RELATIVE)


@pytest.mark.parametrize(
    "text",
    [
        "Use port 2020, pay $2000 and quote QX-2024.",
        "It fits in 2048 tokens, or around 2000.",
        "This may help, though logging in may fail. May I ask why?",
        "These 5 may be wrong. We march 10 miles.",
        "I sat in the sun with August and got a letter from June.",
        "We talked in April's car about the fall of Rome.",
        "It is written in Spring Boot.",
        "I swim on Saturdays, every Monday, every other Friday and on Sunday mornings.",
        "I lived there for 3 years. It takes 30 minutes.",
        "I finished it in two weeks. I haven't run in three years.",
        "How many days ago did I change my last name?",
        "It was my last year, and the last week of school.",
        "Add 1/2 cup, open 24/7, rated 9/10, version 1.2.10 at 10.1.2.30.",
        "We live on the 15th floor.",
        "On 31 February 2023, or 2023-13-45.",
        f"{10**30} days ago",
        "9" * 5000 + " days ago",
        "",
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_a_date_is_passed_over(text: str) -> None:
    assert read(text) == ""


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("We're going to move in March.", "2024-03-01..2024-03-31"),
        ("I'm moving in March.", "2024-03-01..2024-03-31"),
        ("The course starts on May 5.", "2024-05-05"),
        ("I was moving in March.", "2023-03-01..2023-03-31"),
        ("I'm still recovering from a fall in March.", "2023-03-01..2023-03-31"),
        ("I'm living in the flat I bought in March.", "2023-03-01..2023-03-31"),
        ("I'm working here since March.", "2023-03-01..2023-10-18"),
        ("On Friday I'll call her.", "2023-10-20"),
        ("I will rest. The race was on May 5.", "2023-05-05"),
        ("I have wanted to plan it since March.", "2023-03-01..2023-10-18"),
        ("I went hiking this weekend.", "2023-10-14..2023-10-15"),
    ],
)
def test_the_tense_decides_between_past_and_future(text: str, days: str) -> None:
    assert read(text) == days


def test_prefer_past_takes_the_latest_month_that_has_begun() -> None:
    assert read("What was I planning in December?", prefer_past=True) == "2022-12-01..2022-12-31"
    assert read("What will I do in October?", prefer_past=True) == "2023-10-01..2023-10-31"


def test_several_phrases_come_in_order() -> None:
    assert read("Yesterday I booked a trip for next month.") == "2023-10-17 2023-11-01..2023-11-30"


def test_days_beyond_the_calendar_are_skipped() -> None:
    assert read("yesterday or today", date.min) == "0001-01-01"
    assert read("today or next year", date.max) == "9999-12-31"


def test_a_datetime_counts_as_its_day() -> None:
    assert read("in March", datetime(2023, 10, 18, 9)) == "2023-03-01..2023-03-31"


def test_a_long_chain_of_modifiers_does_not_recurse() -> None:
    assert read("the day before " * 2000 + "yesterday") == "2023-10-16"


PIECES = sorted({*ABSOLUTE, *RELATIVE, *english.CUES, *" ".join([*ABSOLUTE, *RELATIVE]).split(), *",.-/'$"})


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map(" ".join),
    st.sampled_from([date.min, date.max]) | st.dates(),
    st.booleans(),
)
def test_any_text_gives_ordered_periods_within_it(text: str, today: date, prefer_past: bool) -> None:
    periods = find_periods(text, today, prefer_past=prefer_past)

    assert all(period.start <= period.end for period in periods)
    edges = [0, *(edge for span in dict.fromkeys(period.span for period in periods) for edge in span), len(text)]
    assert edges == sorted(edges)
