"""`remanent chat`: a small assistant in the terminal, built on `memory.wrap`."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from remanent.api.memory import Memory
from remanent.cli.display import harmless
from remanent.commands import new_parser, reporting, space_of
from remanent.errors import InvalidInput
from remanent.models import llm_providers
from remanent.models.endpoints import anthropic_client, openai_client
from remanent.models.llm_providers import choose_llm
from remanent.working.values import Message

_TITLE = r"(?:(?:Dr|Mr|Mrs|Ms|Mx|Prof)\.? )?"
_END = r"(?=\s*(?:[.,;!\"'”’)]|$)| (?:please|instead|now|from now|for short|and|but)\b)"
_NOT_NAMES = "back|later|now|soon|today|tonight|tomorrow|again|anytime|maybe|crazy|that|this|it|up|out|not|please"
_DAYS = "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
# A name is capitalised words, or one word at the end of its clause.
_NAME = (
    rf"[\"'“‘]?(?!(?i:{_NOT_NAMES}|{_DAYS})\b)({_TITLE}[A-ZÀ-ÞА-Я][\w’-]*(?: [A-ZÀ-ÞА-Я][\w’-]+)?|[^\W\d][\w-]*{_END})"
)
_PREFERRED = (
    r"(?i:\b(?:calls? me|I go by|(?:prefer|like) to be called|address me as|my (?:nickname|preferred name) is)) "
)
_GIVEN = r"(?i:\b(?:my name is|my name['’]s|I['’]m called)) "
_DENIED = re.compile(r"(?i)(?:\bnot|n['’]?t|\bnever|\bstop|\bused to)\b[^.,;!?]*$")
_SYSTEM = "You are a helpful assistant, and brief. Use what is recalled of the user when it matters."
_WINDOW = 2000
_CONTEXT = 600
_CLAUDES_LONGEST = 4096  # Anthropic's API insists on a limit


def greeting(memory: Memory) -> str:
    if not memory.records(limit=1):
        return "Hello."
    name = preferred_name(memory)
    return f"Welcome back, {name}." if name else "Welcome back."


def preferred_name(memory: Memory) -> str | None:
    """From the user's own words, and not the model's: the latest wish, or else the latest name given."""
    question = "call me, my name is, I go by, nickname, prefer to be called"
    hits = memory.recall(question, k=100, where={"origin": "user", "form": ["message", "note"]}, effort="fast")
    for cue in (_PREFERRED, _GIVEN):
        for hit in sorted(hits, key=lambda hit: hit.at, reverse=True):
            said = re.finditer(cue + _NAME, hit.text)
            if names := [match[1] for match in said if not _DENIED.search(hit.text, 0, match.start())]:
                return names[-1]
    return None


@reporting
def main(name: str, arguments: list[str]) -> int:
    parser = new_parser(name, "Talk to a language model that remembers you. End with /exit or Ctrl-D.")
    parser.add_argument("--llm", help="openai:MODEL, anthropic:MODEL or ollama:MODEL, with @URL for another server")
    parser.add_argument("--thread", help="The conversation to go on with; by default a new one")
    parser.add_argument("--max-tokens", type=int, help="The longest reply")
    options = parser.parse_args(arguments)
    if not (llm := options.llm or os.environ.get("REMANENT_LLM")):
        raise InvalidInput("Chat needs a language model. Give --llm, or set REMANENT_LLM, as in ollama:llama3.2.")
    model = _Model(llm, options.max_tokens)
    with Memory(options.store, space=space_of(options), llm=llm) as memory:
        thread = memory.thread(options.thread or f"chat {datetime.now():%Y-%m-%d %H:%M:%S} {os.urandom(2).hex()}")
        client = memory.wrap(model.client, thread=thread.name, budget=_CONTEXT)
        _say(iter([greeting(memory)]), options.json)
        for line in _lines():
            thread.add(line)  # first, so that it is kept even if the model fails
            window = [each for each in thread.window(_WINDOW, compact=True).messages if each.get("content")]
            _say(model.reply(client, window), options.json)
    return 0


def _lines() -> Iterator[str]:
    at_terminal = sys.stdin.isatty()
    if at_terminal:
        with suppress(ImportError):
            import readline  # noqa: F401 - gives `input` its editing and history
    else:
        sys.stdin.reconfigure(encoding="utf-8-sig")  # type: ignore[union-attr]
    with suppress(EOFError):
        while (line := input("> " if at_terminal else "").strip()) not in ("/exit", "/quit"):
            if line:
                yield line


def _say(pieces: Iterator[str], as_json: bool) -> None:
    if as_json:
        print(json.dumps({"role": "assistant", "content": "".join(pieces)}), flush=True)
        return
    for piece in pieces:
        print(harmless(piece), end="", flush=True)
    print(flush=True)


class _Model:
    def __init__(self, name: str, max_tokens: int | None) -> None:
        choose_llm(name)  # refuses a name that is not one
        endpoint = llm_providers.chat_endpoint(name)
        self._is_claude = name.startswith("anthropic:")
        make = anthropic_client if self._is_claude else openai_client
        self.client = make(endpoint, llm_providers.KEY_VARIABLE, timeout=llm_providers.timeout_seconds(), retries=2)
        is_openai = self.client.base_url.host.endswith(("openai.com", "azure.com"))
        self._options: dict[str, Any] = {"model": endpoint.model}
        if max_tokens or self._is_claude:
            self._options["max_completion_tokens" if is_openai else "max_tokens"] = max_tokens or _CLAUDES_LONGEST
        self._name = endpoint.model

    def reply(self, client: Any, window: list[Message]) -> Iterator[str]:
        try:
            if self._is_claude:
                with client.messages.stream(system=_SYSTEM, messages=window, **self._options) as stream:
                    yield from stream.text_stream
            else:
                messages = [{"role": "system", "content": _SYSTEM}, *window]
                for chunk in client.chat.completions.create(messages=messages, stream=True, **self._options):
                    yield from (choice.delta.content or "" for choice in chunk.choices)
        except Exception as error:  # each SDK has its own errors, and those of its transport come through
            raise llm_providers.failure_of(self._name, error) from error
