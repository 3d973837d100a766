"""What an import did."""

from dataclasses import dataclass, field
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]
UNVERIFIED = "What this import brings is marked as unverified in a context, and stays out of the profile."


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportReport:
    """How many records were added, how many were there before, and what was left out."""

    format: str
    """For a folder or a ZIP that holds several, their names with commas between."""
    added: int
    already_there: int
    erased: int = 0
    """Records that a newer bundle no longer has."""
    updated: int = 0
    """Of those already there, the ones whose trust or speaker this import changed."""
    trusted: bool = False
    """False if a context will mark any of its records as unverified."""
    hints: list[str] = field(default_factory=list, hash=False)
    """What you may want to do next, such as importing it again with `trust`."""
    skipped: dict[str, int] = field(hash=False)
    """How many, for each reason."""
    examples: dict[str, str] = field(hash=False)
    """For each reason, where it was first met."""
