"""Whatever its messages hold, each one of a file is stored or counted as skipped, once."""

import json
import random

import pytest

from remanent.transfer.importers import formats
from remanent.transfer.importers.items import Item

TEXTS = ["Hello", "Hello", "Tea at four", "", " ", "【1†source】", "<Media omitted>", "![[a.png]]"]
ODD = [None, 7, "", [], {}, "text", ["a"], {"a": 1}, True]


def tree(rng, id, parent, count):
    return {id: f"m{count}", parent: f"m{rng.randrange(count)}" if count else "root"}


def chatgpt(rng, number, text):
    author = {"role": rng.choice(["user", "assistant", "tool"])}
    return {"author": author, "content": {"parts": [text]}, "create_time": 1709543700 + number}


def claude(rng, number, text):
    return tree(rng, "uuid", "parent_message_uuid", number) | {"sender": "human", "text": text, "created_at": None}


def librechat(rng, number, text):
    return tree(rng, "messageId", "parentMessageId", number) | {"isCreatedByUser": rng.random() < 0.5, "text": text}


def open_webui(rng, number, text):
    return tree(rng, "id", "parentId", number) | {"role": rng.choice(["user", "assistant", "system"]), "content": text}


def slack(rng, number, text):
    subtype = rng.choice([None, None, "bot_message", "channel_join"])
    return {"type": "message", "user": "U1", "ts": f"1709543700.{number:06}", "text": text, "subtype": subtype}


def telegram(rng, number, text):
    kind = rng.choice(["message", "message", "service"])
    return {"id": number, "type": kind, "from": "Tom", "from_id": "user1", "date": "2024-03-04", "text": text}


def row(rng, _, text):
    return {"role": "user", "content": text, "at": rng.choice(["2024-03-04", "soon", None])}


def mapping_of(messages):
    nodes = {
        f"m{n}": {"parent": f"m{n // 2 if n % 5 == 4 else n - 1}", "message": each} for n, each in enumerate(messages)
    }
    return {"id": "c", "title": "", "mapping": nodes}


EXPORTS = {
    "chatgpt": (chatgpt, mapping_of),
    "claude.ai": (claude, lambda messages: {"uuid": "c", "chat_messages": messages}),
    "librechat": (librechat, lambda messages: {"conversationId": "c", "messages": messages}),
    "open-webui": (open_webui, lambda messages: {"chat": {"history": {"messages": dict(enumerate(messages))}}}),
    "slack": (slack, list),
    "telegram": (telegram, lambda messages: {"chats": {"list": [{"id": 1, "messages": messages}]}}),
    "messages": (row, list),
}
LINES = {
    "whatsapp": ("chat.txt", "", lambda rng, text: f"14/03/2021, {rng.choice([9, 9, 25])}:15 - Ines: {text}\n"),
    "csv": ("a.csv", "date,text\n", lambda rng, text: f"{rng.choice(['2024-03-04', 'soon'])},{text}\n"),
    "notes": ("a.md", "", lambda _, text: f"{text.strip() or 'Milk'}\n\n"),
}


def file_of(format, rng, count):
    texts = ["Hello", *rng.choices(TEXTS, k=count - 1)]
    if format in LINES:
        name, header, line = LINES[format]
        return name, header + "".join(line(rng, text) for text in texts)
    message, wrapped = EXPORTS[format]
    messages = [message(rng, number, text) for number, text in enumerate(texts)]
    for number in rng.sample(range(1, count), count // 3):
        spoiled = messages[number] | {rng.choice([*messages[number]]): rng.choice(ODD)}
        messages[number] = rng.choice([spoiled, spoiled, spoiled, {}, 7])
    return "a.json", json.dumps(wrapped(messages))


@pytest.mark.parametrize("format", [*EXPORTS, *LINES])
def test_each_unit_is_stored_or_counted(memory, saved, format):
    for seed in range(25):
        rng, space = random.Random(seed), memory.space(f"seed {seed}")
        count = rng.randint(1, 20)
        path = saved(*file_of(format, rng, count))
        first, again = space.import_from(path), space.import_from(path)
        assert first.format == format
        assert first.added + first.already_there + sum(first.skipped.values()) == count, seed
        assert first.added == len(space.records()) and first.examples.keys() == first.skipped.keys()
        assert (again.added, again.skipped) == (0, first.skipped), seed


def test_a_reader_that_passes_over_an_entry_cannot_lose_it(memory, saved, monkeypatch):
    def careless(entry, _):
        if entry["kept"]:
            yield Item("Kept")

    monkeypatch.setitem(formats._EXPORTS, "careless", formats._Export(lambda entry: "kept" in entry, careless))
    report = memory.import_from(saved("a.json", [{"kept": True, "replies": [{}, {}]}, {"kept": False}]))
    assert (report.added, report.skipped) == (1, {"in a list that isn't read": 2, "no text": 1})
