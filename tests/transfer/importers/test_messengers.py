import json

import pytest
from support.samples import texts

from remanent import InvalidInput
from remanent.transfer.importers import json_stream

STAMPS = [
    *("14/03/2021, 21:15 - ", "3/14/21, 9:15\u202fPM - ", "14.03.21, 21:15 - ", "14-03-2021 21:15 - "),
    *("14/3/21, 9:15\xa0p.\xa0m. - ", "14.3.2021 klo 21.15 - ", "2021-03-14, 9:15 p.m. - ", "2021/3/14 晚上9:15 - "),
    *("2021. 3. 14. 오후 9:15 - ", "14.03.21, 9:15 abends - ", "2021-03-14 21 h 15 - ", "14/03/2021 à 21:15 - "),
    *("[14/03/2021, 21:15:07] ", "\ufeff[3/14/21, 9:15:07\u202fPM] ", "[14.03.21 21:15:07] ", "[21:15, 14/03/2021] "),
    *("\u200f١٤\u200f/٣\u200f/٢٠٢١، ٩:١٥ م - ", "14/03/21 21:15:07: "),
]


@pytest.mark.parametrize("stamp", STAMPS)
def test_whatsapp_in_many_locales(imported, stamp):
    chat = f"{stamp}Ines: I live in Porto.\r\n\r\nNote: by the river\r\n{stamp}\u202a+44\xa07700\u202c: Nice\r\n"
    assert imported("chat.txt", chat) == [
        ("Ines", "I live in Porto.\n\nNote: by the river", "2021-03-14 21:15"),
        ("+44 7700", "Nice", "2021-03-14 21:15"),
    ]


ANDROID = """14/03/2021, 12:05 am - Messages and calls are end-to-end encrypted. Tap to learn more.
14/03/2021, 12:06 am - Ines changed the subject from "Trip" to "Trip: Porto"
14/03/2021, 12:07 am - Ines: <Media omitted>
14/03/2021, 12:08 am - Ines: IMG-20210314-WA0001.jpg (file attached)
Our street
14/03/2021, 12:09 am - Tom: This message was deleted
14/03/2021, 12:10 pm - Tom: Lovely <3 <This message was edited>
"""
IOS = """[14/03/2021, 00:05:00] Trip: \u200eNachrichten sind verschlüsselt.
[14/03/2021, 00:06:00] Ines: \u200eInes hat Tom hinzugefügt
\u200e[14/03/2021, 00:07:00] Ines: \u200e<Anhang: 00000001-PHOTO.jpg>
\u200e[14/03/2021, 00:08:00] Ines: Our street \u200eBild weggelassen
[14/03/2021, 00:09:00] Tom: \u200eDiese Nachricht wurde gelöscht.
[14/03/2021, 12:10:00] ~\u202fTom: Lovely <3 \u200e<Diese Nachricht wurde bearbeitet.>
"""


@pytest.mark.parametrize(("name", "chat"), [("WhatsApp Chat - Trip.txt", ANDROID), ("_chat.txt", IOS)])
def test_whatsapp_counts_what_the_app_wrote(memory, saved, name, chat):
    report = memory.import_from(saved("WhatsApp Chat - Trip (1).zip", {name: chat, "1.jpg": b"\xff"}))
    assert report.format == "whatsapp"
    assert report.skipped == {"system message": 3, "media": 1, "other kind of file": 1}
    found = [(r.speaker, r.text, f"{r.at:%H:%M}") for r in memory.records(thread="WhatsApp Chat - Trip")]
    assert found == [("Ines", "Our street", "00:08"), ("Tom", "Lovely <3", "12:10")]
    assert memory.import_from(saved("unpacked.txt", chat)).already_there == 2


def chat_on(*days):
    return "".join(f"{day}, 09:15 - Ines: Hello {number}\n" for number, day in enumerate(days))


@pytest.mark.parametrize(
    ("days", "first"),
    [
        (("03/04/21", "25/04/21"), "2021-04-03"),
        (("03/04/21", "04/25/21"), "2021-03-04"),
        (("11/04/21", "02/05/21"), "2021-04-11"),  # the other way, it would run backwards
        (("21/03/30", "21/04/02"), "2021-03-30"),
    ],
)
def test_the_whole_chat_settles_the_order_of_its_dates(imported, days, first):
    assert imported("chat.txt", chat_on(*days))[0][2] == f"{first} 09:15"


@pytest.mark.parametrize("days", [("03/04/21", "05/04/21"), ("21/03/14", "21/03/15")])
def test_a_chat_that_reads_either_way_is_refused_until_it_is_settled(imported, days):
    with pytest.raises(InvalidInput, match=f"{days[0]}.*--date-order"):
        imported("chat.txt", chat_on(*days))
    assert imported("chat.txt", chat_on(*days), date_order="dmy")[0][2][8:10] == days[0][:2]


def test_a_diary_with_times_is_no_chat(memory, saved):
    diary = "14/03/2021 09:15 - Ran by the river.\n15/03/2021 10:00 - Saw the dentist.\n"
    assert memory.import_from(saved("diary.txt", diary)).format == "notes"


def posted(number, user, text, **fields):
    return {"type": "message", "user": user, "text": text, "ts": f"1709543700.00010{number}"} | fields


