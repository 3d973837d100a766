"""What an imported bundle has brought into a space, and the ids that its records get there."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace

from remanent.forms import LINKING_DETAILS
from remanent.hashing import keyed_id
from remanent.records import Change, Record
from remanent.store import kv, queries
from remanent.store.ledger import Ledger
from remanent.store.queries import Version

BY_LEARNING = frozenset(("learn", "read", "date", "close", "link", "repeat", "reopen", "outlive", "reflect"))
"""The operations that nobody asked for. Each copy of a space does its own."""
Identities = Callable[[Record, bytes], Sequence[str]]
"""Given a record and its payload, what its id may be the hash of."""


@dataclass
class Lineage:
    trusted: bool
    reached: int = 0
    """The last entry of their log that was replayed."""
    bounds: list[int] = field(default_factory=list)
    """Where each stretch of our log that they wrote begins, and then where it has ended."""

    @classmethod
    def read(cls, ledger: Ledger, mark: str) -> "Lineage":
        """Whoever fills an empty space is trusted."""
        saved = kv.read(ledger.transaction, ledger.space, mark)
        return cls(**saved) if saved else cls(trusted=is_empty(ledger))

    def begin(self, ledger: Ledger) -> None:
        """What is logged from now on is theirs."""
        start = ledger.head + 1
        self.bounds = self.bounds[:-1] if self.bounds[-1:] == [start] else [*self.bounds, start]

    def end(self, ledger: Ledger, mark: str) -> None:
        self.bounds.append(ledger.head + 1)
        kv.put(ledger.transaction, ledger.space, mark, asdict(self))

    def wrote(self, seq: int) -> bool:
        return bisect_right(self.bounds, seq) % 2 == 1

    def wrote_everything(self, ledger: Ledger) -> bool:
        start = queries.last_cleared(ledger.transaction, ledger.space)
        return is_empty(ledger) or self.bounds == [start + 1, ledger.head + 1]

    def owns(self, version: Version, sources: Sequence[Version], history: Sequence[Change]) -> bool:
        """They brought it, or all that it was learned from, and nobody here has changed it."""
        return (
            (self.wrote(version.position) or bool(sources))
            and all(self.wrote(source.position) for source in sources)
            and all(self.wrote(change.sequence) or change.operation in BY_LEARNING for change in history)
        )


def is_empty(ledger: Ledger) -> bool:
    return ledger.head == queries.last_cleared(ledger.transaction, ledger.space)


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
                    kv.put(self._ledger.transaction, self._ledger.space, f"{self._mark} {record.id}", id)

    def id(self, old: str) -> str:
        if self._is_needed and old not in self._ids:
            self._ids[old] = kv.read(self._ledger.transaction, self._ledger.space, f"{self._mark} {old}") or old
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
