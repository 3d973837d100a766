"""Apply, with no LLM, the owner's own words on what is worth keeping."""

import functools
import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from remanent.core.scope import Scope
from remanent.errors import ModelError
from remanent.models.embedder import Floats
from remanent.store import settings
from remanent.text.words import stem, term_ids, terms

_ABOUT_KEEPING = "keep remember store save record note fact worth user thing information detail related mention"
_IGNORED = frozenset(map(stem, f"{_ABOUT_KEEPING} everything anything please".split()))
_EVERYDAY = """food work health family travel money software hobbies housing cars music sport shopping pets education
weather friends"""
_RULING_OUT = re.compile(r"\b(?:not|never|no|nothing|don't|ignore|skip|except|forget|without|leave out)\b")
_BETWEEN_SUBJECTS = re.compile(r",|\b(?:and|or)\b")
_NEARLY = 0.04


def wanted_by(scope: Scope) -> Callable[[str], bool]:
    """A fact is kept if it is about a subject that the criterion asks for, and about none that it rules out."""
    with scope.read() as transaction:
        wanted, unwanted = _subjects(settings.read(transaction, scope.space).get("keep") or "")
    if not wanted and not unwanted:
        return lambda _: True

    # A model's cosines say little by themselves, so a subject must beat the everyday ones that weren't named.
    named = list(map(term_ids, wanted + unwanted))
    everyday = [subject for subject in _EVERYDAY.split() if not any(term_ids(subject) <= each for each in named)]

    @functools.cache
    def vector(text: str) -> Floats:
        return scope.engine.encoder(scope.engine.embedder_name()).embed([text])[0].pooled

    def is_wanted(text: str) -> bool:
        said, closeness = " ".join(_words(text)), np.zeros(len(named) + len(everyday))
        if said:
            with suppress(ModelError):  # without the embedder, only the words count
                closeness += [vector(subject) @ vector(said) for subject in wanted + unwanted + everyday]
        closeness[: len(named)] += [not each.isdisjoint(term_ids(said)) for each in named]  # its very word counts most
        is_close = (closeness > 0) & (closeness >= closeness.max() - _NEARLY)
        asked, refused = is_close[: len(wanted)], is_close[len(wanted) : len(named)]
        return bool((asked.any() or not wanted) and not refused.any())

    return is_wanted


def _subjects(criterion: str) -> tuple[list[str], list[str]]:
    wanted: list[str] = []
    unwanted: list[str] = []
    for sentence in re.split(r"[.;\n]", criterion.lower()):
        asked, *refused = _RULING_OUT.split(sentence, maxsplit=1)
        for subjects, part in ((wanted, asked), (unwanted, "".join(refused))):
            subjects += filter(None, (" ".join(_words(each)) for each in _BETWEEN_SUBJECTS.split(part)))
    return wanted, unwanted


def _words(text: str) -> list[str]:
    return [term.word for term in terms(text) if term.word and stem(term.word) not in _IGNORED]
