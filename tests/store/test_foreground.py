"""Workers let a search pass before they start, but not for ever."""

import threading

from support.samples import WordEmbedder, said

from remanent import Memory
from remanent.jobs import foreground
from remanent.jobs.worker import Worker
from remanent.search.searcher import Searcher


def job_starts_during_a_search(folder, monkeypatch, seconds):
    started, outcome, run = threading.Event(), [], Worker.run

    def search(*arguments):
        memory.add(said("I live in Ghent."))
        outcome.append(started.wait(seconds))
        return original(*arguments)

    original = Searcher.search
    monkeypatch.setattr(Worker, "run", lambda *arguments: (started.set(), run(*arguments)))
    monkeypatch.setattr(Searcher, "search", search)
    with Memory(folder, embedder=WordEmbedder()) as memory:
        memory.flush()
        assert memory.recall("Ghent", effort="fast")
        assert started.wait(30)
    return outcome == [True]


def test_workers_start_once_the_search_is_over(folder, monkeypatch):
    monkeypatch.setattr(foreground, "_MAX_HOLD_BACK_SECONDS", 60)
    assert not job_starts_during_a_search(folder, monkeypatch, 0.5)


def test_a_search_that_goes_on_does_not_starve_them(folder, monkeypatch):
    monkeypatch.setattr(foreground, "_MAX_HOLD_BACK_SECONDS", 0.1)
    assert job_starts_during_a_search(folder, monkeypatch, 30)
