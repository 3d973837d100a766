"""An edit of a long record costs the work of the passages that it changed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.samples import WordEmbedder, bytes_in, rare, said, traces

from remanent import Memory
from remanent.search.index import passage_table
from remanent.store import cuts, kv, queries, vectors
from remanent.store.vectors import PASSAGE_BITS
from remanent.text.splitting import MAX_PASSAGE, are_cuts_of, passage_cuts, recut, spans_between
from remanent.working.notes import Notes

PATH = "/memories/notes.md"
NEW = "The heron nests by the weir.\n"
EDITS = {
    "append": lambda lines: [*lines, NEW],
    "prepend": lambda lines: [NEW, *lines],
    "insert": lambda lines: [*lines[:50], NEW, *lines[50:]],
    "change": lambda lines: [*lines[:50], NEW, *lines[51:]],
    "change far apart": lambda lines: [*lines[:5], NEW, *lines[6:-20], NEW, *lines[-20:]],
}


def lines_of(count):
    return [f"Crate {number} holds the {rare(number)} from the cellar.\n" for number in range(count)]


def passages_seen(embedder):
    """Since the last call. The rest are single words."""
    seen, embedder.seen = embedder.seen, []
    return [text for text in seen if " " in text]


def vectors_by_text(memory, id):
    with memory._scope.read() as transaction:
        version = queries.latest(transaction, memory._space, [id])[id]
        spans = dict(enumerate(cuts.spans_of(transaction, memory._space, version), version.seq << PASSAGE_BITS))
        assert vectors.embedded(transaction, memory._space, version.position, version.seq) == spans.keys()
        stored = vectors.of_passages(transaction, memory._space, list(spans))
    return {version.record.text[start:end].strip(): stored[key] for key, (start, end) in spans.items()}


@pytest.fixture
def embedder():
    return WordEmbedder()


@pytest.fixture
def opened(location, embedder):
    with Memory(location, embedder=embedder, background=False) as memory:
        yield memory


def notes_file(memory, lines):
    (notes := Notes(memory)).run({"command": "create", "path": PATH, "file_text": "".join(lines)})
    memory.flush()
    return notes, memory.records(form="file")[0].id


@pytest.mark.behaviour
@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_update_embeds_only_what_changed(opened, embedder, location, edit):
    lines = lines_of(400)
    [record] = opened.add(said("".join(lines), role="assistant"))
    opened.flush()
    before, _ = vectors_by_text(opened, record.id), passages_seen(embedder)
    opened.update(record.id, "".join(edit(lines)))
    opened.flush()
    after = vectors_by_text(opened, record.id)
    assert sorted(seen := passages_seen(embedder)) == sorted(after.keys() - before.keys())
    assert 1 <= len(seen) <= 4 and len(before) > 25
    assert all(after[text] == before[text] for text in after.keys() & before.keys())
    with Memory(location, embedder=embedder, background=False) as another:
        assert NEW.strip() in (hit := another.recall("heron weir")[0]).text and hit.text in after


@pytest.mark.parametrize("size", [100, 1000])
def test_a_line_added_to_a_file_costs_a_few_passages_at_any_size(opened, embedder, monkeypatch, size):
    notes, id = notes_file(opened, lines_of(size))
    analysed, event_days = [], passage_table._event_days
    monkeypatch.setattr(passage_table, "_event_days", lambda text, day: analysed.append(text) or event_days(text, day))
    for number in range(30):
        embedder.seen.clear()
        analysed.clear()
        notes.run({"command": "insert", "path": PATH, "insert_line": size + number, "insert_text": f"{number} {NEW}"})
        opened.flush()
        assert 1 <= len(passages_seen(embedder)) <= 2
        assert opened.recall("heron") and (number == 0 or len(analysed) <= 2)
    assert len(vectors_by_text(opened, id)) <= len(passage_cuts(opened.get(id).text)) + 2


def test_a_change_of_metadata_keeps_the_cuts_of_an_edit(opened, embedder):
    lines = lines_of(100)
    [record] = opened.add(said("".join(lines), role="assistant"))
    opened.update(record.id, "".join([NEW, *lines]))
    opened.flush()
    before, _ = vectors_by_text(opened, record.id), passages_seen(embedder)
    opened.update(record.id, metadata={"room": "cellar"})
    opened.flush()
    assert vectors_by_text(opened, record.id) == before and not passages_seen(embedder)


def test_a_forgotten_line_leaves_no_vector_and_the_rest_keep_theirs(opened, embedder, folder):
    _, id = notes_file(opened, lines_of(200))
    [(_, (pooled, _))] = [each for each in vectors_by_text(opened, id).items() if rare(177) in each[0]]
    passages_seen(embedder)
    opened.forget_matching(rare(177), confirm=True)
    opened.flush()
    assert rare(177) not in "".join(vectors_by_text(opened, id)) and 1 <= len(passages_seen(embedder)) <= 2
    assert pooled not in bytes_in(folder) and not traces(folder, [rare(177)])
    opened.forget(id)
    with opened._scope.read() as transaction:
        assert not transaction.run("SELECT 1 FROM vectors") and not kv.among(transaction, "default", cuts.MARK, [id])


@pytest.mark.parametrize("damaged", [[10], [5, 3], "cuts", None, [0.5]])
def test_damaged_cuts_hide_no_text(opened, damaged):
    _, id = notes_file(opened, lines := lines_of(100))
    opened.update(id, "".join([*lines, NEW]))
    with opened._scope.change() as ledger:
        kv.put(ledger.transaction, "default", f"{cuts.MARK} {id}", [ledger.head, damaged])
    assert NEW.strip() in opened.recall("heron weir")[0].text


PIECES = st.sampled_from(["word ", "A line.\n", "\n\n", " " * 900, "字" * 500, "x" * 70, *lines_of(3), "long " * 100])
TEXTS = st.lists(PIECES, max_size=40).map("".join)


@given(TEXTS, st.lists(st.tuples(st.floats(0, 1), st.integers(0, 1500), TEXTS), max_size=5))
def test_cuts_cover_the_text_after_any_edits(text, edits):
    held = passage_cuts(text)
    for where, removed, added in edits:
        place = int(where * len(text))
        old, text = text, text[:place] + added + text[place + removed :]
        assert are_cuts_of(text, held := recut(old, held, text))
        assert len(text) > MAX_PASSAGE or held == passage_cuts(text)


def test_an_edit_at_a_cut_splits_no_word():
    old = " ".join(map(rare, range(400)))
    for cut in (0, *(held := passage_cuts(old))):
        text = old[:cut] + "un" + old[cut:]
        spans = spans_between(text, recut(old, held, text))
        assert [word for start, end in spans for word in text[start:end].split()] == text.split()
