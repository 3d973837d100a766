"""`remanent chat`: a small assistant in the terminal, built on `memory.wrap`."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from remanent.cli.display import harmless
from remanent.cli.greeting import greeting
from remanent.commands import new_parser, reporting, space_of
from remanent.errors import InvalidInput
from remanent.memory import Memory
from remanent.models import llm_providers
from remanent.models.endpoints import anthropic_client, openai_client
from remanent.models.llm import choose_llm
from remanent.working.values import Message

_SYSTEM = "You are a helpful assistant, and brief. Use what is recalled of the user when it matters."
_WINDOW = 2000
_CONTEXT = 600
_CLAUDES_LONGEST = 4096  # Anthropic's API insists on a limit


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
