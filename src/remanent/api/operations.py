"""The table of operations. Each is declared once, as a method of `Memory`; every other way in derives from that."""

import base64
import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, TypeVar

from remanent.records import Access

Reach = Literal["space", "store", "machine", "any"]
"""What its access is to. "machine" is never served, and "any" is open to every delegate."""
Span = Literal[
    "create_memory", "update_memory", "upsert_memory", "delete_memory", "delete_memory_store", "search_memory"
]
"""Its name in OpenTelemetry's conventions for memory. Administration has none."""


@dataclasses.dataclass(frozen=True)
class Operation:
    name: str
    access: tuple[Access, ...]
    method: Callable[..., Any]
    scope: Reach
    on_command_line: bool
    span: Span | None
    described: Mapping[str, str]

    @property
    def is_transport(self) -> bool:
        """Whether it only serves threads, notes, integrations and imports, and so is no method of `Memory`."""
        return self.method.__qualname__.startswith("Transport.")

    @property
    def summary(self) -> str:
        return (self.method.__doc__ or "").partition("\n")[0]

    @functools.cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.method)

    @functools.cached_property
    def parameters(self) -> list[inspect.Parameter]:
        """Those that can be sent as JSON."""
        return [each for name, each in self.signature.parameters.items() if name not in ("self", "progress")]

    def bound(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        given = self.signature.bind(None, *args, **kwargs).arguments
        return {name: value for name, value in given.items() if name not in ("self", "progress")}


OPERATIONS: dict[str, Operation] = {}

PARAMETERS = {
    "after": "Start just past the record with this id",
    "also": "Another space to draw on, within the same budget",
    "as_of": "Look at what held at this ISO time",
    "at": "When it was said, as an ISO time; by default now",
    "budget": "The most tokens to use",
    "effort": '"fast" runs no model',
    "embedder": "The embedding model to switch to",
    "expected_text": "The text as you last read it. If it has changed since, nothing is done",
    "form": "Only records of this form, such as message, note, fact or task",
    "id": "A record's id",
    "importance": "From 0 to 1; by default it is judged from the words",
    "k": "How many memories to return",
    "kind": "semantic (a fact), episodic (an event) or procedural (how to do something)",
    "kinds": "Only memories of these kinds",
    "limit": "The most to return",
    "messages": "Chat messages in OpenAI's, Anthropic's or LangChain's shape",
    "metadata": "Your own JSON fields, which `where` can filter on",
    "newest_first": "Reverse the order",
    "now": 'The ISO time that words such as "last week" count from',
    "pinned": "Keep it in every context, and never evict it",
    "query": "A question or topic, in plain words",
    "text": "The text",
    "thread": "The name of the conversation",
    "timeout": "The most seconds to wait",
    "ttl": "Erase it after this long: seconds, or a span such as 30d",
    "weights": "Rank by a mix of relevance, recency and importance, each with this weight",
    "where": "Only memories whose metadata, speaker, thread, origin or form has these values, or meets an operator: "
    "$gt, $gte, $lt, $lte, $ne, $in or $nin",
}
"""What the common parameters mean."""


class Performer(Protocol):
    def _perform(self, operation: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...


_P = ParamSpec("_P")
_R = TypeVar("_R")
_Self = TypeVar("_Self", bound=Performer)


def operation(
    *access: Access, span: Span | None = None, scope: Reach = "space", on_command_line: bool = True, **described: str
) -> Callable[[Callable[Concatenate[_Self, _P], _R]], Callable[Concatenate[_Self, _P], _R]]:
    """Declare a method as an operation. `described` says what its parameters mean, where `PARAMETERS` doesn't."""

    def declare(method: Callable[Concatenate[_Self, _P], _R]) -> Callable[Concatenate[_Self, _P], _R]:
        declared = OPERATIONS[method.__name__] = Operation(
            method.__name__, access, method, scope, on_command_line, span, PARAMETERS | described
        )

        @functools.wraps(method)
        def perform(self: _Self, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
            result: _R = self._perform(declared, args, kwargs)
            return result

        return perform

    return declare


def revises(name: str, arguments: Mapping[str, Any]) -> bool:
    """Whether this call erases or corrects what is stored."""
    is_preview = arguments.get("dry_run") or (name == "forget_matching" and not arguments.get("confirm"))
    return name in ("forget", "forget_matching", "clear", "update") and not is_preview


def jsonable(value: Any) -> Any:
    """The `default` with which `json` writes any argument or result."""
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, bytes):
        return base64.urlsafe_b64encode(value).decode()
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_unset=True)
    if isinstance(value, Iterable):
        return list(value)
    if type(value).__name__ == "UUID":
        return str(value)
    raise TypeError(f"JSON can't hold a {type(value).__name__}")
