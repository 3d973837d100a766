import json

from support.samples import python

from remanent.api.operations import OPERATIONS

TRACED = """
import contextlib, json, os, sys, remanent
memory = remanent.Memory(sys.argv[1])
memory.remember("before any SDK")
assert "opentelemetry" not in sys.modules
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
spans, provider = InMemorySpanExporter(), TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(spans))
trace.set_tracer_provider(provider)
record = memory.remember("the heron")
memory.recall("heron")
with contextlib.suppress(remanent.NotFound):
    memory.forget("missing")
os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "true"
memory.recall("heron", k=1)
print(json.dumps([[span.name, dict(span.attributes), len(span.events)] for span in spans.get_finished_spans()]))
"""


def test_spans_follow_the_conventions_and_hold_content_only_on_request(folder):
    *quiet, (_, captured, _) = json.loads(python(TRACED, folder))
    assert [name for name, *_ in quiet] == ["create_memory", "search_memory", "delete_memory"]
    assert quiet[1][1] == {
        "gen_ai.operation.name": "search_memory",
        "gen_ai.memory.store.id": "default",
        "gen_ai.memory.record.count": 2,
        "remanent.operation": "recall",
    }
    assert quiet[2][1]["error.type"] == "NotFound" and quiet[2][2] == 0 and "heron" not in str(quiet)
    assert captured["gen_ai.memory.query.text"] == "heron"
    assert json.loads(captured["gen_ai.memory.records"])[0]["content"] == "the heron"


def test_every_read_and_write_of_memories_has_a_span():
    administration = (
        "configure set_eviction verify spaces rights grant revoke grants rotate_key wait flush status reindex"
    )
    assert {name for name, each in OPERATIONS.items() if not each.span} == set(administration.split())
