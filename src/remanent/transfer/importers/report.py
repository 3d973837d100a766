"""What an import did."""

from dataclasses import dataclass, field
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportReport:
    """How many records were added, how many were there before, and what was left out."""

    format: str
    """For a folder or a ZIP that holds several, their names with commas between."""
    added: int
    already_there: int
    erased: int = 0
    """Records that a newer bundle no longer has."""
    skipped: dict[str, int] = field(hash=False)
    """How many, for each reason."""
    examples: dict[str, str] = field(hash=False)
    """For each reason, where it was first met."""
