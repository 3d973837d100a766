"""What every operation passes through: permission, tracing and, for a remote store, the network."""

import copy
import inspect
from collections.abc import Callable
from dataclasses import replace
from datetime import tzinfo
from functools import cache, partial
from typing import Any, Protocol, Self

from remanent import inputs
from remanent.api import tracing
from remanent.api.operations import OPERATIONS, Operation, revises
from remanent.core.scope import Scope
from remanent.errors import InvalidInput
from remanent.records import Grant
from remanent.store.idempotency import Attempt


class Remote(Protocol):
    location: str

    def call(self, operation: Operation, space: str, arguments: dict[str, Any]) -> Any: ...

    def close(self) -> None: ...


class Base:
    _space: str
    _owns_store = False
    _local: Scope | None = None
    _remote: Remote | None = None

    def __init_subclass__(cls) -> None:
        """Python names a method in its errors, where a mixin's name would mean nothing."""
        for name, method in vars(cls).items() if cls.__name__.endswith("Operations") else ():
            if inspect.isfunction(method):
                inspect.unwrap(method).__qualname__ = method.__qualname__ = f"Memory.{name}"

    @property
    def _scope(self) -> Scope:
        if self._local is None:
            raise InvalidInput(
                "This is done on the server's own machine, with the store itself, and not through a URL."
            )
        return self._local

    def space(self, name: str) -> Self:
        """The same store, seen from another space. It stays open until the memory that it came from is closed."""
        return self._seen_with(space=inputs.space(name))

    def _seen_with(
        self,
        *,
        space: str | None = None,
        caller: Grant | None = None,
        zone: tzinfo | None = None,
        attempt: "Attempt | None" = None,
    ) -> Self:
        other = copy.copy(self)
        other._space, other._owns_store = space or self._space, False
        if scope := self._local:
            intake = replace(scope.intake, zone=zone) if zone else scope.intake
            other._local = Scope(scope.engine, other._space, intake, caller or scope.caller, attempt)
        return other

    def _perform(self, operation: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if kwargs:
            _check_flags(operation, kwargs)
        if self._remote and operation.scope != "machine":
            run = partial(_call, self._remote, operation, self._space, operation.bound(args, kwargs))
        else:
            if self._scope.caller:
                _check(self._scope, operation)
            run = partial(operation.method, self, *args, **kwargs)
        if tracing.is_on() and operation.span:
            return tracing.traced(
                operation, self._space, operation.bound(args, kwargs), run, is_remote=bool(self._remote)
            )
        return run()


def _call(remote: Remote, operation: Operation, space: str, arguments: dict[str, Any]) -> Any:
    """What is erased or corrected through a server is, in this machine's journals, too."""
    if not revises(operation.name, arguments):
        return remote.call(operation, space, arguments)
    from remanent.journal.served import followed, journals_of

    messages = partial(remote.call, OPERATIONS["records"], space, {"form": "message"})
    with followed(messages, journals_of(remote.location, space), corrects=operation.name == "update"):
        return remote.call(operation, space, arguments)


def _check_flags(operation: Operation, given: dict[str, Any]) -> None:
    """Every flag is keyword-only."""
    for name, may_be_none in _flags(operation.method):
        if name in given and not (may_be_none and given[name] is None):
            inputs.flag(given[name], f"`{name}`")


@cache
def _flags(method: Callable[..., Any]) -> list[tuple[str, bool]]:
    declared = method.__annotations__.items()
    return [(name, kind is not bool) for name, kind in declared if kind in (bool, bool | None) and name != "return"]


def _check(scope: Scope, operation: Operation) -> None:
    if operation.scope == "space":
        scope.require(*operation.access)
    elif operation.scope != "any":
        scope.require_whole_store()
