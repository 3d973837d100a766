"""Numbers that resemble cards stay, and cards among them still go."""

import random
import string

import pytest

from remanent.security.masking import mask, mask_data

# The account part of each format: n is a digit, a a letter.
IBANS = {
    "AT": "n" * 16,
    "BE": "n" * 12,
    "BR": "n" * 23 + "an",
    "CH": "n" * 17,
    "DE": "n" * 18,
    "ES": "n" * 20,
    "FR": "n" * 23,
    "GB": "aaaa" + "n" * 14,
    "IT": "a" + "n" * 22,
    "LC": "aaaa" + "n" * 24,
    "MT": "aaaa" + "n" * 23,
    "NO": "n" * 11,
    "PL": "n" * 24,
    "RU": "n" * 29,
    "SE": "n" * 20,
}
SENTENCES = {
    "iban": ["Send it to {} by Friday.", "IBAN: {}", "My card was declined, so debit {} instead."],
    "order": [
        "Where is order {}?",
        "The order number for the blue shoes is {}.",
        "{} is my order number.",
        "Your booking reference: {}",
        "Order no. {} has shipped.",
    ],
    "phone": ["Call me on {}.", "Her mobile is {}", "Tel. {}"],
}


def digits(chance, count):
    return "".join(chance.choices(string.digits, k=count))


def grouped(number, separator=" "):
    return separator.join(number[start : start + 4] for start in range(0, len(number), 4))


def card(chance):
    body = chance.choice(["4", "51", "6011"]).ljust(4, "2") + digits(chance, 11)
    total = sum(sum(divmod(int(digit) * (2 - index % 2), 10)) for index, digit in enumerate(reversed(body)))
    return body + str(-total % 10)


def iban(chance):
    country, shape = chance.choice(list(IBANS.items()))
    account = "".join(chance.choice(string.digits if each == "n" else string.ascii_uppercase) for each in shape)
    check = 98 - int("".join(str(int(each, 36)) for each in f"{account}{country}00")) % 97
    whole = f"{country}{check:02}{account}"
    return chance.choice([whole, grouped(whole), grouped(whole).lower(), f"{whole[:4]} {account}"])


def order(chance):
    return chance.choice([card(chance), grouped(card(chance), "-"), digits(chance, 15), f"A-{digits(chance, 14)}"])


def phone(chance):
    return chance.choice(["+49 ", "+1", "00", ""]) + chance.choice([digits(chance, 14), grouped(digits(chance, 12))])


def test_no_iban_order_number_or_phone_number_is_masked():
    chance = random.Random(1)
    makers = chance.choices([iban, order, phone], [2, 1, 1], k=2000)
    texts = [chance.choice(SENTENCES[make.__name__]).format(make(chance)) for make in makers]

    assert [text for text in texts if mask(text) != text] == []


@pytest.mark.parametrize(("rows", "columns"), [(1, 6), (1, 12), (6, 4), (5, 5)])
@pytest.mark.parametrize("label", ["", "Week 1: "])
def test_rows_of_four_digit_numbers_stay(rows, columns, label):
    chance = random.Random(2)
    for _ in range(100):
        table = "\n".join(label + grouped(digits(chance, 4 * columns)) for _ in range(rows))
        assert mask(table) == table


@pytest.mark.parametrize(
    "place",
    [
        "{}",
        "{0}\n{0}\n{0}",
        "{} 1229 123",
        "card {} 7342",
        "In 2024 {} was my Visa",
        "For my order use {}",
        "The order number is lost but my card is {}",
        "DE89 3704 0044 0532 0130 00 {}",
        "BE68 5390 0754 7034 or {}",
        "Cards:\n1234 5678 9012 3456\n{}\n1234 5678 9012 3457",
    ],
)
def test_a_card_goes_among_other_numbers(place):
    chance = random.Random(3)
    for _ in range(20):
        number = grouped(card(chance))
        assert number[5:] not in mask(place.format(number))


@pytest.mark.parametrize("label", ["Boarding pass", "BOARDING PASS", "ski_pass", "seasonPass", "My rail pass"])
def test_a_ticket_stays_unless_its_value_looks_like_a_password(label):
    assert mask(f"{label}: LH1234") == f"{label}: LH1234"
    assert mask_data({label: "LH1234"}) == {label: "LH1234"}
    assert mask(f"{label}: hunter2") == f"{label}: [REDACTED:password]"


@pytest.mark.parametrize(
    "label",
    [
        "pass: ",
        "user: kim pass: ",
        "Gmail pass: ",
        "GUEST_PASS=",
        "user: guest\npass: ",
        "user: guest pass: ",
        "user=guest&pass=",
    ],
)
def test_any_other_pass_is_a_password(label):
    assert mask(f"{label}LH1234") == f"{label}[REDACTED:password]"
