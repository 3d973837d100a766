"""Memory that the model manages, as in MemGPT: core blocks in the prompt, a conversation and an archive to search."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from remanent import inputs
from remanent.errors import InvalidInput
from remanent.security.masking import mask
from remanent.text.fence import CLOSING, TAG, fenced, one_line
from remanent.text.tokens import clip
from remanent.working import checks, structure
from remanent.working.port import Port, edit
from remanent.working.thread import Thread
from remanent.working.tools import Tool, Toolbox, text, whole_number
from remanent.working.values import Message, Put

DEFAULT_BLOCKS = {"persona": 2000, "human": 2000}
PRESSURE = 0.7
WARNING = (
    "Memory pressure: older messages will soon leave your context. Save what you still need with core_memory_append "
    "or archival_memory_insert. conversation_search will still find them."
)
_GUIDE = (
    "Your context is limited, and you manage your own memory with tools. The core blocks below are always in view. "
    "Older messages and the archive must be searched."
)
_PAGE = 5
_LAST_PAGE = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    system: str
    messages: list[Message]
    tokens: int
    under_pressure: bool
    """Whether `messages` ends with the warning that some will soon leave."""


class Tiers:
    """Made by `memory.tiers(thread)`. Blocks and the archive belong to the space, so every thread sees them."""

    def __init__(self, memory: Port, thread: str, budget: int, blocks: Mapping[str, int] | None) -> None:
        self.thread = Thread(memory, thread)
        self._memory = memory
        self._budget = inputs.count(budget, "`budget`", inputs.MAX_BUDGET)
        if not isinstance(blocks := DEFAULT_BLOCKS if blocks is None else blocks, Mapping):
            raise InvalidInput('`blocks` gives each block\'s limit in characters, as in {"human": 2000}.')
        self._limits = {
            inputs.name(label, "A block's label"): inputs.count(limit, "A block's limit", inputs.MAX_TEXT)
            for label, limit in blocks.items()
        }
        self.tools = Toolbox(self._tools())

    def blocks(self) -> dict[str, str]:
        stored = {entry.key: entry.text for entry in self._memory.read_entries("block")}
        return {label: stored.get(label, "") for label in self._limits}

    def set_block(self, label: str, content: str) -> None:
        edit(self._memory, "block", (), label, lambda _: self._fitted(label, content))

    def prompt(self, instructions: str = "") -> Prompt:
        """What to send next, within the budget. The tools' definitions are not counted."""
        lines = [
            line
            for label, content in self.blocks().items()
            for line in (
                f"Block {json.dumps(label)}, {len(content)} of {self._limits[label]} characters:",
                *(f"  {one_line(line)}" for line in content.splitlines()),
            )
        ]
        system = "\n\n".join(filter(None, (instructions, _GUIDE, fenced(lines))))
        warning = {"role": "user", "content": f"<{TAG}>{WARNING}{CLOSING}"}  # tagged, so that it is never recorded
        fixed = structure.tokens({"content": system})
        if (room := self._budget - fixed - structure.tokens(warning)) <= 0:
            raise InvalidInput(f"The instructions and blocks take {fixed:,} tokens. Raise `budget` well above that.")
        window = self.thread._window(room, compact=True)
        under_pressure = window.tokens >= PRESSURE * room
        messages = self.thread._to_send([*window.messages, *[warning] * under_pressure], system)
        return Prompt(
            system=system,
            messages=messages,
            tokens=fixed + sum(map(structure.tokens, messages)),
            under_pressure=under_pressure,
        )

    def _fitted(self, label: str, content: str) -> str:
        limit = self._limits[checks.one_of(label, list(self._limits), "A block's label")]
        if (size := max(len(inputs.text(content, may_be_blank=True)), len(mask(content)))) > limit:
            raise InvalidInput(
                f"The block would have {size:,} characters, and its limit is {limit:,}. Nothing was changed. "
                "Shorten it with core_memory_replace, or use archival_memory_insert."
            )
        return content

    def _append(self, label: str, content: str) -> str:
        edit(self._memory, "block", (), label, lambda old: self._fitted(label, f"{old}\n{content}" if old else content))
        return "Saved."

    def _replace(self, label: str, old_content: str, new_content: str) -> str:
        def change(block: str | None) -> str:
            block = block or ""
            if old_content not in block:  # the prompt shows each line in this form
                block = "\n".join(map(one_line, block.splitlines()))
            if (count := block.count(old_content)) != 1:
                raise InvalidInput(f"`old_content` must occur once in the block, and it occurs {count} times.")
            return self._fitted(label, block.replace(old_content, new_content))

        edit(self._memory, "block", (), label, change)
        return "Saved."

    def _archive(self, content: str) -> str:
        key = blake2b(mask(inputs.text(content)).encode(), digest_size=8).hexdigest()
        self._memory.put_entries("passage", [Put((), key, content, overwrite=False)])
        return "Saved."

    def _search_archive(self, query: str, page: int = 0) -> str:
        return self._page(query, page, {"form": ["passage", "note", "fact"]})

    def _search_conversation(self, query: str, page: int = 0) -> str:
        return self._page(query, page, {"form": "message", "thread": self.thread.name})

    def _page(self, query: str, page: int, where: dict[str, Any]) -> str:
        start = inputs.count(page, "`page`", _LAST_PAGE) * _PAGE
        # One depth for every page, so that all are cut from the same ranking.
        found = self._memory.recall(query, k=_PAGE * 10 * (page // 9 + 1), where=where)
        hits = [hit for hit in found if not hit.text.startswith(("conversation_search(", "archival_memory_search("))]
        size = max(self._budget // (4 * _PAGE), 40)
        lines = [
            f"- [{hit.at.date()}] {one_line(hit.speaker or hit.origin)}: {clip(one_line(hit.text), size)}"
            for hit in hits[start : start + _PAGE]
        ]
        more = f"\nThere are more on page {page + 1}." if len(hits) > start + _PAGE else ""
        return fenced(lines) + more if lines else "No results."

    def _tools(self) -> list[Tool]:
        label = {"label": text("Which block", enum=list(self._limits))}
        query, page = {"query": text("What to look for")}, {"page": whole_number("The page of results, from 0")}
        exchange = {"old_content": text("The exact text to replace"), "new_content": text("Empty to delete it")}
        content = {"content": text("The text to save, clear without its context")}
        core = [
            Tool("core_memory_append", "Add a line to a core block.", self._append, label | content),
            Tool("core_memory_replace", "Change text in a core block.", self._replace, label | exchange),
        ]
        return [
            *(core if self._limits else []),
            Tool("conversation_search", "Search all of this conversation.", self._search_conversation, query, page),
            Tool("archival_memory_insert", "Save text in the archive, which has no limit.", self._archive, content),
            Tool("archival_memory_search", "Search the archive.", self._search_archive, query, page),
        ]
