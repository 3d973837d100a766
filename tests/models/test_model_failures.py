import asyncio

import pytest
from support.samples import WordEmbedder, bytes_in

from remanent import Memory, ModelError, ModelUnavailable, RemanentWarning


class Failing(WordEmbedder):
    """Both a language model and an embedder. While it has an `error`, it raises that, quoting what it was sent."""

    def __init__(self, error):
        super().__init__()
        self.error = error

    def __call__(self, prompt):
        if self.error and "Zanzibar" in prompt:
            raise self.error(f"Bad request: {prompt}")
        return {"facts": []}

    def embed(self, texts):
        self(" ".join(texts))
        return super().embed(texts)


@pytest.mark.parametrize("role", ["llm", "embedder"])
@pytest.mark.parametrize("error", [RuntimeError, ModelError, ModelUnavailable])
def test_a_models_error_puts_no_memory_on_disk(folder, tmp_path, role, error):
    with Memory(folder, key_file=tmp_path / "key", **{role: Failing(error)}) as memory:
        memory.add("I live in Zanzibar.")
        with pytest.warns(RemanentWarning, match=error.__name__):
            failures = memory.flush().failures
        assert failures and "Zanzibar" not in str(failures) and b"Zanzibar" not in bytes_in(folder)


def test_an_error_that_quotes_no_memory_is_shown(folder):
    def llm(prompt):
        raise ConnectionError("Rate limit exceeded")

    with Memory(folder, llm=llm) as memory:
        memory.add("I live in Zanzibar.")
        with pytest.warns(RemanentWarning):
            assert "Rate limit exceeded" in str(memory.flush().failures)


@pytest.mark.behaviour
def test_clearing_a_space_clears_its_failures(location):
    with Memory(location, llm=Failing(RuntimeError)) as memory:
        memory.set_instructions("Be brief.")
        memory.revise_instructions("Use Zanzibar time.")
        assert memory.status().failures
        memory.clear()
        assert memory.status().failures == []


@pytest.mark.parametrize("role", ["llm", "embedder"])
@pytest.mark.parametrize("error", [asyncio.CancelledError, SystemExit, KeyboardInterrupt])
def test_no_error_of_a_model_ends_the_background_work(folder, role, error):
    model = Failing(error)
    with Memory(folder, **{role: model}) as memory:
        memory.add("I live in Zanzibar.")
        with pytest.warns(RemanentWarning, match=f"failed .{error.__name__}"):
            assert memory.flush(timeout=20).pending
        model.error = None
        assert memory.flush(timeout=20).pending == 0


def test_an_interrupt_still_reaches_the_caller(folder):
    with Memory(folder, llm=Failing(KeyboardInterrupt)) as memory, pytest.raises(KeyboardInterrupt):
        memory.plan("Go to Zanzibar")
