"""A search, as the caller asked for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from remanent.records import Kind

Conditions = dict[str, list[object]]
"""For each dotted path, the values of which a record must have one."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    text: str
    k: int
    now: datetime
    as_of: datetime | None = None
    kinds: Sequence[Kind] | None = None
    where: Conditions = field(default_factory=dict)
    fast: bool = False
    weights: dict[str, float] = field(default_factory=dict)
    standing: int = 0
    """How many pinned records and constraints, or facts of the profile, to fetch as well."""
