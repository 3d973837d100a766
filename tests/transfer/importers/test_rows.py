import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.samples import said, texts

from remanent import InvalidInput, Memory
from remanent.transfer.importers import json_stream
from remanent.transfer.importers.times import Times

TABLE = 'Date,Speaker,Text\n2024-03-04 09:15,Ada,"Tea, please"\n2024-03-25 18:00,Bo,Café\n'
EXPECTED = [("Ada", "Tea, please", "2024-03-04 09:15"), ("Bo", "Café", "2024-03-25 18:00")]
TABLES = {
    "plain": TABLE,
    "windows": ("\ufeff" + TABLE.replace("\n", "\r\n")).encode(),
    "old mac": TABLE.replace("\n", "\r"),
    "utf-16 with tabs": TABLE.replace(",", "\t").replace("\t ", ", ").encode("utf-16"),
    "semicolons": "sep=;\n" + TABLE.replace(",", ";").replace("; ", ", "),
    "title": "Notes,,\nExported on 1 May 2024\n\n" + TABLE,
    "empty rows": TABLE.replace("\n", "\n,,\n \n"),
    "other names": TABLE.replace("Date,Speaker,Text", "SENT AT (UTC), sender_name , Message Text"),
    "header again": TABLE.replace("\n2024-03-25", "\nDate,Speaker,Text\n2024-03-25").strip(),
    "day first, shown later": TABLE.replace("2024-03-04", "04/03/2024").replace("2024-03-25", "25/03/2024"),
    "month first": TABLE.replace("2024-03-04", "3/4/24").replace("2024-03-25 18:00", "3/25/24 6:00 PM"),
    "date and time apart": TABLE.replace("Date,", "Date,Time,").replace(" 09", ",09").replace(" 18", ",18"),
}


@pytest.mark.parametrize("name", ["chat.CSV", "chat.txt"])
@pytest.mark.parametrize("variant", TABLES)
def test_a_table_as_people_save_it(imported, name, variant):
    assert imported(name, TABLES[variant]) == EXPECTED


@pytest.mark.parametrize(
    "written",
    [
        *("2024-03-04T09:15:00Z", "2024/3/4 9:15", "4 March 2024, 09:15", "Mar 4th, 2024 at 9:15 am", "04-Mar-24 9:15"),
        *("Mon, 04 Mar 2024 10:15:00 +0100", "Mon Mar 04 2024 10:15:00 GMT+0100 (Central European Standard Time)"),
        *("2024-03-04 04:15 EST", "2024-03-04 09:15:00 UTC", "2024年3月4日 09:15", "20240304091500", "45355.3854167"),
        *("March 4, 2024 10:15 AM (GMT+1)", "March 4, 2024 2:45 PM (GMT+5:30)", "03/04/2024 4:15 AM (UTC-5)"),
        *("March 4, 2024 4:15 AM (EST)", "March 4, 2024 9:15 (UTC)", "Mon, 04 Mar 2024 10:15:00 +0100 (CET)"),
        *("March 4, 2024 10:15 AM (GMT+1) → 11:00 AM", "March 4, 2024 10:15 AM → March 5, 2024 9:00 AM (GMT+1)"),
        *(1709543700, 1709543700.0, "1709543700000", 1709543700000000),
    ],
)
def test_spellings_of_one_time(memory, written):
    assert memory._scope.intake.time(Times().read(written)).timestamp() == 1709543700


@pytest.mark.parametrize("written", ["soon", "09:15", "March 4", "2024-02-30", "42", "2024-03-04 09:15 IST", "9" * 40])
def test_a_time_is_never_guessed(written):
    with pytest.raises(ValueError):
        Times().read(written)


def test_an_ambiguous_date_is_refused_until_it_is_settled(memory, imported):
    table = "note,date\nDentist,03/04/2024\n"
    with pytest.raises(InvalidInput, match=r"'03/04/2024' \(line 2\).*--date-order"):
        imported("a.csv", table)
    with pytest.raises(InvalidInput, match="both '25/03/2024' and '03/25/2024'"):
        imported("a.csv", table + "a,25/03/2024\nb,03/25/2024\n")
    assert imported("a.csv", table, date_order="dmy") == [(None, "Dentist", "2024-04-03 00:00")]


@pytest.mark.parametrize("header", ["Title,Description", "Name,Notes", "Subject,Body"])
def test_a_rows_title_leads_its_text(imported, header):
    rows = imported("a.csv", f"{header}\nRenew passport,bring photos\nCall Kim,\n,pay rent\n")
    assert [row[:2] for row in rows] == [(None, "Renew passport: bring photos"), (None, "Call Kim"), (None, "pay rent")]


