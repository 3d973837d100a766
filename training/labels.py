"""Read the label files. LABELLING.md has the definitions, and the two written formats.

Labels on other people's text are JSON Lines that point into it by file, row, turn and offsets.
"""

import functools
import gzip
import json
import re
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).parent.parent
RELATION_CODES = {"s": "same", "r": "replaces", "e": "ends", "p": "related", "u": "unrelated"}


@dataclass(eq=False)
class Statement:
    id: str
    span: tuple[int, int]
    category: str
    importance: int
    names: list[tuple[int, int]] = field(default_factory=list)
    needs_question: bool = False
    relations: dict[str, str] = field(default_factory=dict)
    """By the id of the earlier statement."""


@dataclass(eq=False)
class Turn:
    speaker: str
    text: str
    sitting: int = 0
    day: str | None = None
    statements: list[Statement] = field(default_factory=list)
    role_play: bool = False


@dataclass(eq=False)
class Conversation:
    name: str
    turns: list[Turn] = field(default_factory=list)
    questions: list[tuple[str, list[str]]] = field(default_factory=list)
    """Each with the ids of the statements that answer it."""


@dataclass
class Pair:
    """`first` is a statement; `second` is a later one, or a question, for which `label` is "yes" or "no"."""

    group: str
    first: str
    second: str
    label: str


class Sources:
    """The public data sets, in the folder that README.md describes."""

    def __init__(self, folder):
        self._folder = Path(folder)
        self.rows = functools.cache(self._rows)

    def text(self, source, row, turn):
        return self.turn(source, row, turn)[1]

    def turn(self, source, row, turn):
        """A turn's speaker and text."""
        rows = self.rows(source)
        if source == "locomo10":
            said = rows[row[0]]["conversation"][row[1]][turn]
            return said["speaker"], said["text"]
        if source == "topical_chat":
            return ("Alex", "Robin")[turn % 2], rows[row][turn]
        if source == "persona_chat":
            speaker, _, text = rows[row]["turns"][turn].partition(": ")
            return "Alex" if speaker == "User 1" else "Robin", text
        if source.startswith("longmemeval"):
            return rows[row][turn]["role"], rows[row][turn]["content"]
        said = rows[row]["turns"][turn]
        return said.get("role", "user"), said["text"]

    def _rows(self, source):
        if source == "fact_cases_tune":
            return json.loads((ROOT / "benchmarks/data/fact_cases_tune.json").read_bytes())
        if source == "locomo10":
            return json.loads((self._folder / "locomo10.json").read_bytes())
        if source.startswith("longmemeval"):
            samples = json.loads(gzip.decompress((self._folder / f"{source}.json.gz").read_bytes()))
            return {
                id: session
                for sample in samples
                for id, session in zip(sample["haystack_session_ids"], sample["haystack_sessions"], strict=True)
            }
        with gzip.open(self._folder / f"{source}.jsonl.gz") as lines:
            return list(map(json.loads, lines))


def conversations(path, sources):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [_referenced(json.loads(line), sources) for line in lines] if path.suffix == ".jsonl" else _written(lines)


def pairs(path, sources):
    lines = path.read_text(encoding="utf-8").splitlines()
    if path.suffix == ".jsonl":
        return [_referenced_pair(json.loads(line), sources) for line in lines]
    found, labels = [], RELATION_CODES | {"y": "yes", "n": "no"}
    for code, text in ((line[0], line[2:].strip()) for line in lines if line.strip()):
        if code == "=":
            group = f"{path.stem} {text}"
        elif code == "o":
            first = text
        else:
            found.append(Pair(group, first, text, labels[code]))
    return found


def _referenced_pair(item, sources):
    """Each side is our own text, or [row, turn, start, end]."""
    first, second = (
        side if isinstance(side, str) else sources.text(item["source"], *side[:2])[slice(*side[2:])]
        for side in (item["first"], item["second"])
    )
    return Pair(item["group"], first, second, item["label"])


def _referenced(item, sources):
    conversation = Conversation(item["name"], questions=[tuple(each) for each in item.get("questions", ())])
    for sitting, part in enumerate(item["sittings"]):
        for number in part["turns"]:
            speaker, text = sources.turn(item["source"], part["row"], number)
            marks = part.get("labels", {}).get(str(number), {})
            statements = [Statement(**each) for each in marks.get("statements", ())]
            text = text[: marks.get("read_up_to")]
            conversation.turns.append(Turn(speaker, text, sitting, None, statements, marks.get("role_play", False)))
    return conversation


def _written(lines):
    found, sitting, day = [], 0, None
    for line in filter(None, map(str.strip, lines)):
        if line[0] == "=":
            found.append(Conversation(line[1:].strip()))
        elif line[0] == "@":
            sitting, day = sitting + 1, line[1:].strip()
        elif line[0] == "?":
            question, ids = line[1:].rsplit("->", 1)
            found[-1].questions.append((question.strip(), [id for id in re.findall(r"\w+", ids) if id != "none"]))
        elif line[0] != "#":
            who, marked = line.split(": ", 1)
            speaker = {"U": "user", "A": "assistant"}.get(who.rstrip("!"), who.rstrip("!"))
            text, statements = _unmarked(marked.replace("\\n", "\n"))
            found[-1].turns.append(Turn(speaker, text, sitting, day, statements, who.endswith("!")))
    return found


def _unmarked(marked):
    """A written message's plain text, and its statements."""
    text, *parts = re.split(r"(?s)\[\[([^|\]]*)\|(.*?)\]\]", marked)
    statements = []
    for head, words, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        id, kind, *flags = head.split()
        start, names = len(text), []
        for number, piece in enumerate(re.split(r"[{}]", words)):
            names += [(len(text), len(text) + len(piece))] * (number % 2)
            text += piece
        relations = {old: RELATION_CODES[flag[0]] for flag in flags if ":" in flag for old in flag[2:].split(",")}
        statements.append(Statement(id, (start, len(text)), kind[:-1], int(kind[-1]), names, "q" in flags, relations))
        text += after
    return text, statements
