"""Give an OpenAI or Anthropic client a memory.

Every way to call a model (`create`, `parse`, `stream`, the tool runner) ends in the client's `post`. The wrapped
client is of a subclass that overrides it, so it is still a real client to any library that is handed it.
"""

import asyncio
import copy
import inspect
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from functools import partial
from typing import Any, TypeVar

from remanent.errors import InvalidInput
from remanent.working import apis, structure
from remanent.working.model_call import ModelCall, Recaller, never_failing

_Client = TypeVar("_Client")


class _Call(ModelCall):
    """Reads the reply from the SDK's objects."""

    def watch(self, result: Any) -> Any:
        """Record a reply now, or when it has been read. The request is recorded now in any case."""
        if hasattr(result, "model_dump"):
            self.record_response(partial(structure.plain, result))
            return result
        self.record()
        with never_failing("This reply will not be recorded."):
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

    def _overheard(self, events: Iterator[Any]) -> Iterator[Any]:
        for event in events:
            # Before the last event is handed on: the caller may stop at it.
            if replies := self.hear(partial(structure.plain, event)):
                self.record(replies.copy)
            yield event
        self.end_stream()

    async def _overheard_async(self, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if replies := self.hear(partial(structure.plain, event)):
                await asyncio.to_thread(self.record, replies.copy)
            yield event
        await asyncio.to_thread(self.end_stream)


def wrap(client: _Client, recaller: Recaller) -> _Client:
    if not all(hasattr(client, name) for name in ("post", "copy", "base_url")):
        raise InvalidInput(f"`wrap` takes an OpenAI or Anthropic client, not {type(client).__name__}.")
    base: Any = getattr(client, "_without_memory", type(client))

    def call_to(path: str, options: dict[str, Any]) -> _Call | None:
        api = apis.BY_PATH.get(path.partition("?")[0])
        return _Call(recaller, api()) if api and isinstance(options.get("body"), Mapping) else None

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
