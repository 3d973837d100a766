import json
from dataclasses import asdict

import pytest
import zstandard
from support.samples import said, texts

from remanent import InvalidInput
from remanent.api.operations import jsonable

MARCH = 1709543700.25  # 2024-03-04 09:15 UTC


def node(parent, role, *parts, at=MARCH, kind="text", **fields):
    content = {"content_type": kind, "parts": list(parts)}
    return {"parent": parent, "message": {"author": {"role": role}, "create_time": at, "content": content, **fields}}


def chatgpt(id, *lines, **fields):
    nodes = {"0": {"parent": None, "message": None}}
    for step, line in enumerate(lines):
        nodes[str(step + 1)] = node(str(step), ("user", "assistant")[step % 2], line)
    return {"conversation_id": id, "title": "Trip", "current_node": str(len(lines)), "mapping": nodes, **fields}


CLAUDE = {
    "uuid": "c1",
    "name": "Move",
    "created_at": "2024-03-04T09:00:00Z",
    "chat_messages": [
        {"uuid": "m1", "sender": "human", "text": "We moved", "content": [], "created_at": "2024-03-04T09:15:00.1Z"},
        {
            "uuid": "m2",
            "sender": "assistant",
            "text": "Hmm. Where to?",
            "content": [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "Where to?"}],
        },
    ],
}


def test_chatgpt_gives_the_branch_on_screen_and_counts_the_rest(memory, saved):
    nodes = {
        "last": node("tool", "assistant", 'In \ue200entity\ue202["city","Ghent",0]\ue201.\ue200cite\ue202t0\ue201'),
        "root": {"parent": None, "message": None},
        "hidden": node("root", "user", "context", at=None, metadata={"is_visually_hidden_from_conversation": True}),
        "ask": node("hidden", "user", {"asset_pointer": "file-1"}, {"text": "Where is this?"}, at=None),
        "old": node("ask", "assistant", "In Paris."),
        "think": node("ask", "assistant", kind="thoughts"),
        "bio": node("think", "assistant", "Lives in Ghent.", recipient="bio"),
        "tool": node("bio", "tool", "Model set context updated."),
    }
    chat = {"id": "c", "title": "Photo", "create_time": MARCH - 86_400, "current_node": "last", "mapping": nodes}
    report = memory.import_from(saved("anything", [chat, chatgpt("private", "Hush", is_do_not_remember=True)]))

    assert [(r.form, r.speaker, r.text, r.at.day, r.origin) for r in memory.records()] == [
        ("message", "user", "Where is this?", 3, "import"),
        ("note", None, "Lives in Ghent.", 4, "import"),
        ("message", "assistant", "In Ghent.", 4, "import"),
    ]
    assert len(memory.records(thread="c")) == 2
    assert (report.format, report.added) == ("chatgpt", 3)
    assert report.skipped == {
        "reasoning or hidden context": 2,
        "edited or regenerated since": 1,
        "system or tool message": 1,
        "marked not to be remembered": 1,
    }


def test_chatgpt_without_a_current_node_takes_the_newest_leaf_and_survives_a_loop(imported):
    nodes = {"a": node("b", "user", "Ask"), "b": node("a", "user", "Loop"), "new": node("a", "assistant", "New")}
    nodes["old"] = node("a", "assistant", "Old", at=MARCH - 5)
    assert [text for _, text, _ in imported("c.json", [{"title": "", "mapping": nodes}])] == ["Loop", "Ask", "New"]


def test_shards_as_a_zip_then_unpacked_and_grown(memory, saved):
    export = {
        "conversations-000.json": [chatgpt("a", "One", "Two")],
        "conversations-001.json": [chatgpt("b", "One")],
        "message_feedback.json": [{"conversation_id": "a", "content": "{}", "create_time": MARCH}],
        "chat.html": "<html>",
        "__MACOSX/._conversations-000.json": b"\0\0",
    }
    assert memory.import_from(saved("export.zip", export)).added == 3
    export["conversations-001.json"] = [chatgpt("b", "One", "More", title="Renamed")]
    folder = [saved(f"unpacked/{name}", content) for name, content in export.items()][0].parent  # noqa: RUF015
    report = memory.import_from(folder)
    assert (report.format, report.added, report.already_there) == ("chatgpt", 1, 3)


def test_claude_conversations_and_memories(imported):
    memories = [{"conversations_memory": "**Work**\nRuns a bakery.", "project_memories": {"p": "Opens in May."}}]
    found = imported(
        "export.zip", {"conversations.json": [CLAUDE], "memories.json": memories, "users.json": [{"a": 1}]}
    )
    assert found[:2] == [("user", "We moved", "2024-03-04 09:15"), ("assistant", "Where to?", "2024-03-04 09:15")]
    assert [text for _, text, _ in found[2:]] == ["**Work**\nRuns a bakery.", "Opens in May."]


