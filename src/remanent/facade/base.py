"""What every operation passes through."""

from typing import Any

from remanent.operations import Operation
from remanent.scope import Scope


class Base:
    _scope: Scope

    def _perform(self, operation: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return operation.method(self, *args, **kwargs)
