import pytest
from support.samples import WordEmbedder, notes, said, texts
from support.scripted import scripted_server

from remanent import EmbedderMismatch, Memory, ModelUnavailable, RemanentWarning

pytestmark = pytest.mark.behaviour


def test_one_failed_vector_loses_nothing(location):
    embedder = WordEmbedder(refuses="walrus")
    with Memory(location, embedder=embedder, background=False) as memory:
        for animal in ("otter", "walrus", "puffin"):
            memory.remember(f"saw a {animal}", kind="episodic")
        with pytest.warns(RemanentWarning, match="Nothing is lost"):
            status = memory.flush()
        assert status.pending and "refused" in status.failures[0]
        assert {"saw a otter", "saw a puffin"} <= set(embedder.seen)
        for animal in ("otter", "walrus", "puffin"):
            assert memory.recall(animal, effort="fast")[0].text == f"saw a {animal}"
        embedder.refuses = None
        assert memory.flush().pending == 0


@pytest.mark.parametrize("content", [None, b"another model"])
def test_without_the_model_writes_and_word_search_work_and_the_user_is_told(location, tmp_path, monkeypatch, content):
    if content:
        (tmp_path / "model_quantized.onnx").write_bytes(content)
    monkeypatch.setenv("REMANENT_MODEL_DIR", str(tmp_path))
    with Memory(location) as memory:
        memory.add(said(*notes(12)))
        with pytest.warns(RemanentWarning, match="REMANENT_MODEL_DIR"):
            assert "passport" in memory.recall("When does my passport run out?")[0].text
            assert "passport" in memory.context("When does my passport run out?").text


def test_another_model_of_the_same_size_is_noticed(location):
    with Memory(location) as memory:
        memory.remember("anything")
    with pytest.raises(EmbedderMismatch, match="reindex"):
        Memory(location, embedder=WordEmbedder())


def test_a_model_swapped_under_the_same_name_is_noticed(location):
    with Memory(location, embedder=WordEmbedder("a")) as memory:
        memory.remember("the otter swims")
        memory.flush()
    impostor = WordEmbedder("b")
    impostor._vector, impostor.name = WordEmbedder("b")._vector, "a"
    with Memory(location, embedder=impostor) as memory:
        with pytest.warns(RemanentWarning, match="not the one"):
            assert "meaning" not in memory.recall("otter")[0].why
        memory.reindex(impostor)
        assert "meaning" in memory.recall("otter")[0].why


def test_reindexing_resumes_after_a_stop(location):
    def stop_halfway(done, total):
        if done:
            raise KeyboardInterrupt

    everything = [f"{note} ({copy})" for copy in range(5) for note in notes(300)]
    with Memory(location, embedder=WordEmbedder("old")) as memory:
        memory.add(said(*everything, role="assistant"))
        memory.flush()
        first = WordEmbedder("new")
        with pytest.raises(KeyboardInterrupt):
            memory.reindex(first, progress=stop_halfway)
    second = WordEmbedder("new")
    with Memory(location, embedder=second) as memory:
        assert (memory.reindex().pending, memory.status().embedder) == (0, "new")
        assert "meaning" in memory.recall("my passport")[0].why
    before, after = ({text for text in model.seen if text.endswith(")")} for model in (first, second))
    assert 0 < len(after) < len(before | after) == len(everything)


def test_a_switch_to_a_model_that_does_not_work_changes_nothing(location):
    with Memory(location) as memory:
        memory.remember("anything")
        with pytest.raises(ModelUnavailable):
            memory.reindex("openai:missing@http://127.0.0.1:9/v1")
        assert memory.flush().embedder == "minilm"


def test_an_openai_compatible_endpoint(location, monkeypatch):
    def answer(request):
        vectors = WordEmbedder().embed(request.body["input"])
        return {
            "data": [{"index": index, "embedding": list(vector[:100])} for index, vector in enumerate(vectors)][::-1]
        }

    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-openai")
    with scripted_server(answer) as server:
        with Memory(location, embedder=f"openai:tiny@{server.url}/v1") as memory:
            memory.add(said(*notes(12), "my password is Xk29!vvq7"))
            memory.flush()
        with Memory(location) as memory:
            best = memory.recall("my passport")[0]
    assert "passport" in best.text and "meaning" in best.why
    sent = repr([(request.body, dict(request.headers)) for request in server.requests])
    assert "Xk29" not in sent and "meant-for-openai" not in sent


def test_a_multilingual_sentence_transformer(location):
    pytest.importorskip("sentence_transformers")
    facts = ["Mein Hund heißt Bruno", "Je travaille comme infirmière", "我每天早上喝绿茶", "El coche es rojo"]
    model = "sentence-transformers:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    with Memory(location, embedder=model) as memory:
        for fact in facts:
            memory.remember(fact)
        memory.flush()
        questions = ["What is my dog called?", "What is my job?", "What do I drink?", "What colour is the car?"]
        assert texts(memory.recall(question)[0] for question in questions) == facts
