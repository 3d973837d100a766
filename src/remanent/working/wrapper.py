"""Give an OpenAI or Anthropic client a memory.

Every way to call a model (`create`, `parse`, `stream`, the tool runner) ends in the client's `post`. The wrapped
client is of a subclass that overrides it, so it is still a real client to any library that is handed it.
"""

import asyncio
import copy
import inspect
import logging
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import IOBase
from typing import Any, TypeVar

from remanent import messages
from remanent.errors import InvalidInput, NotFound
from remanent.records import Context, Hit
from remanent.security.masking import mask
from remanent.text.fence import one_line, without_fenced
from remanent.working import apis, structure
from remanent.working.port import Port, Watch
from remanent.working.values import Message

_Client = TypeVar("_Client")
_log = logging.getLogger("remanent")
_TURNS_KEPT = 64


@contextmanager
def _never_failing(consequence: str) -> Iterator[None]:
    """Logged, not warned: a filter can turn a warning into an error, and that would lose the model's reply."""
    try:
        yield
    except Exception as error:
        _log.warning("%s %s: %s", consequence, type(error).__name__, mask(str(error)))


class _Recorder:
    def __init__(self, memory: Port, thread: str, budget: int, also: Sequence[str]) -> None:
        self.memory, self.thread, self._budget, self._also = memory, thread, budget, also or None
        self._watch = Watch(memory)
        self._contexts: dict[str, tuple[Context, int | None]] = {}

    def context(self, query: str, besides: list[str], *, is_new_turn: bool) -> str:
        """The same through a turn's tool loop, whose prompts then share their start, until some of it is erased."""
        context, mark = None, None
        if not is_new_turn and (kept := self._contexts.get(query)):
            context, checked_at = kept
            is_unchanged = (mark := self._watch.mark()) == checked_at
            if not all(self._still_holds(hit) for hit in context.hits if hit.space or not is_unchanged):
                context = None
        if context is None:
            context = self.memory.context(query or None, budget=self._budget, also=self._also, besides=besides)
        self._contexts = dict([*self._contexts.items(), (query, (context, mark))][-_TURNS_KEPT:])
        return context.text

    def _still_holds(self, hit: Hit) -> bool:
        try:
            stored = self.memory.get_from(hit.space, hit.id).text
        except NotFound:
            return False
        return hit.text in stored or hit.text.rstrip("… ") in one_line(without_fenced(stored))  # it may be clipped


class _Call:
    def __init__(self, recorder: _Recorder, api: apis.Api) -> None:
        self._recorder, self._api = recorder, api
        self._sent: list[Message] = []
        self._follows = ""
        self._done = False

    def prepare(self, body: Mapping[str, Any]) -> Mapping[str, Any]:
        """The request with the context in it. Nothing of the caller's is changed."""
        with _never_failing("The model is called without memories."):
            given = body.get(self._api.field) or []
            given = [{"role": "user", "content": given}] if isinstance(given, str) else given
            body = {**body, self._api.field: _listed(given)} if given else body
            self._sent = structure.plain(body.get(self._api.field) or [])
            self._follows = self._api.follows(body)
            return self._with_context(body)
        return body

    def _with_context(self, body: Mapping[str, Any]) -> Mapping[str, Any]:
        sent = list(self._sent)
        said = list(map(structure.read, sent))
        turn = next((n for n in reversed(range(len(sent))) if _is_users_turn(said[n])), None)
        if turn is None:
            return body
        is_new_turn = not any(map(structure.results, sent[turn:]))
        if context := self._recorder.context(said[turn].text, [each.text for each in said], is_new_turn=is_new_turn):
            sent[turn] = self._api.with_context(sent[turn], context, dict(body))
            return {**body, self._api.field: sent}
        return body

    def record(self, replies: Callable[[], list[Message]]) -> None:
        with _never_failing("This turn was not recorded."):
            self._recorder.memory.add_turn(self._recorder.thread, self._sent, replies(), follows=self._follows)

    def watch(self, result: Any) -> Any:
        """Record a reply now, or when it has been read. The request is recorded now in any case."""
        if hasattr(result, "model_dump"):
            self.record(lambda: self._api.replies(structure.plain(result)))
            return result
        self.record(list)
        with _never_failing("This reply will not be recorded."):
            if hasattr(result, "__anext__"):
                result._iterator = self._overheard_async(result._iterator)
            elif hasattr(result, "__next__"):
                result._iterator = self._overheard(result._iterator)
            elif hasattr(result, "parse"):  # from `with_raw_response` or `with_streaming_response`
                result.parse = self._watching(result.parse)
        return result

    def _watching(self, parse: Callable[..., Any]) -> Callable[..., Any]:
        async def parse_async(**options: Any) -> Any:
            return await asyncio.to_thread(self.watch, await parse(**options))

        return parse_async if inspect.iscoroutinefunction(parse) else lambda **options: self.watch(parse(**options))

    def _hear(self, event: Any) -> list[Message] | None:
        if not self._done:
            self._done = True  # until this event has been understood
            with _never_failing("This reply will not be recorded."):
                replies = self._api.hear(structure.plain(event))
                self._done = replies is not None
                return replies
        return None

    def _overheard(self, events: Iterator[Any]) -> Iterator[Any]:
        for event in events:
            if replies := self._hear(event):  # before the last event is handed on: the caller may stop at it
                self.record(replies.copy)
            yield event
        if not self._done:
            self.record(self._api.unfinished)

    async def _overheard_async(self, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if replies := self._hear(event):
                await asyncio.to_thread(self.record, replies.copy)
            yield event
        if not self._done:
            await asyncio.to_thread(self.record, self._api.unfinished)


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


def wrap(memory: Port, client: _Client, thread: str, budget: int, also: Sequence[str]) -> _Client:
    if not all(hasattr(client, name) for name in ("post", "copy", "base_url")):
        raise InvalidInput(f"`wrap` takes an OpenAI or Anthropic client, not {type(client).__name__}.")
    base: Any = getattr(client, "_without_memory", type(client))
    recorder = _Recorder(memory, thread, budget, also)

    def call_to(path: str, options: dict[str, Any]) -> _Call | None:
        api = apis.BY_PATH.get(path.partition("?")[0])
        return _Call(recorder, api()) if api and isinstance(options.get("body"), Mapping) else None

    def post(self: Any, path: str, **options: Any) -> Any:
        if not (call := call_to(path, options)):
            return base.post(self, path, **options)
        options["body"] = call.prepare(options["body"])
        return call.watch(base.post(self, path, **options))

    async def post_async(self: Any, path: str, **options: Any) -> Any:
        if not (call := call_to(path, options)):
            return await base.post(self, path, **options)
        options["body"] = await asyncio.to_thread(call.prepare, options["body"])
        return await asyncio.to_thread(call.watch, await base.post(self, path, **options))

    members = {"post": post_async if inspect.iscoroutinefunction(base.post) else post, "_without_memory": base}
    model: Any = copy.copy(client)
    model.__class__ = type(base.__name__, (base,), members)
    wrapped: _Client = model.copy()  # the SDK builds a new client of that class, on the same connections
    return wrapped
