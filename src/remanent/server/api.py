"""Every operation as POST /v1/NAME, with its OpenAPI description, both made from the table of operations."""

import inspect
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from remanent import inputs
from remanent.api.operations import OPERATIONS, Operation
from remanent.api.remote import result_adapter
from remanent.errors import InvalidInput
from remanent.records import Grant
from remanent.server.calls import STATUSES, Calls, parsed, perform, query_of

SERVED = [operation for operation in OPERATIONS.values() if operation.scope != "machine"]
_ERROR = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {"type": "object", "properties": {"code": {"type": "string"}, "message": {"type": "string"}}}
    },
}
_COMMON = [
    ("space", "query", "By default the credential's one space, else the server's"),
    ("Idempotency-Key", "header", "Sent again within a day, a write with the same key is not done twice"),
    ("Remanent-Timezone", "header", "The zone of times that have none: an IANA name, or an offset such as +0100"),
]


def _arguments_model(operation: Operation) -> type[BaseModel]:
    fields: dict[str, Any] = {
        each.name: (
            each.annotation,
            Field(... if each.default is each.empty else each.default, description=operation.described[each.name]),
        )
        for each in operation.parameters
    }
    config = ConfigDict(extra="forbid", val_json_bytes="base64", allow_inf_nan=False)
    return create_model(f"{operation.name}_arguments", __config__=config, **fields)


_ARGUMENTS = {operation.name: _arguments_model(operation) for operation in SERVED}
_RESULTS = {
    operation.name: result_adapter(operation.name, operation.signature.return_annotation) for operation in SERVED
}


def routes(calls: Calls) -> list[Route]:
    def route(operation: Operation) -> Route:
        async def endpoint(request: Request) -> Response:
            def answer(grant: Grant, body: bytes) -> bytes:
                headers = request.headers
                memory = calls.seen_by(
                    grant, query_of(request, "space").get("space"), zone=headers.get("remanent-timezone"),
                    key=headers.get("idempotency-key"), request=operation.name.encode() + body,
                )  # fmt: skip
                result = perform(memory, operation, _validated(operation, parsed(body)))
                adapter = _RESULTS[operation.name]
                return adapter.dump_json(adapter._type.model_construct(result=result))

            return Response(await calls.run(request, answer, operation.name), media_type="application/json")

        return Route(f"/v1/{operation.name}", endpoint, methods=["POST"])

    return [
        route(operation) for operation in sorted(SERVED, key=lambda each: each.name not in ("recall", "context", "add"))
    ]


def _validated(operation: Operation, fields: dict[str, Any]) -> dict[str, Any]:
    try:
        model = _ARGUMENTS[operation.name].model_validate(fields)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        name = inputs.well_formed(str(first["loc"][0]))[:60] if first["loc"] else "The body"
        raise InvalidInput(f"`{name}`: {first['msg']}. /openapi.json describes the arguments.") from None
    return {name: getattr(model, name) for name in model.model_fields_set}


def openapi() -> dict[str, Any]:
    arguments: list[Any] = [(name, "validation", TypeAdapter(model)) for name, model in _ARGUMENTS.items()]
    results: list[Any] = [(name, "serialization", adapter) for name, adapter in _RESULTS.items()]
    schemas, shared = TypeAdapter.json_schemas(arguments + results, ref_template="#/components/schemas/{model}")

    def json_of(schema: Any) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": schema}}}

    refused = {
        str(status): {"description": "See the error's message", **json_of({"$ref": "#/components/schemas/Error"})}
        for status in set(STATUSES.values())
    }
    paths = {
        f"/v1/{operation.name}": {
            "post": {
                "operationId": operation.name,
                "summary": operation.summary,
                "description": f"{inspect.getdoc(operation.method)}\n\nNeeds: {', '.join(operation.access) or '-'}",
                "parameters": [
                    {"name": name, "in": place, "description": text, "schema": {"type": "string"}}
                    for name, place, text in _COMMON
                ],
                "requestBody": json_of(schemas[operation.name, "validation"]),
                "responses": {
                    "200": {"description": "Done", **json_of(schemas[operation.name, "serialization"])},
                    **refused,
                },
            }
        }
        for operation in SERVED
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Remanent", "version": version("remanent")},
        "paths": paths,
        "security": [{"token": []}],
        "components": {
            "schemas": shared["$defs"] | {"Error": _ERROR},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
