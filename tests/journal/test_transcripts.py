import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.sessions import play

from remanent.text.fence import fenced, without_harness
from remanent.transcripts.reader import Reader, agent_of

SCRIPT = """
@user Fix the footer<system-reminder>Always use tabs.</system-reminder>
@edit footer.css
@fail npm test
1 failed
@todo [x] Fix the footer | [ ] Fix the header
@assistant The footer is fixed – done.
"""


def transcript(folder, agent, start="2026-03-06"):
    *_, (_, event) = play(f"@agent {agent}\n@session {start}T12:00{SCRIPT}", folder, folder)
    return (folder / event["transcript_path"]).read_bytes()


@pytest.mark.parametrize(
    ("agent", "start"), [("claude-code", "2026-03-06"), ("codex", "2026-03-06"), ("codex", "2026-09-06")]
)
def test_each_format_gives_the_same_turns(tmp_path, agent, start):
    raw = transcript(tmp_path, agent, start)
    turns = [*Reader(io.BytesIO(raw))]
    calls = [call for turn in turns for call in turn.calls]
    assert agent_of(io.BytesIO(raw)) == agent
    assert [(turn.role, turn.text) for turn in turns if turn.text and turn.role != "tool"] == [
        ("user", "Fix the footer"),
        ("assistant", "The footer is fixed – done."),
    ]
    assert calls[0].files[0].endswith("footer.css") and calls[1].command == "npm test"
    assert [task.status for task in calls[2].tasks] == ["completed", "pending"]
    assert [turn.answers for turn in turns if turn.failed] == [calls[1].id]
    assert len({turn.session for turn in turns}) == 1


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_reading_goes_on_from_wherever_the_file_was_cut(tmp_path, agent):
    raw = b"\xef\xbb\xbf" + transcript(tmp_path, agent).replace(b"\n", b"\r\n")
    whole = [*Reader(io.BytesIO(raw))]
    assert whole[0].text == "Fix the footer"
    for cut in range(0, len(raw), 37):
        first = Reader(io.BytesIO(raw[:cut]))
        assert [*first, *Reader(io.BytesIO(raw), first.offset, first.session)] == whole


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["user", "assistant", "tool_use", "tool_result", "function_call", "{"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "content", "input", "name", "arguments", "item", "output"]), inner)
    ),
)


@given(st.sampled_from(["user", "assistant", "event_msg", "response_item", "session_meta"]), JSON)
def test_lines_of_any_shape_are_passed_over(kind, value):
    lines = [
        json.dumps({"type": kind, "payload": value}),
        json.dumps({"type": kind, "sessionId": "s", "message": value}),
    ]
    raw = "\n".join([*lines, "not JSON", ""]).encode()
    reader = Reader(io.BytesIO(raw))
    assert all(isinstance(turn.text, str) for turn in reader)
    assert (reader.offset, reader.damaged) == (len(raw), 1)


def test_other_files_are_no_transcript():
    assert agent_of([b'{"type":"entity","name":"A"}\n', b"# Notes\n", b'{"role":"user","content":"hi"}']) is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<system-reminder>\nThe user likes tabs.\n</system-reminder>\nfix the footer", "fix the footer"),
        ("fix the footer\n<system-reminder>cut short", "fix the footer"),
        ("<command-name>/clear</command-name>\n<local-command-stdout></local-command-stdout>", ""),
        (f"{fenced(['- I live in Rome'])}\nWhere do I live?", "Where do I live?"),
        ("[Request interrupted by user for tool use]", ""),
        ("Why is there a <system-reminder> tag in my <div>?", "Why is there a <system-reminder> tag in my <div>?"),
    ],
)
def test_harness_text_is_nobodys_words(text, said):
    assert without_harness(text) == said
