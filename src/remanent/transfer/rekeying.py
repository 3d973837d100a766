"""Many ids are hashes under their space's salt. In a space with another salt, they are made anew."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from remanent.forms import LINKING_DETAILS
from remanent.hashing import keyed_id
from remanent.records import Record
from remanent.store import marks
from remanent.store.ledger import Ledger

Identities = Callable[[Record, bytes], Sequence[str]]
"""Given a record and its payload, what its id may be the hash of."""


class Rekeying:
    """New ids are kept as marks: a later bundle may name a record only by its old id, to erase it."""

    def __init__(self, ledger: Ledger, salt: bytes, mark: str, identities: Identities) -> None:
        self._ledger, self._salt, self._mark, self._identities = ledger, salt, mark, identities
        self._is_needed = ledger.id_for("") != keyed_id("", salt)
        self._ids: dict[str, str] = {}

    def note(self, record: Record, payload: bytes) -> None:
        if not self._is_needed:
            return
        with suppress(ValueError, LookupError, TypeError):  # it is not what its form says, and keeps its id
            there, here = (self._identities(each, payload) for each in (record, self._with_new_sources(record)))
            for old, new in zip(there, here, strict=True):
                if keyed_id(old, self._salt) == record.id:
                    self._ids[record.id] = id = self._ledger.id_for(new)
                    marks.put(self._ledger.transaction, self._ledger.space, f"{self._mark} {record.id}", id)

    def id(self, old: str) -> str:
        if self._is_needed and old not in self._ids:
            self._ids[old] = marks.read(self._ledger.transaction, self._ledger.space, f"{self._mark} {old}") or old
        return self._ids.get(old, old)

    def record(self, record: Record) -> Record:
        if not self._is_needed:
            return record
        # Without `follows`, a wrapped client knows a message that is resent by its words, and not by its id.
        details = {name: value for name, value in record.details.items() if name != "follows"}
        details |= {name: self.id(details[name]) for name in LINKING_DETAILS if details.get(name)}
        sources = {source: self.id(source) for source in record.sources}
        for name, value in details.items():
            if isinstance(value, dict):  # such as `spans`, which has something for each source
                details[name] = {sources.get(key, key): inner for key, inner in value.items()}
        return replace(self._with_new_sources(record), id=self.id(record.id), details=details)

    def _with_new_sources(self, record: Record) -> Record:
        return replace(record, sources=tuple(map(self.id, record.sources)))
