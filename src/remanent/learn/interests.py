"""Apply, with no language model, the user's own words on what is worth keeping."""

import re
from collections.abc import Callable

import numpy as np

from remanent.claims import cues
from remanent.claims.words import stems
from remanent.language.words import stem, terms
from remanent.learn.senses import Senses

_ABOUT_KEEPING = stems(cues.ABOUT_KEEPING)
_NEARLY = 0.04


def wanted_by(criterion: str | None, senses: Senses) -> Callable[[str], bool]:
    """A fact is kept if it is about a subject that the criterion asks for, and about none that it rules out."""
    wanted, unwanted = _subjects(criterion or "")
    if not wanted and not unwanted:
        return lambda _: True

    # A model's cosines say little by themselves, so a subject must beat the everyday ones that weren't named.
    named = [stems(subject.split()) for subject in wanted + unwanted]
    everyday = [subject for subject in cues.EVERYDAY_SUBJECTS if not any(stem(subject) in each for each in named)]
    subjects = wanted + unwanted + everyday

    def is_wanted(text: str) -> bool:
        said = _words(text)
        closeness = senses.cosines([" ".join(said)], subjects)[0] if said else np.zeros(len(subjects))
        closeness[: len(named)] += [not each.isdisjoint(stems(said)) for each in named]  # its very word counts most
        is_close = (closeness > 0) & (closeness >= closeness.max() - _NEARLY)
        asked, refused = is_close[: len(wanted)], is_close[len(wanted) : len(named)]
        return bool((asked.any() or not wanted) and not refused.any())

    return is_wanted


def _subjects(criterion: str) -> tuple[list[str], list[str]]:
    wanted: list[str] = []
    unwanted: list[str] = []
    for sentence in re.split(r"[.;\n]", criterion.lower()):
        asked, *refused = cues.RULING_OUT.split(sentence, maxsplit=1)
        for subjects, part in ((wanted, asked), (unwanted, "".join(refused))):
            subjects += filter(None, (" ".join(_words(each)) for each in cues.BETWEEN_SUBJECTS.split(part)))
    return wanted, unwanted


def _words(text: str) -> list[str]:
    return [term.word for term in terms(text) if term.word and stem(term.word) not in _ABOUT_KEEPING]
