import asyncio
import os
import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool
from hypothesis import given
from hypothesis import strategies as st

from remanent.integrations.anthropic import AsyncMemoryTool, MemoryTool

NOTES = "/memories/NOTES.md"


@pytest.fixture(params=["store", "folder"])
def place(request, memory, tmp_path):
    return memory if request.param == "store" else tmp_path / "notes"


def create(tool, path=NOTES, text="one\ntwo\n"):
    return tool.call({"command": "create", "path": path, "file_text": text})


def view(tool, path=NOTES, **more):
    return tool.call({"command": "view", "path": path, **more})


def commands():
    path = st.sampled_from(["a", "a", "b", "d/a", "d/a", "d", "d/e/f", "a/x", ".h", ""]).map("/memories/{}".format)
    text = st.text("ab\né ", max_size=8)
    shapes = {
        "create": {"path": path, "file_text": text},
        "view": {"path": path, "view_range": st.none() | st.lists(st.integers(-1, 4), min_size=2, max_size=2)},
        "str_replace": {"path": path, "old_str": st.text("ab\n", max_size=2), "new_str": text},
        "insert": {"path": path, "insert_line": st.integers(-1, 3), "insert_text": text},
        "rename": {"old_path": path, "new_path": path},
        "delete": {"path": path},
    }
    create, *others = [st.fixed_dictionaries({"command": st.just(name), **shape}) for name, shape in shapes.items()]
    return st.builds(
        list.__add__,
        st.lists(create, min_size=2, max_size=4),
        st.lists(st.one_of(create, *others), min_size=8, max_size=16),
    )


def outcome(tool, command):
    """Less the deliberate differences: the wording of errors, and a directory's size, which is here its files'."""
    try:
        result = tool.call(command)
    except ToolError:
        return "refused"
    if not result.startswith("Here're"):
        return result
    heading, _, *rows = result.split("\n")
    return heading, sorted(re.sub(r"^\S+(?=\t.*/$)", "", row) for row in rows)


@given(sequence=commands())
def test_the_tool_does_what_the_sdks_own_does(fresh, sequence):
    with tempfile.TemporaryDirectory() as theirs, tempfile.TemporaryDirectory() as folder:
        reference, ours = BetaLocalFilesystemMemoryTool(theirs), [MemoryTool(fresh()), MemoryTool(folder)]
        everything = ["", "/a", "/b", "/d", "/d/a", "/d/e/f"]
        for command in [*sequence, *({"command": "view", "path": f"/memories{path}"} for path in everything)]:
            expected = outcome(reference, command)
            assert [outcome(tool, command) for tool in ours] == [expected] * 2, command
            for each in sorted(Path(theirs, "memories").rglob("*"), reverse=True):
                if each.is_dir() and not any(each.iterdir()):  # deliberately, a directory goes with its last file
                    each.rmdir()


@pytest.mark.parametrize(
    "path",
    [
        "/memories/../out",
        "/memories/a/../../out",
        "/memories/%2e%2e/out",
        "/memories/%252e%252e%252fout",
        "/memories/..\\out",
        "/memories/．．/out",
        "/memories/a\0b",
        "/memoriesX/out",
        "memories/out",
        "/memories/" + "a" * 300,
    ],
)
def test_no_path_leaves_the_memories(place, tmp_path, path):
    tool = MemoryTool(place)
    create(tool)
    for command in ("create", "view", "delete", "rename"):
        with pytest.raises(ToolError, match=r"^Error: "):
            tool.call({"command": command, "path": path, "file_text": "x", "old_path": NOTES, "new_path": path})
    assert not list(tmp_path.rglob("out")) and view(tool, "/memories").endswith(f"/memories\n8B\t{NOTES}")


