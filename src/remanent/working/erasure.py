"""Find the stored state that holds a copy of a record. The same words alone don't make one."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from remanent.records import Record
from remanent.store import holding, queries, spaces
from remanent.store.database import Transaction
from remanent.working import conversation, entries
from remanent.working.wording import Wording

_FORMS = ("checkpoint", "write", "state", "item")


class Sought(NamedTuple):
    """A text, and where it was said."""

    text: str
    form: str
    origin: str
    threads: frozenset[str]
    key: str = ""
    """That of a pending write, which its copies in other threads keep."""


class _Holder(NamedTuple):
    id: str
    form: str
    thread: str
    key: str
    quotes: bool


def sought(transaction: Transaction, space: str, record: Record, texts: Iterable[str]) -> set[Sought]:
    threads, key = {record.thread}, ""
    if record.form == "write":
        for version in queries.latest(transaction, space, [record.id]).values():
            header = entries.header_of(version)
            threads, key = set(header.path[:1]), header.key
    else:
        threads |= {copy.record.thread for copy in conversation.copies(transaction, space, [record.id])}
    return {Sought(text, record.form, record.origin, frozenset(filter(None, threads)), key) for text in texts if text}


class Holders:
    """Any value may hold any text, so all are read once. Asked again for the same texts, it reads only what is new."""

    def __init__(self, space: str) -> None:
        self._space = space
        self._sought: set[Sought] = set()
        self._read_upto = 0
        self._found: list[str] = []

    def of(self, transaction: Transaction, wanted: set[Sought]) -> list[str]:
        """The ids of the checkpoints, pending writes and LangGraph items that hold a copy of any of these."""
        if not wanted:
            return []
        after, ids = (self._read_upto, self._found) if wanted == self._sought else (0, [])
        self._sought, self._read_upto = wanted, spaces.state(transaction, self._space).head
        wordings = {each: Wording(each.text) for each in wanted}
        held: dict[Sought, list[_Holder]] = {each: [] for each in wanted}
        for id, form, payload in holding.payloads(transaction, self._space, _FORMS, after=after, ids=ids):
            value = payload.partition(b"\0")[2]  # past the entry's header
            for each, wording in wordings.items():
                if wording.is_in(value):
                    header = entries.header_in(payload)
                    held[each].append(
                        _Holder(id, form, "".join(header.path[:1]), header.key, wording.is_quoted_in(value))
                    )
        self._found = list({holder.id for holders in held.values() for holder in holders})
        return sorted({id for each, holders in held.items() for id in self._copies(transaction, each, holders)})

    def _copies(self, transaction: Transaction, wanted: Sought, holders: list[_Holder]) -> Iterator[str]:
        threads = wanted.threads | {each.thread for each in holders if each.form == "write" and each.key == wanted.key}

        @cache
        def has_its_own(thread: str, is_graph: bool) -> bool:
            return (_has_write if is_graph else _has_message)(transaction, self._space, thread, wanted)

        for id, form, thread, _, quotes in holders:
            if form == "item":
                is_copy = quotes and wanted.form != "item"
            else:
                is_copy = thread in threads or (quotes and not has_its_own(thread, form != "state"))
            if is_copy:
                yield id


def _has_message(transaction: Transaction, space: str, thread: str, wanted: Sought) -> bool:
    """Whether the thread has these words in a message of its own, which is then what its state holds."""
    return any(each.record.text == wanted.text for each in conversation.in_order(transaction, space, thread))


def _has_write(transaction: Transaction, space: str, thread: str, wanted: Sought) -> bool:
    """Likewise for a graph's thread. Not for a message from outside LangGraph: a node may have stored it from there."""
    return wanted.form in ("write", "item") and any(
        wanted.text in each.record.text and each.record.origin in ("user", wanted.origin)
        for each in entries.within(transaction, space, "write", (thread,), deep=True)
    )
