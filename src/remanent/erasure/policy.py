"""What each cause does to the records that rest on the one that it removes or changes."""

from enum import Enum, auto

from remanent.forms import Relation


class Cause(Enum):
    """The value is the operation that the log gives for the records named."""

    FORGET = "forget"
    CUT = "redact"
    """Some of its words are forgotten, and the rest stays."""
    CORRECT = "update"
    DELETE = "delete"
    """A thread's `pop` or `clear`, a deleted entry, or expiry."""
    EVICT = "evict"
    RELEARN = "relearn"
    """A fact makes way for a better reading of its source."""
    WITHDRAW = "withdraw"
    """A fact is wrong, and its source is not."""


class Action(Enum):
    KEEP = auto()
    ERASE = auto()
    REBUILD = auto()
    """It stays as its other sources give it, or is erased and learned again from them."""
    REVISE = auto()
    """As REBUILD, unless its owner pinned or corrected it, or its words were not touched."""
    CUT = auto()
    """It loses the same words."""
    REOPEN = auto()
    """It loses the link, and holds or is shown again."""
    OUTLIVE = auto()
    """It stays, and keeps the words that stated it, so that `forget` can still find their copies."""
    REPOINT = auto()
    """It rests on the erased fact's sources instead."""
    PRUNE = auto()
    """It is erased, unless it still leads to a copy of the message."""
    TRACK = auto()
    """It is erased, unless the words that it marks are still there."""


KEEP, ERASE, REBUILD, REVISE, CUT, REOPEN, OUTLIVE, REPOINT, PRUNE, TRACK = Action

_TABLE = {
    #                     forget   cut     correct delete   evict    relearn  withdraw
    Relation.STATES:     (REBUILD, REVISE, REVISE, REBUILD, OUTLIVE, KEEP,    KEEP),
    Relation.QUOTES:     (REBUILD, REVISE, REVISE, REBUILD, KEEP,    KEEP,    KEEP),
    Relation.CONFIRMS:   (REOPEN,  REOPEN, REOPEN, REOPEN,  KEEP,    KEEP,    KEEP),
    Relation.MARKS:      (ERASE,   ERASE,  ERASE,  ERASE,   PRUNE,   KEEP,    KEEP),
    Relation.WITHDRAWS:  (ERASE,   TRACK,  TRACK,  ERASE,   KEEP,    KEEP,    KEEP),
    Relation.COPIES:     (ERASE,   CUT,    KEEP,   KEEP,    KEEP,    KEEP,    KEEP),
    Relation.PART_OF:    (ERASE,   KEEP,   KEEP,   ERASE,   KEEP,    ERASE,   ERASE),
    # No search finds a summary, so what it alone still said after an eviction could never be forgotten.
    Relation.SUMMARISES: (ERASE,   ERASE,  ERASE,  ERASE,   ERASE,   ERASE,   ERASE),
    Relation.INFERS:     (REBUILD, REVISE, REVISE, REBUILD, KEEP,    REVISE,  REVISE),
    Relation.DRAWS_ON:   (ERASE,   ERASE,  KEEP,   ERASE,   KEEP,    REPOINT, REPOINT),
    Relation.CLOSES:     (REOPEN,  REOPEN, REOPEN, REOPEN,  KEEP,    REOPEN,  REOPEN),
    Relation.REPEATS:    (REOPEN,  REOPEN, REOPEN, REOPEN,  REOPEN,  REOPEN,  REOPEN),
    # Only `forget` takes a chunk that is in use.
    Relation.CONTINUES:  (ERASE,   KEEP,   KEEP,   KEEP,    KEEP,    KEEP,    KEEP),
}  # fmt: skip
POLICY = {
    (cause, relation): action for relation, row in _TABLE.items() for cause, action in zip(Cause, row, strict=True)
}