@pytest.mark.parametrize(("leaf", "kept"), [({"current_leaf_message_uuid": "old"}, "Porto"), ({}, "Ghent")])
def test_claude_gives_the_branch_on_screen_or_else_the_newest(memory, saved, leaf, kept):
    messages = [
        {"uuid": id, "sender": "human", "text": text, "parent_message_uuid": "0-0", "created_at": f"2024-03-0{day}"}
        for id, text, day in (("new", "Ghent", 5), ("old", "Porto", 4))
    ]
    report = memory.import_from(saved("c.json", [CLAUDE | {"chat_messages": messages} | leaf]))
    assert (texts(memory.records()), report.skipped) == ([kept], {"edited or regenerated since": 1})


def test_claudes_memory_files_are_stored_and_an_unknown_list_is_counted(memory, saved):
    file = {
        "path": "/people/ida.md",
        "content": "---\nkind: person\n---\n- Rows on Sundays",
        "updated_at": "2025-01-02",
    }
    report = memory.import_from(saved("m.json", {"memory_files": [file], "dreams": [{"a": 1}, {"a": 2}]}))
    assert [(record.text, record.at.year) for record in memory.records()] == [("ida\nRows on Sundays", 2025)]
    assert (report.skipped, *report.examples.values()) == ({"in a list that isn't read": 2}, "m.json, dreams")


@pytest.mark.parametrize(
    "marker",
    [
        *("【6†source】", " 【4:0†plan.pdf】【4:1†plan.pdf】", "&#8203;``【oaicite:0】``&#8203;"),
        *(" :contentReference[oaicite:2]{index=2}", " citeturn0search1turn0news4", "\ue204 \ue200cite\ue202t0\ue201"),
    ],
)
def test_citation_markers_leave_a_reply(imported, marker):
    rows = imported("c.json", [chatgpt("a", "What is 【1†x】?", f"【Note】 It opens at nine{marker}.")])
    assert [text.replace(" .", ".") for _, text, _ in rows] == ["What is 【1†x】?", "【Note】 It opens at nine."]


def libre(id, parent, text, by_user, **fields):
    sender = "User" if by_user else "GPT-4"
    return {
        "messageId": id,
        "parentMessageId": parent,
        "sender": sender,
        "text": text,
        "isCreatedByUser": by_user,
    } | fields


@pytest.mark.parametrize("is_recursive", [False, True])
def test_librechat(memory, saved, is_recursive):
    parts = [{"type": "think", "think": "Hmm"}, {"type": "text", "text": {"value": "Try Ghent."}}]
    ask = libre("a", "0-0", "Where to?", True, createdAt="2024-03-04T09:15:00Z")
    replies = [
        libre("b", "a", "Try Paris.", False, createdAt="2024-03-04T09:16:00Z"),
        libre("c", "a", "", False, content=parts),
    ]
    listed = {"messagesTree": [ask | {"children": replies}]} if is_recursive else {"messages": [ask, *replies]}
    report = memory.import_from(saved("c.json", {"conversationId": "t", "title": "Trip"} | listed))
    assert (report.format, report.skipped) == ("librechat", {"edited or regenerated since": 1})
    assert [(r.speaker, r.text) for r in memory.records(thread="t")] == [
        ("user", "Where to?"),
        ("assistant", "Try Ghent."),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "sender,text,isCreatedByUser\nAda,Hi,TRUE\nGPT-4,Hello,false\n",
        [libre("a", None, "Hi", True), libre("b", "a", "Hello", False)],
        [*said("Hi"), {"role": "assistant", "name": "Max", "content": "Hello"}],
    ],
)
def test_a_model_with_a_name_is_the_assistant(imported, content):
    rows = imported("chat.csv" if isinstance(content, str) else "chat.json", content)
    assert [row[:2] for row in rows] == [("user", "Hi"), ("assistant", "Hello")]


def test_open_webui(memory, saved):
    folded = '<details type="reasoning" done="true">\n<summary>Thought</summary>\n> Hmm\n</details>\nTry Ghent.'
    messages = {
        "a": {"parentId": None, "role": "user", "content": "Where to?", "timestamp": 1709543700},
        "b": {"parentId": "a", "role": "assistant", "content": folded, "model": "llama3", "timestamp": 1709543701},
        "c": {"parentId": "a", "role": "assistant", "content": "Try Paris.", "timestamp": 1709543702},
    }
    chat = {"id": "t", "title": "Trip", "chat": {"history": {"currentId": "b", "messages": messages}, "messages": []}}
    report = memory.import_from(saved("chat-export.json", [chat]))
    assert (report.format, report.skipped) == ("open-webui", {"edited or regenerated since": 1})
    assert [(r.speaker, r.text) for r in memory.records(thread="t")] == [
        ("user", "Where to?"),
        ("assistant", "Try Ghent."),
    ]
    assert memory.import_from(saved("moved.json", [chat | {"id": "u"}])).already_there == 2