def test_a_chats_title_is_not_repeated_in_each_message(imported):
    assert imported("a.csv", "title,role,content\nTea,user,Hi\n")[0][:2] == ("user", "Hi")


def test_bad_rows_are_counted_and_placed(memory, saved):
    report = memory.import_from(saved("a.csv", 'text,date\n"two\nlines",\nb,soon\n,2024-01-01\nc,d,e\n'))
    assert report.added == 1
    assert report.examples == {
        "unreadable date": "a.csv, line 4: 'soon'",
        "no text": "a.csv, line 5",
        "more cells than the header has": "a.csv, line 6",
    }


def test_an_unusual_text_column_can_be_named(memory, saved):
    path = saved("a.csv", "Notes\nNr;Inhalt\n1;Tee\n2;Kaffee\n")
    with pytest.raises(InvalidInput, match=r"Nr, Inhalt.*--text-column"):
        memory.import_from(path)
    memory.import_from(path, text_column="inhalt")
    assert [(record.text, record.metadata) for record in memory.records()] == [
        ("Tee", {"Nr": "1"}),
        ("Kaffee", {"Nr": "2"}),
    ]


def test_rows_added_anywhere_are_all_that_a_second_import_adds(memory, saved, location):
    rows = ["2024-03-04,Ada,OK", "2024-03-04,Bo,Sure?", "2024-03-04,Ada,OK"]
    assert memory.import_from(saved("a.csv", "\n".join(["date,name,text", *rows]))).added == 3
    more = ["date,name,text", "2024-03-05,Bo,Top", rows[0], "2024-03-04,Bo,Middle", *rows[1:], rows[0]]
    with Memory(location, timezone="Asia/Tokyo", background=False) as abroad:
        report = abroad.import_from(saved("moved/b.csv", "\r\n".join(more).replace(",", ";")))
    assert (report.added, report.already_there) == (3, 3)


def test_chats_with_no_dates_or_ids_stay_apart(memory, saved):
    memory.import_from(saved("a.json", said("About tea", "Thanks")))
    memory.import_from(saved("b.json", said("About rain", "Thanks")))
    assert memory.import_from(saved("c.json", said("About tea", "Thanks", "Thanks"))).added == 1
    assert texts(memory.records(thread=memory.records()[0].thread)) == ["About tea", "Thanks", "Thanks"]


@pytest.mark.parametrize(
    "content",
    [
        [*said("Hi"), {"role": "assistant", "content": [{"type": "text", "text": "Hello"}]}],
        {"Messages": [{"Role": "USER", "Content": "Hi"}, {"Role": "Assistant", "Content": "Hello"}]},
        [{"conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]}],
        [{"type": "human", "data": {"content": "Hi"}}, {"type": "ai", "data": {"content": "Hello"}}],
        [{"role": "user", "parts": [{"text": "Hi"}]}, {"role": "model", "parts": [{"text": "Hello"}]}],
        "prompt,response,comment\nHi,Hello,fine\n",
        '{"role": "user", "content": "Hi", "n": NaN}\r\n\r\n{"role": "assistant", "content": "Hello", "a": "\\ude00"}',
    ],
)
def test_shapes_of_one_exchange(imported, content):
    assert [row[:2] for row in imported("chat", content)] == [("user", "Hi"), ("assistant", "Hello")]


def test_a_wrapper_gives_its_thread_and_date(memory, saved):
    memory.import_from(saved("a.json", [{"messages": said("Hi"), "session_id": 7, "created_at": "2021-05-06"}]))
    assert [record.at.year for record in memory.records(thread="7")] == [2021]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from("abc"), inner),
)


@given(st.lists(st.fixed_dictionaries({"text": VALUES}), max_size=8), st.sampled_from([None, 2]), st.integers(1, 40))
def test_streaming_agrees_with_json_wherever_the_window_ends(rows, indent, window):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_FIRST_READ", window)
        patch.setattr(json_stream, "_WINDOW", window)
        for whole in (rows, {"count": 1, "results": rows, "next": None}):
            text = json.dumps(whole, indent=indent)
            assert [entry.value for entry in json_stream.entries(io.StringIO(text), "f")] == rows
            with pytest.raises(InvalidInput, match=r"cut off|not JSON"):
                list(json_stream.entries(io.StringIO(text[: max(1, len(text) * window // 41)]), "f"))


CELLS = st.text("ab ,;\t\"'\n|#", min_size=1).map(lambda text: f"x{text}x")


@given(st.lists(CELLS, min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_cells_that_csv_writes_come_back(memory, saved, cells, separator):
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([("id", "text"), *enumerate(cells)])
    memory.clear()
    memory.import_from(saved("a.csv", table.getvalue()))
    assert texts(memory.records()) == cells
