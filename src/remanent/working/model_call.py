"""Recall before a call to a model, and record after it. `wrap`, the proxy and the frameworks' adapters all use this."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import IOBase
from typing import Any

from remanent import inputs, messages
from remanent.errors import NotFound
from remanent.records import Context, Hit
from remanent.security.masking import mask
from remanent.text.fence import fenced, one_line, without_fenced
from remanent.text.follow_ups import is_follow_up
from remanent.working import apis, structure, thinking
from remanent.working.port import Port, Watch
from remanent.working.recent import Recent
from remanent.working.values import Message

_LOOK_BACK = 8  # of the user's turns
_log = logging.getLogger("remanent")
_contexts = Recent[tuple[Context, int | None]](2000)
"""For each turn in progress, its context, and the `Watch` mark at which that was last checked."""
_held = Recent[frozenset[int]](2000)
"""For each conversation that a provider holds, hashes of the lines of context that it has been sent."""


@contextmanager
def never_failing(consequence: str) -> Iterator[None]:
    """Logged, not warned: a filter can turn a warning into an error, and that would lose the model's reply."""
    try:
        yield
    except Exception as error:
        _log.warning("%s %s: %s", consequence, type(error).__name__, mask(str(error)))


class Recaller:
    """The settings of a wrapper or an adapter, for one thread of one space."""

    def __init__(self, memory: Port, thread: str, budget: int, also: Sequence[str] | None = None) -> None:
        self.memory, self.thread = memory, inputs.label(thread, "A thread")
        self._budget, self._also = inputs.count(budget, "`budget`", inputs.MAX_BUDGET), tuple(inputs.spaces(also))
        self.key = (*memory.address, self.thread, self._budget, self._also)
        self._watch = Watch(memory)

    def context(self, query: str, besides: list[str], *, is_new_turn: bool) -> str:
        """The same through a turn's tool loop, whose prompts then share their start, until some of it is erased."""
        context, mark, key = None, None, (self.key, hash(query))
        if not is_new_turn and (kept := _contexts.get(key)):
            context, checked_at = kept
            is_unchanged = (mark := self._watch.mark()) == checked_at
            if not all(self._still_holds(hit) for hit in context.hits if hit.space or not is_unchanged):
                context = None
        if context is None:
            context = self.memory.context(query or None, budget=self._budget, also=self._also or None, besides=besides)
        _contexts.put(key, (context, mark))
        return context.text

    def _still_holds(self, hit: Hit) -> bool:
        try:
            stored = self.memory.get_from(hit.space, hit.id).text
        except NotFound:
            return False
        return hit.text in stored or hit.text.rstrip("… ") in one_line(without_fenced(stored))  # it may be clipped


class ModelCall:
    """One request and its reply, as plain JSON. If the memory fails, nothing here raises."""

    def __init__(self, recaller: Recaller, api: apis.Api) -> None:
        self._recaller, self._api = recaller, api
        self.context = ""
        self.turns: list[int] = []
        """The places of the user's last two messages. The context goes into the last."""
        self._sent: list[Message] = []
        self._prepared: Mapping[str, Any] = {}
        self._follows, self._prefix = "", b""
        self._lines: frozenset[int] = frozenset()
        self._is_recorded = self._is_heard = False

    def prepare(self, body: Mapping[str, Any]) -> Mapping[str, Any]:
        """The request with the context in it. Nothing of the caller's is changed."""
        field = self._api.field
        with never_failing("The model is called without memories."):
            given = body.get(field) or []
            given = [{"role": "user", "content": given}] if isinstance(given, str) else given
            body = {**body, field: _listed(given)} if given else body
            self._sent, self._follows = structure.plain(body.get(field) or []), self._api.follows(body)
            body = self._with_context(body)
        with never_failing("Thinking blocks are sent unchecked."):
            if thinking.signatures(self._sent):
                kept, self._prefix = self._valid(body)
                body = {**body, field: kept}
        self._prepared = body
        return body

    def _with_context(self, body: Mapping[str, Any]) -> Mapping[str, Any]:
        said = list(map(structure.read, self._sent))
        turns = [number for number, each in enumerate(said) if _is_users_turn(each)]
        self.turns = turns[-2:]
        held_as = self._api.held_as(body)
        self._lines = (held_as and _held.get((self._recaller.key, held_as))) or frozenset()
        if not self.turns:
            return body
        is_new_turn = not any(map(structure.results, self._sent[self.turns[-1] :]))
        query, besides = _query([said[number].text for number in turns[-_LOOK_BACK:]]), [each.text for each in said]
        lines = self._recaller.context(query, besides, is_new_turn=is_new_turn).splitlines()[1:-1]
        self.context = fenced([line for line in lines if hash(line) not in self._lines])
        self._lines = self._lines.union(map(hash, lines))
        return {**body, self._api.field: self._api.with_context(self._sent, self.turns, self.context, body)}

    def _valid(self, body: Mapping[str, Any]) -> tuple[list[Message], bytes]:
        opening = thinking.opening(body.get("system"), body.get("tools"))
        return thinking.valid(self._recaller.key, opening, structure.plain(body.get(self._api.field) or []))

    def record(self, replies: Callable[[], list[Message]] = list) -> None:
        """It may be called twice: for the request, and later for a reply that was streamed."""
        recaller = self._recaller
        with never_failing("This turn was not recorded."):
            if thinking.signatures(got := replies()):
                thinking.bind(recaller.key, self._prefix or self._valid(self._prepared)[1], got)
            if self._api.now_held_as:
                _held.put((recaller.key, self._api.now_held_as), self._lines)
            if got or not self._is_recorded:
                recaller.memory.add_turn(
                    recaller.thread, self._sent, got, follows=self._follows, replies_only=self._is_recorded
                )
                self._is_recorded = True

    def record_response(self, response: Callable[[], Message]) -> None:
        self.record(lambda: self._api.replies(response()))

    def hear(self, event: Callable[[], Message]) -> list[Message] | None:
        """Take an event of a stream. Returns the replies, once they are complete."""
        if not self._is_heard:
            self._is_heard = True  # until this event has been understood
            with never_failing("This reply will not be recorded."):
                replies = self._api.hear(event())
                self._is_heard = replies is not None
                return replies
        return None

    def end_stream(self) -> None:
        """For a stream that was read to its end, whether or not it said that it was complete."""
        self.record(list if self._is_heard else self._api.unfinished)


def _query(turns: Sequence[str]) -> str:
    """After "why?" the model still needs the memories behind its last reply, and the history doesn't hold them."""
    *earlier, last = turns
    subjects = (text for text in reversed(earlier) if text and not is_follow_up(text))
    return f"{next(subjects, '')}\n{last}".lstrip() if is_follow_up(last) else last


def _is_users_turn(said: messages.Message) -> bool:
    """A message that is only a block of ours, such as a summary, is not."""
    content = said.fields.get("content")
    return said.role == "user" and bool(content) and bool(said.text or isinstance(content, list))


def _listed(value: Any) -> Any:
    """The SDKs take iterators for lists, and those can be read only once."""
    if isinstance(value, dict):
        return {key: _listed(inner) for key, inner in value.items()}
    is_list = isinstance(value, Sequence | Iterator) and not isinstance(value, str | bytes | IOBase)
    return [_listed(inner) for inner in value] if is_list else value
