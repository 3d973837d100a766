"""The rule, written in advance, for what a journal keeps."""

import re
from pathlib import Path
from typing import NamedTuple

from remanent.errors import InvalidInput
from remanent.journal.files import disk
from remanent.journal.project import CRITERION

DEFAULT = """\
# What this journal keeps

Keep what the next session needs in order to go on, and can't read from the code.

- Done: work that was finished.
- Decided: choices and constraints that still hold, with their reasons.
- Encountered: problems, their causes, and failed attempts with the reason they failed.
- Pending: work that is left, blocked or put off.

Skip greetings, narration of routine steps, general explanations and offers of help.

## Settings

A language model applies the text above. These two lines hold with or without one.

Never record:
Long memory ceiling: 2000 tokens
"""
_CEILINGS = range(100, 100_001)
_BETWEEN_SENTENCES = r"(\n|(?<=[.!?]) +|(?<=[。！？]))"
_GAP = "[not recorded]"


class Criterion(NamedTuple):
    text: str
    never: list[str]
    """A line that holds one of these phrases is left out."""

    def allows(self, text: str) -> bool:
        return not any(phrase in " ".join(text.casefold().split()) for phrase in self.never)

    def censored(self, text: str, gap: str = _GAP) -> str:
        """Without the sentences that it doesn't allow. Empty if no others are left, or a phrase runs across two."""
        if self.allows(text):
            return text
        parts = re.split(_BETWEEN_SENTENCES, text)
        rest = "".join(filter(self.allows, parts))
        is_usable = rest.strip() and self.allows(rest)
        return "".join(part if self.allows(part) else gap for part in parts) if is_usable else ""


def _settings(text: str, name: str) -> list[str]:
    return re.findall(rf"(?im)^[-*\s]{{0,9}}{name}[* ]*:[* ]*(.*)", text.replace("\xa0", " "))


def read_criterion(folder: Path) -> Criterion:
    text = disk.read_strictly(folder / CRITERION) or DEFAULT
    phrases = (each.strip("\"'“”` \t.") for line in _settings(text, "never record") for each in re.split("[,;]", line))
    never = [" ".join(phrase.casefold().split()) for phrase in phrases if phrase.strip()]
    return Criterion(text.partition("\n## Settings")[0].strip(), never)


def read_ceiling(folder: Path) -> int:
    given = [*_settings(disk.read(folder / CRITERION), "long memory ceiling"), "2000"][0]
    digits = re.sub(r"(?i)tokens?|[,.](?=\d{3}\b)|\s|\.$", "", given)
    if not digits.isdecimal() or len(digits) > 6 or int(digits) not in _CEILINGS:
        raise InvalidInput(f"The ceiling in {CRITERION} is {given[:40]!r}. Give from 100 to 100,000 tokens.")
    return int(digits)