def test_no_link_is_followed(tmp_path):
    tool = MemoryTool(tmp_path)
    create(tool)
    (outside := tmp_path / "outside").mkdir()
    (outside / "private").write_text("private")
    (tmp_path / "memories/folder").symlink_to(outside)
    (tmp_path / "memories/file").symlink_to(outside / "private")
    for path in ("/memories/folder", "/memories/folder/private", "/memories/folder/new", "/memories/file"):
        for command in ("view", "create", "insert", "delete"):
            with pytest.raises(ToolError, match="link"):
                tool.call({"command": command, "path": path, "file_text": "", "insert_line": 0, "insert_text": "x"})
    assert "private" not in view(tool, "/memories")
    tool.clear_all_memory()
    assert [file.read_text() for file in outside.iterdir()] == ["private"]


def test_sizes_are_capped_secrets_masked_and_mistakes_explained(place, secret):
    tool = MemoryTool(place, max_file=3000, max_view=600)
    create(tool, text="".join(f"line {n}\n" for n in range(1, 300)) + secret)
    start = view(tool)
    following = int(re.search(r"from line (\d+)", start)[1])
    assert len(start) <= 600 and f"\tline {following - 1}\n[Truncated" in start
    assert "REDACTED" in view(tool, view_range=[300, -1])
    for command, cause in [
        ({"command": "insert", "path": NOTES, "insert_line": 0, "insert_text": "x" * 1000}, "limit is 3,000"),
        ({"command": "insert", "path": NOTES, "insert_text": "x"}, "needs `insert_line`"),
        ({"command": "view", "path": 7}, "needs `path`"),
        ({"command": "chmod"}, "one of view"),
        ("view", "JSON object"),
    ]:
        with pytest.raises(ToolError, match=cause):
            tool.call(command)
    assert view(tool) == start
    assert "\tline 8\n" in tool.call({"command": "str_replace", "path": NOTES, "old_str": "line 7\n"})


@pytest.mark.behaviour
@pytest.mark.local
def test_edits_at_the_same_time_are_all_kept(place):
    create(MemoryTool(place), text="")

    def insert(n):
        MemoryTool(place).call({"command": "insert", "path": NOTES, "insert_line": 0, "insert_text": f"task {n}"})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(insert, range(24)))
    assert sorted(map(int, re.findall(r"task (\d+)", view(MemoryTool(place))))) == list(range(24))


@pytest.mark.behaviour
@pytest.mark.local
def test_idle_files_expire_and_viewed_ones_stay(place, later):
    def wait(seconds):
        later(seconds)
        for file in place.rglob("*.md") if isinstance(place, Path) else ():
            os.utime(file, (time.time(), file.stat().st_mtime - seconds))

    tool = MemoryTool(place, expire_after="100s")
    create(tool)
    create(tool, "/memories/idle.md")
    wait(60)
    view(tool)
    wait(60)
    assert view(tool, "/memories").endswith(f"/memories\n8B\t{NOTES}")


@pytest.mark.behaviour
def test_stored_files_are_versioned_searchable_and_erased(memory):
    tool = AsyncMemoryTool(memory)
    for command in [
        {"command": "create", "path": NOTES, "file_text": "Deploy on Friday"},
        {"command": "str_replace", "path": NOTES, "old_str": "Friday", "new_str": "Monday"},
        {"command": "rename", "old_path": NOTES, "new_path": "/memories/ops/plan.md"},
    ]:
        asyncio.run(tool.call(command))
    (hit,) = memory.recall("deploy", effort="fast")
    assert (hit.text, hit.metadata["path"]) == ("Deploy on Monday", "ops/plan.md")
    assert [change.text for change in memory.history(hit.id)][:2] == ["Deploy on Friday", "Deploy on Monday"]
    asyncio.run(tool.call({"command": "delete", "path": "/memories/ops"}))
    assert memory.records() == [] and memory.verify().ok


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_note_that_a_person_saved_on_windows_reads_the_same(tmp_path, encoding):
    tool = MemoryTool(tmp_path)
    create(tool, text="zoë\ntwo\n")
    clean = view(tool)
    (tmp_path / "memories/NOTES.md").write_bytes("zoë\r\ntwo\r\n".encode(encoding))
    assert view(tool) == clean
