import json

import pytest
from support.samples import ROOT, said, texts

from remanent import Memory, ModelUnavailable, RemanentWarning
from remanent.facts.model import FactModel
from remanent.models import choice, hub
from remanent.text.language import is_foreign

VOLCANOES = {"es": "¿Cómo se forman los volcanes?", "de": "Wie entstehen Vulkane?", "zh": "火山是怎么形成的？"}
ASKED = {
    "es": ("Mi hermana trabaja de enfermera.", "¿Cuál es la profesión de mi hermana?"),
    "de": ("Meine Schwester arbeitet als Pflegerin.", "Welchen Beruf hat meine Schwester?"),
    "zh": ("我姐姐是护士。", "我姐姐做什么工作？"),
}


def memories(language):
    collections = json.loads((ROOT / f"benchmarks/data/notes.{language}.json").read_bytes())
    return [*collections[0]["notes"][:4], *collections[0]["notes"][5:16], ASKED[language][0]]


@pytest.fixture
def offline(monkeypatch, tmp_path):
    def refuse(*_):
        raise ModelUnavailable("The embedding model could not be fetched.")

    monkeypatch.setattr(hub, "download", refuse)
    monkeypatch.setattr(hub, "cache_folder", lambda _: tmp_path / "empty")
    choice._shared_encoder.cache_clear()
    yield
    choice._shared_encoder.cache_clear()


@pytest.mark.parametrize("language", ASKED)
def test_a_space_in_another_language_gets_the_multilingual_model_by_itself(memory, language, monkeypatch):
    english = memory.space("english")
    english.remember("The shed key is under the blue pot")
    english.flush()
    monkeypatch.setattr(FactModel, "logits", lambda _, rows: pytest.fail("The English model ran") if rows else [])
    memory.add(said(*memories(language)))
    assert memory.flush().embedder == "multilingual" and english.status().embedder == "minilm"
    told, question = ASKED[language]
    assert memory.recall(question)[0].text == told
    assert not memory.context(VOLCANOES[language])
    assert memory.facts() == [] and not memory.ask(VOLCANOES[language]).known
    assert memory.reindex().embedder == "multilingual"


@pytest.mark.parametrize("language", ASKED)
def test_without_that_model_ranking_is_by_words_and_scores_are_honest(offline, memory, language):
    memory.add(said(*memories(language)))
    with pytest.warns(RemanentWarning, match="could not be fetched"):
        assert memory.flush().embedder == "minilm"
    word = {"es": "enfermera", "de": "Pflegerin", "zh": "护士"}[language]
    assert texts(memory.context(word).hits)[:1] == [ASKED[language][0]]
    assert not memory.context(VOLCANOES[language])
    assert max(hit.score for hit in memory.recall(VOLCANOES[language])) < 0.5


def test_a_model_that_the_owner_chose_stays_and_one_foreign_letter_changes_nothing(offline, tmp_path):
    with Memory(tmp_path / "chosen", embedder="minilm") as memory:
        memory.add(said(*memories("es")))
    with Memory(tmp_path / "chosen") as memory:
        assert memory.flush().embedder == "minilm"
    with Memory(tmp_path / "default") as memory:
        memory.add(said("Muchas gracias por la carta, que me llegó ayer.", "I live in Ghent."))
        assert memory.flush().embedder == "minilm"
        assert not memory.context(VOLCANOES["es"])


def test_the_profile_of_such_a_space_is_its_pinned_and_most_important_notes(memory):
    first, second, third, *rest = memories("de")
    memory.remember(second, importance=0.9)
    memory.remember(first, pinned=True)
    for text in rest:
        memory.remember(text)
    memory.remember(third, importance=0.8)
    memory.flush()
    assert texts(memory.context().hits)[:3] == [first, second, third]
    assert len(memory.facts()) == 16


@pytest.mark.parametrize(
    "text",
    ["Had pad thai and a café crème with José", "def f(de, la): return de.en(la)", "Zhang Wei (张伟) is my boss"],
)
def test_names_dishes_and_code_are_not_another_language(text):
    assert not is_foreign(text)
