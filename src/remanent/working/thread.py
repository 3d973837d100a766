"""A conversation, with its checkpoints and its window."""

import json
import os
import warnings
from dataclasses import replace
from typing import Any

from remanent import messages as chat
from remanent.errors import InvalidInput, ModelError, NotFound, RemanentWarning
from remanent.inputs import Time
from remanent.records import Record
from remanent.working import structure, thinking
from remanent.working.port import Port
from remanent.working.values import Checkpoint, Entry, Message, Put, Window


class Thread:
    """Made by `memory.thread(name)`. It is the conversation that `memory.add(..., thread=name)` writes to."""

    def __init__(self, memory: Port, name: str) -> None:
        self.name = name
        self._memory = memory
        self._was_read = False
        self._last_read: tuple[int | None, int | None, list[str]] = (None, None, [])
        self._key, self._prefix = (*memory.address, name), b""

    def add(self, messages: Any, *, at: Time | None = None) -> list[Record]:
        """Store messages whole: tool calls, images and unknown fields too."""
        records = self._memory.add_to_thread(self.name, listed := chat.listed(messages), at=at)
        if prefix := self._prefix:  # they follow the window that was last given out
            self._prefix = b""
            thinking.bind(self._key, prefix, [structure.sendable(structure.plain(each)) for each in listed])
        return records

    def messages(self, *, limit: int | None = None, at: Checkpoint | str | None = None) -> list[Message]:
        """Oldest first: all, or the newest `limit`; now, or `at` a checkpoint."""
        if point := self._point(at):
            return self._memory.read_thread(self.name, limit=limit, before=point.position).messages
        # Agents read their history before every turn, so only what is new is fetched. JSON makes fresh copies.
        last_limit, head, known = self._last_read
        found = self._memory.read_thread(self.name, limit=limit, since=head if limit == last_limit else None)
        if not self._was_read:
            self._was_read = True  # a handle that is read only once need keep nothing
            return found.messages
        known = [*([] if found.whole else known), *map(json.dumps, found.messages)]
        known = known if limit is None else known[max(len(known) - limit, 0) :]
        self._last_read = (limit, found.head, known)
        messages: list[Message] = json.loads(f"[{','.join(known)}]")
        return messages

    def window(self, budget: int, *, compact: bool = False) -> Window:
        """The newest messages that fit `budget` tokens. With `compact`, the others are folded into a summary."""
        window = self._window(budget, compact)
        kept = self._to_send(window.messages, "", keep_unknown=window.intact)
        return (
            window
            if kept == window.messages
            else replace(window, messages=kept, tokens=sum(map(structure.tokens, kept)))
        )

    def _to_send(self, messages: list[Message], system: str, *, keep_unknown: bool = False) -> list[Message]:
        """Without the thinking blocks that were written after another prefix."""
        kept, self._prefix = thinking.valid(self._key, thinking.opening(system), messages, keep_unknown=keep_unknown)
        return kept

    def _window(self, budget: int, compact: bool) -> Window:
        window = self._memory.read_window(self.name, budget, with_summary=compact)
        if not (compact and window.trimmed):
            return window
        try:
            self._memory.compact_thread(self.name, budget)
        except ModelError as error:
            warnings.warn(
                f"The window is trimmed, and its summary is unchanged. {error}", RemanentWarning, stacklevel=3
            )
        return self._memory.read_window(self.name, budget, with_summary=True)

    def checkpoint(self, state: Any = None, *, name: str | None = None) -> Checkpoint:
        """Save any JSON `state` at this point of the thread. A name that was used before moves here."""
        name = os.urandom(8).hex() if name is None else name
        if structure.plain(state) != state:
            raise InvalidInput("This state would not come back as it is. Use only dicts, lists, strings and numbers.")
        self._memory.put_entries("state", [Put((self.name,), name, payload=json.dumps(state).encode())])
        return self.resume(name)

    def checkpoints(self) -> list[Checkpoint]:
        """Oldest first."""
        return [_checkpoint(entry) for entry in reversed(self._memory.read_entries("state", (self.name,)))]

    def resume(self, name: str | None = None) -> Checkpoint:
        """The checkpoint of this name, or the newest."""
        for entry in self._memory.read_entries("state", (self.name,), key=name, limit=1):
            return _checkpoint(entry)
        which = "checkpoint" if name is None else f"checkpoint {name!r}"
        raise NotFound(f"The thread {self.name!r} has no {which}. `checkpoints()` lists them.")

    def fork(self, name: str, *, at: Checkpoint | str | None = None) -> "Thread":
        """A new thread with this one's messages: all, or those before the checkpoint `at`, which it also gets."""
        point = self._point(at)
        self._memory.fork_thread(self.name, name, before=point.position if point else None)
        fork = Thread(self._memory, name)
        if point:
            fork.checkpoint(point.state, name=point.name)
        return fork

    def pop(self) -> Message | None:
        """Erase the newest message, and return it."""
        return next(iter(self._memory.erase_from_thread(self.name, newest_only=True)), None)

    def clear(self) -> None:
        """Erase the thread's messages, checkpoints and summary, and what was learned from them."""
        self._memory.erase_from_thread(self.name)

    def _point(self, at: object) -> Checkpoint | None:
        if at is None or isinstance(at, Checkpoint):
            return at
        if not isinstance(at, str):
            raise InvalidInput(f"`at` must be a checkpoint or the name of one, not {type(at).__name__}.")
        return self.resume(at)

    def __repr__(self) -> str:
        return f"Thread({self.name!r})"


def _checkpoint(entry: Entry) -> Checkpoint:
    return Checkpoint(name=entry.key, state=json.loads(entry.payload), at=entry.updated, position=entry.position)
