"""What the bundles of one signer and space have brought into a space, and so what they may change in it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from remanent.records import Change
from remanent.store import marks, queries
from remanent.store.ledger import Ledger
from remanent.store.queries import Version

BY_LEARNING = frozenset(("learn", "read", "date", "close", "link", "repeat", "reopen", "outlive", "reflect"))
"""The operations that nobody asked for. Each copy of a space does its own."""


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
        saved = marks.read(ledger.transaction, ledger.space, mark)
        return cls(**saved) if saved else cls(trusted=is_empty(ledger))

    def begin(self, ledger: Ledger) -> None:
        """What is logged from now on is theirs."""
        start = ledger.head + 1
        self.bounds = self.bounds[:-1] if self.bounds[-1:] == [start] else [*self.bounds, start]

    def end(self, ledger: Ledger, mark: str) -> None:
        self.bounds.append(ledger.head + 1)
        marks.put(ledger.transaction, ledger.space, mark, asdict(self))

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