def test_a_manifest_stands_for_the_archives_beside_it(memory, saved):
    links = [{"url": f"https://example.com/x/{name}-000.zip?sig=1"} for name in ("conversations", "projects")]
    manifest = saved("manifest.json", {"files": links})
    with pytest.raises(InvalidInput, match=r"Download conversations-000\.zip"):
        memory.import_from(manifest)
    saved("conversations-000.zip", {"conversations.json": [CLAUDE]})
    report = memory.import_from(manifest)
    assert (report.format, report.added) == ("claude.ai", 2)
    assert report.examples == {"in the manifest, but not downloaded": "projects-000.zip"}
    assert memory.import_from(manifest.parent).already_there == 2


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def test_a_claude_code_transcript_that_is_still_being_written(memory, saved):
    def line(id, role, content, **fields):
        said = {"message": {"role": role, "content": content}, "timestamp": "2024-03-04T09:15:00Z"}
        return {"type": role, "uuid": id, "parentUuid": None, "sessionId": "s", **said, **fields}

    whole = lines(
        line("a", "user", "Fix the footer"),
        line("b", "user", "Caveat", isMeta=True),
        line("c", "user", [{"type": "tool_result", "tool_use_id": "t", "content": "ok"}]),
        line("d", "assistant", [{"type": "text", "text": "Fixed"}]),
    )
    report = memory.import_from(saved("s.jsonl", whole[:-20]))
    assert report.format == "claude-code"
    assert report.skipped == {"tool call or result": 1, "the agent's bookkeeping": 1, "unfinished last line": 1}
    assert memory.import_from(saved("s.jsonl", whole)).added == 1
    assert texts(memory.records(thread="claude-code/s")) == ["Fix the footer", "Fixed"]


def test_a_compressed_codex_transcript(imported):
    payloads = [("session_meta", {"id": "s"}), ("event_msg", {"type": "user_message", "message": "Fix it"})]
    whole = lines(*({"timestamp": "2024-03-04T09:15:00Z", "type": kind, "payload": each} for kind, each in payloads))
    assert imported("r.jsonl.zst", zstandard.compress(whole.encode())) == [("user", "Fix it", "2024-03-04 09:15")]


def test_a_log_with_a_type_and_a_session_is_no_transcript(imported):
    log = lines({"type": "human", "sessionId": "s", "text": "Hi", "timestamp": 1709543700000})
    assert imported("log.jsonl", log) == [("user", "Hi", "2024-03-04 09:15")]


def test_mem0_keeps_both_texts_of_an_updated_memory(memory, saved):
    row = {"id": "1", "memory": "Lives in Porto", "hash": "h", "created_at": "2024-03-04T01:15-08:00", "user_id": "ada"}
    report = memory.import_from(saved("a.json", {"results": [row, row | {"id": "2", "expiration_date": "2020-01-01"}]}))
    assert (report.format, report.added, report.skipped) == ("mem0", 1, {"expired": 1})
    later = saved("b.json", [row | {"memory": "Lives in Ghent"}])
    assert [memory.import_from(later).added for _ in range(2)] == [1, 0]
    first, second = memory.records()
    assert (first.at.isoformat(), first.metadata) == ("2024-03-04T01:15:00-08:00", {"user_id": "ada"})
    assert (second.text, second.kind) == ("Lives in Ghent", "semantic")


def test_the_mcp_memory_servers_file(memory, saved):
    entity = {"type": "entity", "name": "Ada_Roy", "entityType": "person", "observations": ["Likes tea"]}
    relation = {"type": "relation", "from": "Ada_Roy", "to": "Acme", "relationType": "worksAt"}
    assert memory.import_from(saved("memory.json", lines(entity, relation).strip())).format == "mcp-memory"
    entity["observations"].insert(0, "Has a cat")
    memory.import_from(saved("graph.json", {"entities": [entity], "relations": [relation]}))
    assert texts(memory.records()) == ["Ada Roy: Likes tea", "Ada Roy works at Acme", "Ada Roy: Has a cat"]


def test_our_own_plain_export(memory, saved):
    memory.add(said("Hello", name="Ada", metadata={"n": 1}), thread="t", at="2024-03-04T09:15+01:00")
    note = memory.remember("Run make first", kind="procedural", at="2023-01-01", ttl="30d")
    rows = [*map(asdict, memory.records()), asdict(note) | {"id": "x", "sources": [note.id]}]
    path = saved("export.jsonl", "\n".join(json.dumps(row, default=jsonable) for row in rows))

    report = memory.space("other").import_from(path)
    assert (report.format, report.skipped) == ("remanent", {"derived from other records": 1})
    for old, new in zip(memory.records(), memory.space("other").records(), strict=True):
        assert asdict(new) == asdict(old) | {"id": new.id, "origin": "import"}
    assert memory.import_from(path).already_there == 2
