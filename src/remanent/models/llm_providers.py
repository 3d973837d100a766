"""Language models behind OpenAI's chat API or Anthropic's, through the official SDKs, which time out and retry."""

import os
import re
from typing import Any

from remanent.errors import InvalidInput, ModelError, ModelUnavailable
from remanent.forking import PerProcess
from remanent.models.endpoints import Endpoint, anthropic_client, openai_client
from remanent.models.llm import LLM, FunctionProvider, Provider, Reply, Schema

KEY_VARIABLE = "REMANENT_LLM_KEY"
_OLLAMA = "http://127.0.0.1:11434/v1"
_RETRIES = 2
_ROOM_TO_THINK = 8000  # OpenAI counts a model's reasoning against the limit on its reply


def provider_named(name: str) -> Provider:
    if name.startswith("anthropic:"):
        return _Anthropic(Endpoint.named(name))
    return _OpenAI(chat_endpoint(name))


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
    if status in (400, 413, 422):
        return ModelError(f"The language model {model!r} refused a request (HTTP {status}). Check its context size.")
    cause = f"HTTP {status}" if status else type(error).__name__
    return ModelUnavailable(f"The language model {model!r} can't be used ({cause}). Check its address, name and key.")


class _OpenAI:
    def __init__(self, endpoint: Endpoint) -> None:
        self._model = endpoint.model
        self._client = PerProcess(
            lambda: openai_client(endpoint, KEY_VARIABLE, timeout=timeout_seconds(), retries=_RETRIES)
        )

    def complete(self, system: str, prompt: str, schema: Schema | None, max_tokens: int) -> Reply:
        client = self._client.get()
        import openai

        # OpenAI's reasoning models refuse `temperature` and `max_tokens`; other servers know only those.
        is_openai = client.base_url.host.endswith(("openai.com", "azure.com"))
        options: dict[str, Any] = (
            {"max_completion_tokens": max_tokens + _ROOM_TO_THINK}
            if is_openai
            else {"max_tokens": max_tokens, "temperature": 0}
        )
        if schema:
            options["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            }
        messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
        try:
            reply = client.chat.completions.create(model=self._model, messages=messages, **options)
            usage = reply.usage
            return Reply(
                reply.choices[0].message.content or "",
                *((usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)),
            )
        except (openai.OpenAIError, AttributeError, TypeError, IndexError, ValueError) as error:
            raise failure_of(self._model, error) from error


class _Anthropic:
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
                max_tokens=max_tokens,
                **options,
            )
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
