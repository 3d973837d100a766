"""LangGraph's conditions on values and namespaces."""

import operator
from collections.abc import Callable
from typing import Any

from langgraph.store.base import MatchCondition

from remanent.errors import InvalidInput

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}


def passes(value: dict[str, Any], conditions: dict[str, Any] | None) -> bool:
    return all(_matches(value.get(key), wanted) for key, wanted in (conditions or {}).items())


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        if any(str(key).startswith("$") for key in wanted):
            return all(_compares(value, name, operand) for name, operand in wanted.items())
        return isinstance(value, dict) and passes(value, wanted)
    if isinstance(wanted, list | tuple):
        return isinstance(value, list | tuple) and len(value) == len(wanted) and all(map(_matches, value, wanted))
    return bool(value == wanted)


def _compares(value: Any, name: str, operand: Any) -> bool:
    """Order is that of numbers, or else of strings, such as ISO dates. What has no order doesn't match."""
    if name not in _OPERATORS:
        raise InvalidInput(f"A filter can't use {name!r}. The operators are {', '.join(_OPERATORS)}.")
    if name in ("$eq", "$ne"):
        return _OPERATORS[name](value, operand)
    try:
        return _OPERATORS[name](float(value), float(operand))
    except (TypeError, ValueError, OverflowError):
        return isinstance(value, str) and isinstance(operand, str) and _OPERATORS[name](value, operand)


def fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    part = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return len(namespace) >= size and all(
        wanted in ("*", label) for label, wanted in zip(part, condition.path, strict=True)
    )
