"""OpenTelemetry spans, by the GenAI conventions for memory. Until the application loads an SDK, this costs a lookup."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

from remanent.api.operations import Operation
from remanent.records import Record

_CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


def is_on() -> bool:
    return "opentelemetry.sdk.trace" in sys.modules or "ddtrace.opentelemetry" in sys.modules


def traced(
    operation: Operation, space: str, arguments: Mapping[str, Any], run: Callable[[], Any], *, is_remote: bool
) -> Any:
    from opentelemetry import trace

    name = str(operation.span)
    attributes = {"gen_ai.operation.name": name, "gen_ai.memory.store.id": space, "remanent.operation": operation.name}
    kind = trace.SpanKind.CLIENT if is_remote else trace.SpanKind.INTERNAL
    # An error's message may quote a memory, so only its type is recorded.
    options = {"record_exception": False, "set_status_on_exception": False}
    with trace.get_tracer("remanent").start_as_current_span(name, kind=kind, attributes=attributes, **options) as span:  # type: ignore[arg-type]
        try:
            result = run()
        except BaseException as error:
            span.set_attribute("error.type", type(error).__name__)
            span.set_status(trace.StatusCode.ERROR)
            raise
        if span.is_recording():
            span.set_attributes(_described(arguments, result))
        return result


def _described(arguments: Mapping[str, Any], result: Any) -> dict[str, Any]:
    listed = getattr(result, "hits", getattr(result, "citations", result))
    items = listed if isinstance(listed, list) else [listed]
    records = [item for item in items if isinstance(item, Record)]
    found: dict[str, Any] = {}
    if records or isinstance(listed, list) or type(result) is int:
        found["gen_ai.memory.record.count"] = result if type(result) is int else len(items)
    if id := arguments.get("id") or (isinstance(result, Record) and result.id):
        found["gen_ai.memory.record.id"] = str(id)
    if os.environ.get(_CAPTURE, "").lower() in ("true", "span_only", "span_and_event"):
        from remanent.security.masking import mask

        if isinstance(query := arguments.get("query") or arguments.get("question"), str):
            found["gen_ai.memory.query.text"] = mask(query)
        scored = [{"score": record.score} if hasattr(record, "score") else {} for record in records]
        shown = [
            {"id": record.id, "content": record.text, **score} for record, score in zip(records, scored, strict=True)
        ]
        found |= {"gen_ai.memory.records": json.dumps(shown)} if shown else {}
    return found
