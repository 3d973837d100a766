"""Each operation of `Memory` as a coroutine. `scripts/reference.py` writes their types into the stub beside this."""

from remanent.api.memory import Memory
from remanent.api.operations import OPERATIONS
from remanent.working.async_handles import awaited


class AsyncOperations:
    pass


for _name in (name for name, operation in OPERATIONS.items() if not operation.is_transport):
    setattr(AsyncOperations, _name, awaited(getattr(Memory, _name)))
