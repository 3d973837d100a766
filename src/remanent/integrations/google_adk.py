"""A memory service for Google's Agent Development Kit."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from remanent.errors import InvalidInput, MissingExtra, NotFound
from remanent.integrations.adapter import AnyMemory, Settings
from remanent.working import apis
from remanent.working.model_call import never_failing
from remanent.working.port import synchronous

try:
    from google.adk.agents.callback_context import CallbackContext
    from google.adk.agents.invocation_context import InvocationContext
    from google.adk.events import Event
    from google.adk.memory.base_memory_service import BaseMemoryService, SearchMemoryResponse
    from google.adk.memory.memory_entry import MemoryEntry
    from google.adk.models.llm_request import LlmRequest
    from google.adk.plugins import BasePlugin
    from google.adk.runners import Runner
    from google.adk.sessions import Session
    from google.genai.types import Content, Part
except ImportError as error:
    raise MissingExtra.named("google-adk") from error

SpaceOf = Callable[[str, str], str]
"""From an app's name and a user's id to a space."""


class MemoryService(BaseMemoryService):
    """Each user of each app has a space: APP/USER, under the memory's own if that isn't the default."""

    def __init__(
        self, memory: AnyMemory, *, space: SpaceOf | None = None, budget: int = 1000, also: Sequence[str] | None = None
    ) -> None:
        own = synchronous(memory).address[1]
        under = "" if own == "default" else f"{own}/"
        self._memory, self._budget, self._also = getattr(memory, "sync", memory), budget, also
        self._space = space or (lambda app, user: f"{under}{quote(app, safe='')}/{user}")

    def of(self, app_name: str, user_id: str) -> Any:
        """That user's `Memory`."""
        return self._memory.space(self._space(app_name, user_id))

    async def add_session_to_memory(self, session: Session) -> None:
        await self.add_events_to_memory(
            app_name=session.app_name, user_id=session.user_id, events=session.events, session_id=session.id
        )

    async def add_events_to_memory(
        self,
        *,
        app_name: str,
        user_id: str,
        events: Sequence[Event],
        session_id: str | None = None,
        custom_metadata: Mapping[str, object] | None = None,
    ) -> None:
        """What the user and the agents said. An event's id makes it harmless to add it again."""
        said = [
            {"role": _role(event), "content": text, "id": event.id, "at": datetime.fromtimestamp(event.timestamp, UTC)}
            for event in events
            if not event.partial and (text := _text(event.content))
        ]
        if said:
            await asyncio.to_thread(self.of(app_name, user_id).add, said, thread=session_id, metadata=custom_metadata)

    async def add_memory(
        self,
        *,
        app_name: str,
        user_id: str,
        memories: Sequence[MemoryEntry],
        custom_metadata: Mapping[str, object] | None = None,
    ) -> None:
        if not all(_text(each.content).strip() for each in memories):
            raise InvalidInput("Each memory must have text, so none was stored.")
        for each in memories:
            metadata = {**(custom_metadata or {}), **each.custom_metadata}
            remember = self.of(app_name, user_id).remember
            await asyncio.to_thread(remember, _text(each.content), at=each.timestamp, metadata=metadata)

    async def search_memory(self, *, app_name: str, user_id: str, query: str) -> SearchMemoryResponse:
        """The lines of `context`, which say when each was told, by whom, and whether it is outdated."""
        found = await asyncio.to_thread(self.of(app_name, user_id).context, query, budget=self._budget, also=self._also)
        entries = [
            MemoryEntry(id=hit.id, content=Content(parts=[Part(text=line)]), custom_metadata=dict(hit.metadata))
            for hit, line in zip(found.hits, found.text.splitlines()[1:-1], strict=True)
        ]
        return SearchMemoryResponse(memories=entries)

    async def delete_memory(self, *, app_name: str, user_id: str, memory_id: str | None = None) -> None:
        if memory_id is None:
            raise InvalidInput("Give the `memory_id` that `search_memory` returned.")
        with suppress(NotFound):
            await asyncio.to_thread(self.of(app_name, user_id).forget, memory_id)


class MemoryPlugin(BasePlugin):
    """Recalls before each call to a model, and gives each event to the service. A runner does neither by itself."""

    def __init__(self, service: MemoryService) -> None:
        super().__init__(name="remanent")
        self._service = service
        self._settings = Settings(lambda s: service.of(s.app_name, s.user_id), None, service._budget, service._also)

    async def before_model_callback(self, *, callback_context: CallbackContext, llm_request: LlmRequest) -> None:
        session, contents = callback_context.session, llm_request.contents
        call = self._settings.call(session, session.id, apis.Chat())
        asked = _text(callback_context.user_content)
        sent = [_plain(each, asked) for each in contents]
        await asyncio.to_thread(call.prepare, {"messages": sent})
        if call.context:
            turn = contents[call.turns[-1]]
            contents[call.turns[-1]] = Content(role=turn.role, parts=[*(turn.parts or ()), Part(text=call.context)])

    async def on_event_callback(self, *, invocation_context: InvocationContext, event: Event) -> None:
        """Not at the run's end: callers often stop reading at the final response."""
        session = invocation_context.session
        if event.content and not event.partial:
            asked = [
                each for each in session.events if (each.invocation_id, each.author) == (event.invocation_id, "user")
            ]
            with never_failing("This turn was not recorded."):
                await self._service.add_events_to_memory(
                    app_name=session.app_name, user_id=session.user_id, events=[*asked, event], session_id=session.id
                )


def with_memory(
    runner: Runner,
    memory: AnyMemory,
    *,
    space: SpaceOf | None = None,
    budget: int = 1000,
    also: Sequence[str] | None = None,
) -> Runner:
    """Give a runner the service and the plugin."""
    runner.memory_service = service = MemoryService(memory, space=space, budget=budget, also=also)
    runner.plugin_manager.register_plugin(MemoryPlugin(service))
    return runner


def _role(event: Event) -> str:
    return "user" if event.author == "user" else "assistant"


def _text(content: Content | None) -> str:
    return "".join(part.text for part in (content and content.parts) or () if part.text and not part.thought)


def _plain(content: Content, asked: str) -> dict[str, Any]:
    """Other agents' words and tools' results have the user's role too, and are no query."""
    if any(part.function_response for part in content.parts or ()):
        return {"role": "tool", "tool_call_id": "call", "content": ""}
    return {
        "role": "user" if content.role == "user" and _text(content) == asked else "assistant",
        "content": _text(content),
    }
