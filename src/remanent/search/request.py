"""A search as the caller asked for it, and the passages that its filters allow. Filters apply before ranking."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np

from remanent import clock
from remanent.errors import InvalidInput
from remanent.records import KINDS, Kind
from remanent.search.index import tags
from remanent.search.index.arrays import Array
from remanent.search.index.space_index import SpaceIndex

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


def wants_facts(request: Request) -> bool:
    """Whether the episodes that would stand for derived facts are ruled out."""
    by_kind = request.kinds is not None and "episodic" not in request.kinds
    return by_kind or "message" not in request.where.get("form", ["message"])


def allowed_by(index: SpaceIndex, request: Request) -> Array:
    mask = index.alive
    if request.kinds is not None:
        mask = mask & np.array([kind in request.kinds for kind in KINDS])[index.rows["kind"]]
    if request.as_of is not None:
        then = clock.micros(request.as_of)
        mask = mask & (index.rows["valid_from"] <= then) & (index.rows["valid_until"] > then)
    for path, values in request.where.items():
        matching = np.zeros(index.size, bool)
        wanted = np.array([tags.value_facet(path, value) for value in values], np.int64)
        matching[index.postings.find(wanted).passages] = True
        mask = mask & matching
    return mask


def conditions(where: dict[str, Any], within: str = "") -> Conditions:
    found: Conditions = {}
    for key, value in where.items():
        values = value if isinstance(value, list) else [value]
        if isinstance(value, dict):
            found |= conditions(value, f"{within}{key}.")
        elif key.startswith("$") or any(isinstance(each, dict | list) for each in values):
            raise InvalidInput(
                f"`where` can't test {key!r}. Give each key a value to equal, or a list of values to choose from."
            )
        else:
            found[within + key] = values
    return found
