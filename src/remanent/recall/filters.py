"""Which passages a search may return. This is settled before any is ranked, so a filter never shortens the result."""

from typing import Any

import numpy as np

from remanent import clock
from remanent.errors import InvalidInput
from remanent.index import facets
from remanent.index.arrays import Array
from remanent.index.space_index import SpaceIndex
from remanent.recall.request import Conditions, Request
from remanent.records import KINDS


def wants_facts(request: Request) -> bool:
    """Whether the episodes that would stand for derived facts are ruled out."""
    by_kind = request.kinds is not None and "episodic" not in request.kinds
    return by_kind or "message" not in request.where.get("form", ["message"])


def allowed(index: SpaceIndex, request: Request) -> Array:
    mask = index.alive
    if request.kinds is not None:
        mask = mask & np.array([kind in request.kinds for kind in KINDS])[index.rows["kind"]]
    if request.as_of is not None:
        then = clock.micros(request.as_of)
        mask = mask & (index.rows["valid_from"] <= then) & (index.rows["valid_until"] > then)
    for path, values in request.where.items():
        matching = np.zeros(index.size, bool)
        wanted = np.array([facets.value_facet(path, value) for value in values], np.int64)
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
