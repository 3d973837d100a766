"""What each released format stored must open, whole. Never remake these files; add one for each new format."""

import json
import subprocess

import pytest
from support.samples import ROOT

from remanent import Memory
from remanent.api.operations import jsonable
from remanent.integrations.langgraph import Checkpointer
from remanent.store.schema import MIGRATIONS

ARCHIVES = sorted((ROOT / "tests/data").glob("format-*.tar.xz"))


def test_each_format_has_a_sample():
    assert len(ARCHIVES) == len(MIGRATIONS)


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
@pytest.mark.parametrize("sample", ["plain", "encrypted", "bundle"])
def test_a_released_store_opens_whole(archive, sample, tmp_path):
    subprocess.run(["tar", "-xf", archive, "-C", tmp_path, "--no-same-owner"], check=True)
    expected = json.loads((tmp_path / "expected.json").read_bytes())
    with Memory(
        tmp_path / f"{sample}-store", space="ada", passphrase="sample" if sample == "encrypted" else None
    ) as memory:
        if sample == "bundle":
            memory.import_from(tmp_path / "sample.remanent", passphrase="sample")
        else:
            assert memory.verify(head=expected["head"], owner=expected["owner"]).ok
            assert memory.acting_for(expected["token"]).records()
        memory.flush()
        assert {"We moved to Ghent", "I'm allergic to peanuts"} <= {fact.text for fact in memory.facts()}
        for then in (each for each in expected["records"] if "claims" not in each["details"]):  # those are relearned
            now = json.loads(json.dumps(memory.get(then["id"]), default=jsonable))
            assert {name: now[name] for name in then} == then
        assert [change.text for change in memory.history(expected["updated"])] == [
            "The gate is blue",
            "The gate is green",
        ]
        assert "Ghent" in memory.recall("Where do I live?")[0].text
        assert memory.thread("trip").resume().state == {"step": 1}
        if archive.name != "format-1.tar.xz":
            state = Checkpointer(memory).get_tuple({"configurable": {"thread_id": "graph"}}).checkpoint
            assert len(state["channel_values"]["messages"]) == 12 and memory.records(form="chunk")
            assert "Kiwi" in memory.recall("parrot")[0].text and not memory.facts(about="Kiwi")
        memory.remember("and it can still be written to")
        assert memory.flush().pending == 0 and memory.verify().ok
