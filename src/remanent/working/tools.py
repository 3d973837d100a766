"""Tools for a model: their definitions in each provider's shape, and the one dispatcher that runs them."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from remanent import messages
from remanent.errors import InvalidInput, RemanentError
from remanent.working import checks, structure
from remanent.working.values import Message

Api = Literal["openai", "responses", "anthropic"]
_TYPES = {"string": str, "integer": int, "array": list}


class Tool(NamedTuple):
    name: str
    description: str
    run: Callable[..., str]
    required: Mapping[str, Mapping[str, Any]]
    optional: Mapping[str, Mapping[str, Any]] = {}

    def call(self, arguments: Any) -> str:
        """`arguments` is a dict, or its JSON. Models send null, and fields of their own, for what they don't use."""
        try:
            given = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
        except (ValueError, RecursionError):
            given = None
        if not isinstance(given, Mapping):
            raise InvalidInput(f"The arguments of {self.name} must be a JSON object.")
        schemas = {**self.required, **self.optional}
        chosen = {name: given[name] for name in schemas if given.get(name) is not None}
        for name, schema in schemas.items():
            if (name in chosen or name in self.required) and type(chosen.get(name)) is not _TYPES[schema["type"]]:
                raise InvalidInput(f"{self.name} needs `{name}`, as a JSON {schema['type']}.")
            if name in chosen and "enum" in schema:
                checks.one_of(chosen[name], schema["enum"], f"`{name}`")
        return self.run(**chosen)


def text(description: str, **more: Any) -> dict[str, Any]:
    return {"type": "string", "description": description, **more}


def whole_number(description: str) -> dict[str, Any]:
    return {"type": "integer", "description": description}


class Toolbox:
    """Toolboxes add up: `tiers.tools + notes.tools`."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools = {tool.name: tool for tool in tools}

    def __add__(self, other: "Toolbox") -> "Toolbox":
        return Toolbox([*self._tools.values(), *other._tools.values()])

    def definitions(self, api: Api = "openai") -> list[Any]:
        """For the `tools` of OpenAI's chat API, its Responses API, or Anthropic's."""
        checks.one_of(api, ("openai", "responses", "anthropic"), "`api`")
        return [_definition(tool, api) for tool in self._tools.values()]

    def dispatch(self, name: str, arguments: Any) -> str:
        """Run one tool. What goes wrong comes back as text that begins "Error: ", so that the model can try again."""
        try:
            return self._tools[checks.one_of(name, list(self._tools), "A tool's name")].call(arguments)
        except RemanentError as error:
            return f"Error: {error}"

    def answer(self, reply: Any) -> list[Message]:
        """Run the calls to these tools in a model's response, message or output items. Returns the messages to add."""
        answers: list[Message] = []
        blocks: list[Message] = []
        for item in structure.plain(messages.listed(reply)):
            for call in item.get("tool_calls") or []:
                if (function := call.get("function", {})).get("name") in self._tools:
                    result = self.dispatch(function["name"], function.get("arguments"))
                    answers.append({"role": "tool", "tool_call_id": call["id"], "content": result})
            for call in item["content"] if isinstance(item.get("content"), list) else [item]:
                if call.get("type") == "function_call" and call.get("name") in self._tools:
                    result = self.dispatch(call["name"], call.get("arguments"))
                    answers.append({"type": "function_call_output", "call_id": call["call_id"], "output": result})
                elif call.get("type") == "tool_use" and call.get("name") in self._tools:
                    result = self.dispatch(call["name"], call.get("input"))
                    failed = {"is_error": True} if result.startswith("Error: ") else {}
                    blocks.append({"type": "tool_result", "tool_use_id": call["id"], "content": result, **failed})
        return [*answers, {"role": "user", "content": blocks}] if blocks else answers


def _definition(tool: Tool, api: Api) -> dict[str, Any]:
    named = {"name": tool.name, "description": tool.description}
    schema = {"type": "object", "properties": {**tool.required, **tool.optional}, "required": list(tool.required)}
    if api == "anthropic":
        return {**named, "input_schema": schema}
    if api == "responses":
        return {"type": "function", **named, "parameters": schema, "strict": False}
    return {"type": "function", "function": {**named, "parameters": schema}}
