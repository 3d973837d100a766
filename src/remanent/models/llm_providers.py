"""Language models behind OpenAI's chat API or Anthropic's, through the official SDKs, which time out and retry."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from remanent.errors import InvalidInput, ModelError, ModelUnavailable
from remanent.forking import PerProcess
from remanent.models.endpoints import Endpoint, anthropic_client, openai_client
from remanent.models.llm import LLM, FunctionProvider, Provider, Reply, Schema
from remanent.text.tokens import count_tokens

KEY_VARIABLE = "REMANENT_LLM_KEY"
_OLLAMA = "http://127.0.0.1:11434/v1"
_RETRIES = 2
_ROOM_TO_THINK = 8000  # providers count a model's thinking against the limit on its reply
_OLLAMAS_CONTEXT = 4096
_FORMATS = ("json_schema", "json_object", None)
_REFUSED = (400, 413, 422)
_CAUSES = {
    r"context|too (?:long|large)|too many tokens": "the prompt is longer than its context",
    r"response_format|json_schema|output_config|schema": "it doesn't take a schema for its reply",
    r"max_(?:completion_)?tokens": "it doesn't allow so long a reply",
    r"credit|billing|quota": "the account has no credit",
    r"model.{0,80}(?:not (?:found|exist)|unknown|invalid)|(?:unknown|invalid) model": "the server knows no such model",
}


def provider_named(name: str) -> Provider:
    if name.startswith("anthropic:"):
        return _Anthropic(Endpoint.named(name))
    return _OpenAI(chat_endpoint(name), is_ollama=name.startswith("ollama:"))


def chat_endpoint(name: str) -> Endpoint:
    endpoint = Endpoint.named(name)
    return endpoint._replace(url=endpoint.url or _OLLAMA) if name.startswith("ollama:") else endpoint


def timeout_seconds() -> float:
    try:
        return float(os.environ.get("REMANENT_LLM_TIMEOUT") or 120)
    except ValueError as error:
        raise ModelUnavailable("REMANENT_LLM_TIMEOUT must be a number of seconds.") from error


def failure_of(model: str, error: Exception) -> ModelError:
    """The server's own message is left out: it may quote the request, or the key."""
    status = getattr(error, "status_code", None)
    if status in _REFUSED:
        named = re.fullmatch(r"[a-z_]{1,30}", str(getattr(error, "param", None) or ""))
        otherwise = f"it objects to `{named[0]}`" if named else "the server's log has the reason"
        causes = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, _said(error), re.IGNORECASE))
        return ModelError(f"The language model {model!r} refused a request (HTTP {status}): {next(causes, otherwise)}.")
    cause = f"HTTP {status}" if status else type(error).__name__
    return ModelUnavailable(f"The language model {model!r} can't be used ({cause}). Check its address, name and key.")


def _cut_short(model: str, limit: int) -> ModelError:
    return ModelError(f"The language model {model!r} used up its {limit:,} tokens before it finished its reply.")


def _ollamas_context() -> int:
    given = os.environ.get("OLLAMA_CONTEXT_LENGTH", "")
    return int(given) if given.isdecimal() and int(given) else _OLLAMAS_CONTEXT


