"""`where` filters: parse one into conditions, and test records against them."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from remanent import clock
from remanent.errors import InvalidInput
from remanent.forms import FORMS
from remanent.records import ORIGINS, Record
from remanent.search.index import tags

ANY_OF, NONE_OF = "$in", "$nin"
RANGES: dict[str, Callable[[Any, Any], Any]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}
TIME = "at"
"""In a range, this key stands for the record's own time."""
_ONE_VALUE = {"$eq": ANY_OF, "$ne": NONE_OF}
_OPERATORS = (*_ONE_VALUE, *RANGES, ANY_OF, NONE_OF)
_KNOWN_VALUES: dict[str, Sequence[str]] = {"form": list(FORMS), "origin": ORIGINS}


class Condition(NamedTuple):
    path: str
    operator: str
    operand: Any
    """A list of values; for a range, a number or a string, or for `TIME` microseconds."""

    @property
    def facets(self) -> list[int]:
        return [tags.value_facet(self.path, value) for value in self.operand]

    def holds_for(self, record: Record, threads: Sequence[str] = ()) -> bool:
        """A fact has no thread of its own, so `threads` gives those of its sources."""
        if self.operator in RANGES:
            values = [clock.micros(record.at)] if self.path == TIME else values_at(record, self.path)
            compare = RANGES[self.operator]
            return any(compare(value, self.operand) for value in values if sort_of(value) is sort_of(self.operand))
        values = [*values_at(record, self.path), *(threads if self.path == "thread" else ())]
        is_listed = not set(self.facets).isdisjoint(tags.value_facet(self.path, value) for value in values)
        return is_listed == (self.operator == ANY_OF)


def values_at(record: Record, path: str) -> list[object]:
    return [value for key, value in tags.filterable(record) if key == path]


def sort_of(value: object) -> type | None:
    """Numbers compare with numbers and strings with strings. Nothing else has an order."""
    return str if isinstance(value, str) else float if type(value) in (int, float) else None


def wanted_values(conditions: Sequence[Condition], path: str) -> list[object] | None:
    """The values to which the conditions confine a path, if they do."""
    return next((each.operand for each in conditions if (each.path, each.operator) == (path, ANY_OF)), None)


def parse(where: Mapping[str, Any], time: Callable[[object, str], datetime], within: str = "") -> Iterator[Condition]:
    for key, value in where.items():
        if f"${key}" in _OPERATORS and within:
            raise InvalidInput(
                f"In `where`, write '${key}' for the operator. For a nested field of that name, write '{within}{key}'."
            )
        if key in _OPERATORS and within:
            yield _condition(within[:-1], key, value, time)
        elif key.startswith("$") or value == {}:
            raise InvalidInput(
                f"`where` can't test {key!r}. Give each key a value, a list of values to choose from, "
                f"or a dict of operators: {', '.join(_OPERATORS)}."
            )
        elif isinstance(value, dict):
            yield from parse(value, time, f"{within}{key}.")
        else:
            yield _condition(within + key, ANY_OF if isinstance(value, list) else "$eq", value, time)


def check_spelling(path: str, value: object) -> None:
    """Metadata may use these keys too, so only a near miss of one of our own values is refused."""
    known = _KNOWN_VALUES.get(path)
    if known and isinstance(value, str) and value not in known:
        from difflib import get_close_matches

        if meant := get_close_matches(value, known, n=1, cutoff=0.85):
            raise InvalidInput(f"No record has the {path} {value!r}. Did you mean {meant[0]!r}?")


def _condition(path: str, name: str, operand: Any, time: Callable[[object, str], datetime]) -> Condition:
    if name in RANGES:
        if sort_of(operand) is None:
            raise InvalidInput(f"In `where`, {name} takes a number, a string or a date, and {path!r} has none.")
        return Condition(path, name, clock.micros(time(operand, TIME)) if path == TIME else operand)
    values = [operand] if name in _ONE_VALUE else operand
    if not isinstance(values, list) or any(isinstance(each, dict | list) for each in values):
        takes = "one plain value" if name in _ONE_VALUE else "a list of plain values"
        raise InvalidInput(f"`where` can't test {path!r}: {name} takes {takes}. All conditions must hold together.")
    for value in values:
        check_spelling(path, value)
    return Condition(path, _ONE_VALUE.get(name, name), values)