SLACK = {
    "users.json": [
        {"id": "U1", "name": "ines", "profile": {"real_name": "Ines Roy"}},
        {"id": "U2", "name": "tom", "profile": {"real_name": ""}},
        {"id": "U3", "name": "ci", "is_bot": True},
    ],
    "channels.json": [{"id": "C1", "name": "general"}],
    "dms.json": [{"id": "D1", "members": ["U1", "U2"]}],
    "D1/2024-03-04.json": [posted(0, "U9", "Hello", user_profile={"real_name": "Guest"})],
    "general/2024-03-04.json": [
        posted(1, "U2", "<@U2> has joined", subtype="channel_join"),
        posted(2, "U1", "<@U2> <!here> see <#C1|> &amp; <https://example.org/?a=1&copy=2|the plan> &lt;now&gt;"),
        posted(3, "U2", "", files=[{"id": "F1"}]),
        posted(4, "U3", "", attachments=[{"fallback": "Build passed"}]),
    ],
}


def test_slack(memory, saved):
    report = memory.import_from(saved("export.zip", SLACK))
    assert report.format == "slack"
    assert report.skipped == {"list of names or settings": 3, "system message": 1, "media": 1}
    assert [(r.thread, r.speaker, r.text) for r in memory.records()] == [
        ("Ines Roy, tom", "Guest", "Hello"),
        ("#general", "Ines Roy", "@tom @here see #general & the plan (https://example.org/?a=1&copy=2) <now>"),
        ("#general", "assistant", "Build passed"),
    ]
    one_day = saved("general/2024-03-04.json", SLACK["general/2024-03-04.json"])
    assert memory.import_from(one_day).already_there == 2


def sent(id, sender, text, **fields):
    times = {"date": "2024-03-04T10:15:00", "date_unixtime": "1709543700"}
    return {"id": id, "type": "message", **times, "from": sender, "from_id": "user7", "text": text} | fields


TELEGRAM_CHAT = {
    "name": "Tom",
    "type": "personal_chat",
    "id": 7,
    "messages": [
        sent(1, "Tom", "", type="service", action="phone_call"),
        sent(2, "Tom", ["See ", {"type": "text_link", "text": "this", "href": "https://example.org"}, "!"]),
        sent(3, "Ines", "", photo="photos/1.jpg"),
        sent(4, "Ines", "I live in Cork.", forwarded_from="Omar"),
    ],
}


@pytest.mark.parametrize("window", [50, json_stream._WINDOW])
def test_telegram_in_full_and_then_one_chat(memory, saved, monkeypatch, window):
    monkeypatch.setattr(json_stream, "_FIRST_READ", window)
    monkeypatch.setattr(json_stream, "_WINDOW", window)
    own = {"type": "saved_messages", "id": 8, "messages": [sent(1, None, "Buy milk")]}
    export = {
        "about": "Your data",
        "contacts": {"about": "Contacts", "list": [{"first_name": "Tom"}]},
        "chats": {"about": "Chats", "list": [TELEGRAM_CHAT]},
        "left_chats": {"about": "Left", "list": [own]},
    }
    report = memory.import_from(saved("result.json", json.dumps(export, indent=1)))
    assert report.format == "telegram"
    assert report.skipped == {"system message": 1, "media": 1, "in a list that isn't read": 1}
    assert [(r.thread, r.speaker, r.text, r.at.hour) for r in memory.records()] == [
        ("Tom (7)", "Tom", "See this (https://example.org)!", 9),
        ("Tom (7)", "Omar", "I live in Cork.", 9),
        ("Saved Messages (8)", "user7", "Buy milk", 9),
    ]
    assert memory.import_from(saved("one.json", TELEGRAM_CHAT | {"name": "Thomas"})).already_there == 2


def test_a_chat_that_an_earlier_release_stored_as_notes_is_not_doubled(memory, saved):
    lines = [
        f"14/03/2021, 09:1{number} - Ines: {text}" for number, text in enumerate(["hi", "Porto.", "Hush.", "New."])
    ]
    memory._transport.import_batch([{"text": text, "key": "\n0"} for text in ("\n".join(lines[:2]), lines[2])])
    memory.forget(memory.records()[1].id)
    report = memory.import_from(saved("chat.txt", "\n".join(lines)))
    assert (report.added, report.already_there, report.skipped) == (1, 2, {"forgotten earlier": 1})
    assert "as notes" in report.hints[0]


def test_a_channel_that_an_earlier_release_stored_as_rows_is_not_doubled_and_trust_names_it(memory, saved):
    key = "\nU1\n2024-03-04T09:15:00.000101+00:00\n0"
    row = {"text": "Hi <@U2>", "form": "message", "kind": "episodic", "speaker": "U1", "thread": "chat-1", "key": key}
    memory._transport.import_batch([row])
    export = saved(
        "a.zip", SLACK | {"D1/2024-03-04.json": [], "general/2024-03-04.json": [posted(1, "U1", "Hi <@U2>")]}
    )
    assert (memory.import_from(export).already_there, texts(memory.records())) == (1, ["Hi <@U2>"])
    assert memory.import_from(export, trust=True).updated == 1
    assert [(r.thread, r.speaker, r.text) for r in memory.records()] == [("#general", "Ines Roy", "Hi @tom")]


def test_the_same_words_to_two_chats_are_in_both_and_a_renamed_chat_is_not_doubled(memory, saved):
    def chat(name, later=0):
        lines = ["Ines: Happy new year!", f"{name}: You too", *(f"{name}: News {number}" for number in range(later))]
        return "".join(f"31/12/2021, 23:59 - {line}\n" for line in lines)

    files = [saved(f"WhatsApp Chat with {name}.txt", chat(name)) for name in ("Tom", "Ida")]
    assert [memory.import_from(file).added for file in files * 2] == [2, 2, 0, 0]
    assert memory.import_from(saved("WhatsApp Chat with Tom Berg.txt", chat("Tom", later=5))).added == 5