class _OpenAI:
    """Servers differ in the formats that they take, and models in whether they think. Both are learned on the way."""

    def __init__(self, endpoint: Endpoint, *, is_ollama: bool) -> None:
        self._model, self._formats, self._thinks = endpoint.model, list(_FORMATS), is_ollama
        self.context = _ollamas_context() if is_ollama else None
        self._client = PerProcess(
            lambda: openai_client(endpoint, KEY_VARIABLE, timeout=timeout_seconds(), retries=_RETRIES)
        )

    def complete(self, system: str, prompt: str, schema: Schema | None, max_tokens: int) -> Reply:
        client = self._client.get()
        import openai

        if self.context and (size := count_tokens(system + prompt)) > self.context:
            raise ModelError(
                f"A prompt of about {size:,} tokens is more than Ollama's context of {self.context:,}, and would be "
                "cut in silence. Raise OLLAMA_CONTEXT_LENGTH, for Ollama and for Remanent."
            )
        # OpenAI's reasoning models refuse `temperature` and `max_tokens`; other servers know only those.
        is_openai = client.base_url.host.endswith(("openai.com", "azure.com"))
        limit = max_tokens + _ROOM_TO_THINK * (thinks := is_openai or self._thinks)
        options = {"max_completion_tokens": limit} if is_openai else {"max_tokens": limit, "temperature": 0}
        messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
        try:
            reply = self._in_a_format(
                partial(client.chat.completions.create, model=self._model, messages=messages, **options), schema
            )
            choice, usage = reply.choices[0], reply.usage
            text = choice.message.content or ""
            counts = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
        except (openai.OpenAIError, AttributeError, TypeError, IndexError, ValueError) as error:
            raise failure_of(self._model, error) from error
        if choice.finish_reason != "length":
            return Reply(text, *counts)
        has_thought = any(getattr(choice.message, name, None) for name in ("reasoning", "reasoning_content"))
        if thinks or not (has_thought or not text or "<think>" in text):
            raise _cut_short(self._model, limit)
        self._thinks = True
        return self.complete(system, prompt, schema, max_tokens)

    def _in_a_format(self, create: Callable[..., Any], schema: Schema | None) -> Any:
        """The strictest that the server takes. The prompt has the schema too, and the reply is checked."""
        refusal = None
        for number, kind in enumerate(formats := self._formats if schema else self._formats[-1:]):
            strict = (
                {"json_schema": {"name": "reply", "strict": True, "schema": schema}} if kind == "json_schema" else {}
            )
            try:
                reply = create(**({"response_format": {"type": kind, **strict}} if kind else {}))
            except Exception as error:
                refusal = error
                if getattr(error, "status_code", None) in _REFUSED and re.search(
                    "(?i)format|schema|json", _said(error)
                ):
                    continue
                raise
            self._formats = formats[number:] if schema else self._formats
            return reply
        assert refusal
        raise refusal


def _said(error: Exception) -> str:
    return str(error)[:2000]


class _Anthropic:
    context = None

    def __init__(self, endpoint: Endpoint) -> None:
        self._model = endpoint.model
        self._client = PerProcess(
            lambda: anthropic_client(endpoint, KEY_VARIABLE, timeout=timeout_seconds(), retries=_RETRIES)
        )

    def complete(self, system: str, prompt: str, schema: Schema | None, max_tokens: int) -> Reply:
        client = self._client.get()
        import anthropic

        options = {"output_config": {"format": {"type": "json_schema", "schema": schema}}} if schema else {}
        try:
            reply = client.messages.create(
                model=self._model,
                system=system,
                messages=[{"role": "user", "content": prompt}],
                max_tokens=max_tokens + _ROOM_TO_THINK,
                **options,
            )
            if reply.stop_reason == "max_tokens":
                raise _cut_short(self._model, max_tokens + _ROOM_TO_THINK)
            if reply.stop_reason == "refusal":
                raise ModelError(f"The language model {self._model!r} declined to answer.")
            text = "".join(block.text for block in reply.content if block.type == "text")
            return Reply(
                text if reply.stop_reason == "end_turn" else "", reply.usage.input_tokens, reply.usage.output_tokens
            )
        except (anthropic.AnthropicError, AttributeError, TypeError, ValueError) as error:
            raise failure_of(self._model, error) from error


def choose_llm(choice: object) -> LLM:
    if callable(choice):
        return LLM(getattr(choice, "__name__", type(choice).__name__), FunctionProvider(choice))
    if isinstance(choice, str) and re.fullmatch(r"(?:openai|anthropic|ollama):\S+", choice):
        return LLM(choice.partition("@http")[0], provider_named(choice))
    raise InvalidInput(
        'A language model is "openai:MODEL", "anthropic:MODEL" or "ollama:MODEL", with "@URL" after it for another '
        "server; or a function from a prompt to a reply."
    )
