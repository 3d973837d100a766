"""The operations that the handles are built on, and what several handles do with them. They work with a server too."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol

from remanent.errors import Conflict, InvalidInput, PermissionDenied
from remanent.inputs import Time
from remanent.records import Context, Hit, Record
from remanent.working.values import Address, Entry, Form, Message, Put, Transcript, Window

_ANY_THREAD = "remanent-watch"
Change = Callable[[str | None], str]
"""From the text, or None if there is none, to the new text. It may be called again."""

_RETRIES = 200


class Port(Protocol):
    @property
    def address(self) -> tuple[str, str]:
        """The store's location and the space."""

    def recall(self, query: str, *, k: int = ..., where: Mapping[str, Any] | None = ...) -> list[Hit]: ...

    def context(
        self,
        query: str | None = ...,
        *,
        budget: int = ...,
        also: Sequence[str] | None = ...,
        besides: Sequence[str] | None = ...,
    ) -> Context: ...

    def get_from(self, space: str | None, id: str) -> Record: ...

    def get(self, id: str) -> Record: ...

    def add_to_thread(
        self, thread: str, messages: Any, *, at: Time | None = ..., by_id: bool = ...
    ) -> list[Record]: ...

    def add_turn(
        self,
        thread: str,
        sent: Sequence[Message],
        replies: Sequence[Message],
        *,
        follows: str = ...,
        replies_only: bool = ...,
    ) -> list[Record]: ...

    def read_thread(
        self, thread: str, *, limit: int | None = ..., before: int | None = ..., since: int | None = ...
    ) -> Transcript: ...

    def read_window(self, thread: str, budget: int, *, with_summary: bool = ...) -> Window: ...

    def compact_thread(self, thread: str, budget: int) -> bool: ...

    def fork_thread(self, thread: str, to: str, *, before: int | None = ...) -> int: ...

    def erase_from_thread(self, thread: str, *, newest_only: bool = ...) -> list[Message]: ...

    def put_entries(self, form: Form, puts: Sequence[Put]) -> None: ...

    def read_entries(
        self,
        form: Form,
        path: Sequence[str] = ...,
        *,
        key: str | None = ...,
        deep: bool = ...,
        limit: int | None = ...,
    ) -> list[Entry]: ...

    def renew_entries(self, form: Form, addresses: Sequence[Address]) -> None: ...

    def erase_entries(self, form: Form, addresses: Sequence[Address]) -> int: ...


def synchronous(memory: Any) -> Any:
    """The port of a `Memory`, or of the one behind an `AsyncMemory`."""
    memory = getattr(memory, "sync", memory)
    memory = getattr(memory, "_transport", memory)
    if not hasattr(memory, "read_entries"):
        raise InvalidInput(f"This takes a Memory or an AsyncMemory, not a {type(memory).__name__}.")
    return memory


def renew(memory: Port, form: Form, read: Sequence[Entry]) -> None:
    """Reading an entry starts its time anew, if the reader may write."""
    if due := [entry.address for entry in read if entry.renewable]:
        with suppress(PermissionDenied):
            memory.renew_entries(form, due)


def edit(memory: Port, form: Form, path: tuple[str, ...], key: str, change: Change, ttl: float | None = None) -> None:
    def attempt() -> None:
        old = next(iter(memory.read_entries(form, path, key=key)), None)
        put = Put(path, key, change(old.text if old else None), ttl=ttl, expected=old.version if old else 0)
        memory.put_entries(form, [put])

    for _ in range(_RETRIES):
        with suppress(Conflict):
            return attempt()
    return attempt()


class Watch:
    def __init__(self, memory: Port) -> None:
        self._memory = memory
        self._seen: tuple[int | None, int] = (None, 0)

    def mark(self) -> int:
        """A number that stays the same for as long as no process erases or replaces a record."""
        head, mark = self._seen
        found = self._memory.read_thread(_ANY_THREAD, limit=0, since=head)
        mark = found.head if found.whole else mark
        self._seen = (found.head, mark)
        return mark
