"""Read the labelled coding sessions as the journal's selection sees them: statement by statement."""

from itertools import groupby
from typing import NamedTuple

from remanent.journal.selection.statements import Statement, statements


class Labelled(NamedTuple):
    session: str
    speaker: str
    statement: Statement
    role: str
    leans: bool


def _messages(path):
    """Each as its session, its speaker, and its lines: the label, whether it goes on a paragraph, and the text."""
    found, session = [], ""
    for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
        if line.startswith("= "):
            session = f"{path.stem} {line[2:]}"
        elif line.strip() in ("U", "A"):
            found.append((session, "user" if line[0] == "U" else "assistant", []))
        else:
            label, _, text = line.partition(" ")
            found[-1][2].append((label.lstrip("+"), label[0] == "+", text))
    return found


def _joined(lines):
    """A pasted run keeps its single line breaks."""
    text, last = "", ""
    for label, goes_on, line in lines:
        text += (" " if goes_on else "\n" if label == last == "none" else "\n\n") + line
        last = label
    return text.strip("\n")


def _letters(text):
    return "".join(filter(str.isalpha, text))


def read(path):
    for session, messages in groupby(_messages(path), key=lambda message: message[0]):
        offer = ""
        for _, speaker, lines in messages:
            found, offer = statements(_joined(lines), offer if speaker == "user" else ""), ""
            for statement in found:
                said = _letters(statement.text)
                own = [(label, _letters(text)) for label, _, text in lines if _letters(text)]
                whole = (label for label, letters in own if said.startswith(letters) and len(letters) > len(said) / 3)
                label = next(whole, None) or next((label for label, letters in own if said and said in letters), None)
                if label:
                    yield Labelled(session, speaker, statement, label.rstrip("^"), label.endswith("^"))
                    offer = statement.text if label.startswith("offer") else offer
