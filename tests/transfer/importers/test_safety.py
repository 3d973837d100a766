import json
import os
import random
import tracemalloc
import zipfile
from functools import reduce
from io import BytesIO

import pytest
import zstandard
from support.samples import bytes_in, python, said, texts

from remanent import InvalidInput
from remanent.transfer.importers.report import ImportReport
from remanent.transfer.importers.run import Options, import_path

MANY = said(*(f"Message number {number}" for number in range(2500)))


def zipped(content, compression=zipfile.ZIP_DEFLATED, name="conversations.json"):
    with zipfile.ZipFile(buffer := BytesIO(), "w", compression) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


TRANSCRIPT = b"".join(
    b'{"type":"user","uuid":"%d","sessionId":"s","message":{"content":"%d"}}\n' % (n, n**9) for n in range(9000)
)
BAD = {
    "bomb.zip": (lambda: zipped(b" " * 20_000_000), "ZIP bomb"),
    "bomb.zst": (lambda: zstandard.compress(b" " * 20_000_000), "ZIP bomb"),
    "inner bomb.zip": (lambda: zipped(zipped(b" " * 20_000_000), name="a.zip"), "ZIP bomb"),
    "deep.zip": (lambda: reduce(lambda inner, _: zipped(inner, name="a.zip"), range(4), "[]"), "within 3 others"),
    "telegram.zip": (lambda: zipped("<html>", name="Chat/messages.html"), "Telegram's HTML export.*reads the exports"),
    "letter.docx": (lambda: zipped("<w/>", name="word/document.xml"), "word processor's document"),
    "nested.json": (lambda: {"app": {"rooms": [{"log": [{"text": "Hi"}]}]}}, "nested under app.rooms.log.*WhatsApp"),
    "bzip.zip": (lambda: zipped("[]", zipfile.ZIP_BZIP2), "unusual compression"),
    "cut.zip": (lambda: zipped(json.dumps(MANY))[:-500], "damaged or cut off"),
    "cut.zst": (lambda: zstandard.compress(TRANSCRIPT)[:-500], "cut off"),
    "flipped.zip": (lambda: zipped(json.dumps(MANY), zipfile.ZIP_STORED).replace(b"r 2499", b"r 2498"), "damaged"),
    "cut inside.zip": (lambda: zipped(json.dumps(MANY)[:-20]), "cut off"),
    "cut.json": (lambda: json.dumps(MANY)[:-1], "cut off"),
    "cut.jsonl": (lambda: "\n".join(map(json.dumps, MANY))[:-5], "cut off, at line 2,500"),
    "cut.csv": (lambda: 'text,date\na,\n"b', "cut off or has a stray quotation mark, in the row that starts at line 3"),
    "short.csv": (lambda: "name,text,date\na,b,2024-01-01\na,Hel", "cut off in line 3"),
    "lists.json": (lambda: "[" * 1_000_000, "nested"),
    "objects.json": (lambda: '{"data":' * 100_000, "nested"),
    "wide.json": (lambda: '[{"text": [' + "{}," * 3_000_000, "lists and objects"),
    "latin.csv": (lambda: "text\ncafé au lait\n".encode("latin-1"), "Save it as UTF-8"),
    "image.png": (lambda: random.Random(0).randbytes(999), "seems to be a picture.*reads the exports of"),
    "noise": (lambda: random.Random(0).randbytes(999), "not Unicode text"),
    "other.json": (lambda: '{"colour": 1}', "it has: colour"),
    "empty.json": (lambda: "", "is empty"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_before_anything_is_stored(memory, saved, name):
    content, cause = BAD[name]
    memory.remember("Already here")
    with pytest.raises(InvalidInput, match=f"{cause}.*Nothing was imported"):
        memory.import_from(saved(name, content()))
    assert texts(memory.records()) == ["Already here"]
    assert memory.verify().ok


def test_a_zip_of_zips_is_read_and_names_what_it_cannot_read(memory, saved):
    export = {
        "Activity/Conversations-0001.zip": zipped(json.dumps(said("From within"))),
        "Activity/Files-0001.zip": zipped("x", name="a.png")[:-30],
        "Activity/log.jsonl.zst": zstandard.compress(json.dumps(said("Packed twice")[0]).encode()),
        "report.pdf": "%PDF",
    }
    report = memory.import_from(saved("portal.zip", export))
    assert texts(memory.records()) == ["From within", "Packed twice"]
    assert report.examples["other kind of file"] == "portal.zip/report.pdf seems to be a PDF"
    assert "Files-0001.zip is damaged" in report.examples["unreadable file"]
    assert any("reads the exports of" in hint for hint in report.hints)


def test_a_path_that_is_no_file(memory, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "empty").mkdir()
    for name, cause in {"gone": "No such file", "pipe": "pipe", "empty": "nothing to import"}.items():
        with pytest.raises(InvalidInput, match=cause):
            memory.import_from(tmp_path / name)


def test_an_interrupted_import_goes_on_where_it_stopped(memory, saved):
    def interrupt(done, _):
        if done:
            raise KeyboardInterrupt

    path, seen = saved("a.json", MANY), []
    with pytest.raises(KeyboardInterrupt):
        memory.import_from(path, progress=interrupt)
    report = memory.import_from(path, progress=lambda *step: seen.append(step))
    assert (report.added, report.already_there, seen[-1]) == (1500, 1000, (2500, 2500))
    assert texts(memory.records()) == [message["content"] for message in MANY]


@pytest.mark.parametrize("form", ["[%s]", '{"results": [%s]}'])
def test_a_file_is_never_held_whole(saved, form):
    path = saved("a.json", form % ",".join([json.dumps({"text": "word " * 4000})] * 2000))
    tracemalloc.start()
    stored = ImportReport(format="", added=1, already_there=0, skipped={}, examples={})
    report = import_path(path, lambda _: stored, None, Options(), str)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert report.added > 50
    assert peak < path.stat().st_size / 2


def test_secrets_are_masked_wherever_they_stand(memory, saved, folder):
    key = "gh" + "p_" + "a1B2c3D4e5F6" * 3
    row = {"speaker": key, "text": f"Use {key}", "thread": key, "extra": key, "id": key}
    assert memory.import_from(saved("a.json", [row])).added == 1
    assert key.encode() not in bytes_in(folder)


def test_a_text_past_the_limit_comes_in_parts(memory, saved):
    text = "word " * 250_000 + "end"
    assert memory.import_from(saved("a.json", said(text))).added == 2
    assert "".join(texts(memory.records())) == text


@pytest.mark.parametrize("batch", ["text", [1], [{}], [{"text": "a", "origin": "user"}], [{"text": "a"}] * 1001])
def test_a_malformed_batch_is_refused(memory, batch):
    with pytest.raises(InvalidInput):
        memory._transport.import_batch(batch)


@pytest.mark.parametrize(
    "field", ["text", "form", "kind", "at", "speaker", "thread", "metadata", "id", "key", "raw", "former"]
)
def test_an_item_with_a_bad_field_is_skipped(memory, field):
    report = memory._transport.import_batch([{"text": "bad", field: [1]}, {"text": "good"}])
    assert (report.added, report.skipped) == (1, {"invalid or past a limit": 1})


def test_the_command(cli, saved):
    path = saved("a.csv", "note,date\nDentist,03/04/2024\nBins,soon\n")
    assert "--date-order" in cli("import", path, status=1).stderr
    shown = cli("import", path, "--date-order", "dmy").stdout
    assert "(csv): 1 added, 0 already there, 1 skipped.\n  1 unreadable date (first: a.csv, line 3: 'soon')" in shown
    assert json.loads(cli("import", "--json", path, "--date-order", "dmy").stdout)["already_there"] == 1


def test_opening_a_memory_loads_no_reader():
    assert (
        python("import sys, remanent.api.memory; print({'dateutil', 'yaml', 'zstandard'} & {*sys.modules})") == "set()"
    )
