"""Tell what the columns of a table, or the keys of an object, hold."""

import functools
import re
import unicodedata
from typing import NamedTuple

_SAID = "text content messagetext messagecontent messagebody body message msg pagecontent utterance parts"
_NOTE = "note notes memory memories fact facts observation entry description summary details"
# For each meaning, the names that it goes by, the likeliest first.
_NAMES = {
    "text": f"{_SAID} notetext notecontent memorytext {_NOTE} comment comments value",
    "question": "question prompt instruction input query usermessage userinput user human",
    "answer": "answer response completion reply output assistantmessage assistantresponse assistant bot ai",
    "name": "speaker speakername sendername authorname sender author name from username user who person",
    "role": "role authorrole",
    "at": "at timestamp datetime createdat created createtime creationdate datecreated createddate createdtime "
    "createdon sentat sent senton date ts time when day timestampms updatedat updated modified",
    "thread": "thread threadid conversationid conversation sessionid session chatid chat channelid channel",
    "kind": "kind",
    "title": "title subject",
}
_TEXT_WORDS = frozenset(("text", "content", "message", "body", *_NOTE.split()))
_TIME_WORDS = frozenset(("date", "time", "timestamp", "datetime", "created", "sent"))
_OTHER_WORDS = frozenset(("id", "type", "count", "length", "by", "zone", "due", "birth", "expiry", "expiration", "ms"))


class Columns(NamedTuple):
    """The name, as it is written, of what has each meaning."""

    text: str | None = None
    question: str | None = None
    answer: str | None = None
    name: str | None = None
    role: str | None = None
    at: str | None = None
    time_of_day: str | None = None
    thread: str | None = None
    kind: str | None = None
    title: str | None = None

    @property
    def has_text(self) -> bool:
        return bool(self.text or self.answer)

    @property
    def holds_notes(self) -> bool:
        return _names_a_note(self.text)


def _names_a_note(name: str | None) -> bool:
    return not set(_NOTE.split()).isdisjoint(words(name or ""))


def words(name: str) -> list[str]:
    bare = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", unicodedata.normalize("NFKC", name[:200]))  # "Date (UTC)"
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).lower())


@functools.lru_cache(maxsize=512)
def columns_of(names: tuple[str, ...], text_column: str | None = None) -> Columns:
    free = {"".join(words(name)): name for name in reversed(names)}

    def has(known: str) -> bool:
        return not free.keys().isdisjoint(known.split())

    is_exchange = text_column is None and has(_NAMES["question"]) and has(_NAMES["answer"]) and not has(_SAID)
    wanted = _NAMES | ({"text": ""} if is_exchange else {"question": "", "answer": ""})
    if text_column is not None:
        wanted["text"] = "".join(words(text_column))
    found = {
        meaning: next((free.pop(name) for name in known.split() if name in free), None)
        for meaning, known in wanted.items()
    }
    found["at"] = found["at"] or _take_like(free, _TIME_WORDS)
    if not is_exchange and text_column is None:
        found["text"] = found["text"] or _take_like(free, _TEXT_WORDS)
    is_named_note = words(found["name"] or "") == ["name"] and _names_a_note(found["text"])
    if is_named_note and not (found["title"] or found["role"]):  # as Notion and Airtable head their first column
        found["title"], found["name"] = found["name"], None
    if words(found["at"] or "") == ["time"] and (date := _take_like(free, frozenset(("date", "day")))):
        return Columns(**found | {"at": date, "time_of_day": found["at"]})
    return Columns(**found, time_of_day=_take_like(free, frozenset(("time",))))


def _take_like(free: dict[str, str], wanted: frozenset[str]) -> str | None:
    """A short name with one of these words in it, such as "Message date"."""
    for key, name in reversed(free.items()):
        if len(parts := words(name)) <= 3 and not wanted.isdisjoint(parts) and _OTHER_WORDS.isdisjoint(parts):
            return free.pop(key)
    return None
