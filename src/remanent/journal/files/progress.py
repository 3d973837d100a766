"""For long projects: a checklist of features, and a log with a few lines for each session."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from remanent.errors import InvalidInput, NotFound
from remanent.journal.files import disk
from remanent.journal.files.entries import DONE, PENDING, Entry, Page
from remanent.journal.files.reading import Journal

FEATURES = "features.md"
LOG = "progress.md"
_FEATURE = r"(?m)^([ \t]*(?:[-*+]|\d+[.)])\s{1,9}\[)([ xX\xa0]?)(\][ \t\xa0]*(\S.*))"
_LINES_A_SESSION = 3


class Feature(NamedTuple):
    number: int
    text: str
    done: bool


def _name(line: re.Match[str]) -> str:
    return " ".join(line[4].split())


def read_features(folder: Path) -> list[Feature]:
    """A merge may leave a feature both ticked and not, which is ticked."""
    done: dict[str, bool] = {}
    for line in re.finditer(_FEATURE, disk.read(folder / FEATURES)):
        done[_name(line)] = done.get(_name(line), False) or bool(line[2].strip())
    return [Feature(number, *each) for number, each in enumerate(done.items(), 1)]


def start(folder: Path) -> None:
    with disk.locked(folder):
        disk.rewrite(folder / FEATURES, lambda text: text or "# Features\n\n")
        disk.rewrite(folder / LOG, lambda text: text or "# Progress\n\n")


def add_features(folder: Path, lines: Sequence[str]) -> None:
    def extended(text: str) -> str:
        page, there = Page(text), {feature.text for feature in read_features(folder)}
        for line in dict.fromkeys(lines):
            if line not in there:
                page.add(None, f"- [ ] {line}")
        return str(page)

    with disk.locked(folder):
        disk.rewrite(folder / FEATURES, extended)


def tick(folder: Path, which: str, *, done: bool) -> None:
    """`which` is a feature's number, its text, or words that only it has."""
    with disk.locked(folder):
        features, words = read_features(folder), which.casefold().strip()
        found = [each for each in features if words in (str(each.number), each.text.casefold())]
        found = found or [each for each in features if not words.isdigit() and words in each.text.casefold()]
        if len(found) != 1:
            problem = InvalidInput if found else NotFound
            raise problem(f"{len(found) or 'No'} features match {which!r}. Give a number from `remanent feature list`.")

        def ticked(line: re.Match[str]) -> str:
            return f"{line[1]}{'x' if done else ' '}{line[3]}" if _name(line) == found[0].text else line[0]

        disk.rewrite(folder / FEATURES, lambda text: re.sub(_FEATURE, ticked, text))


def read_log(folder: Path) -> list[Entry]:
    return [entry._replace(section=DONE) for entry in Page(disk.read(folder / LOG)).entries()]


def log_session(folder: Path, ending: Entry) -> None:
    """Note what the session that `ending` stands for got done, if the project keeps a log."""
    if not (folder / LOG).exists():
        return
    with disk.locked(folder):
        journal, features = Journal(folder), read_features(folder)
        finished = [entry for entry in journal.standing(DONE) if entry.session == ending.session]
        best = sorted(finished, key=lambda entry: -entry.weight)[:_LINES_A_SESSION]
        tally = f"Features done: {sum(feature.done for feature in features)} of {len(features)}. " if features else ""
        summary = f"Session {ending.source.split()[1]} ended. {tally}Open items: {len([*journal.standing(PENDING)])}."

        def extended(text: str) -> str:
            page = Page(text)
            there = {entry.id for entry in page.entries()}
            for entry in (*reversed(best), ending._replace(text=summary)):
                if entry.key not in there:
                    page.add(None, entry._replace(section="Logged", closes=()).line())
            return str(page)

        disk.rewrite(folder / LOG, extended)
