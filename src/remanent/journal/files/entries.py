"""A journal's lines and pages, as capture writes them and as people edit them.

    - 2026-03-06 14:21 Text. [agent session speaker] <!-- section weight turn key closes key… -->

The comment, which a Markdown viewer hides, is all that sets a captured line apart from one that a person typed.
"""

import re
from typing import NamedTuple

from remanent.text.fence import one_line
from remanent.transcripts.identity import SESSION_DIGITS, digest

DONE, DECIDED, ENCOUNTERED, PENDING = SECTIONS = ("Done", "Decided", "Encountered", "Pending")
TOOLS = "tools"
GOAL = "Goal: "
"""Starts the line of a user's request, which is filed under Encountered."""
MAX_LINE = 280
BY_HAND = 6
"""The weight of a line that a person wrote. A selector's go from 1 to 5."""

_ITEM_END = re.compile(r"\n(?![ \t]+[^\s*+-])")
_START = re.compile(r"(?:[-*+•] |\d{1,3}[.)] )?(?:\[([ xX])\] )?(?:\[?(\d{4}-\d\d-\d\d)\]?(?: (\d\d:\d\d))?:? )?")
_TAG = re.compile(r"(?:\[([^\[\]]{1,80})\]([^\[<]*))?<!-- ([a-z]+) (\d) (\w+) (\w+)(?: closes ([\w ]+))? -->")
_CLOSES = re.compile(r"closes ([\w ]+) -->")
_ACTIVE_MARKUP = r"(?i)<(?=!--|(?:img|script|iframe|style|svg|a|details|h\d)\b)"


def plain_line(text: str, most: int = MAX_LINE) -> str:
    """One short line that can't pass for a heading, a comment of ours, an image or the end of a fence."""
    line = one_line(text).lstrip("#>~=- ").replace("-->", "→").replace("![", "[").replace("```", "`")
    line = re.sub(_ACTIVE_MARKUP, "‹", line) if "<" in line else line
    return line if len(line) <= most else f"{line[:most].rpartition(' ')[0] or line[: most - 1]}…"


class Entry(NamedTuple):
    section: str
    text: str
    day: str
    time: str = ""
    source: str = ""
    weight: int = BY_HAND
    turn: str = ""
    born: str = ""
    """Its key when it was written, which an edit doesn't change."""
    closes: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return digest(f"{self.day} {self.text}")

    @property
    def id(self) -> str:
        return self.born or self.key

    @property
    def is_untouched(self) -> bool:
        return self.born == self.key

    @property
    def session(self) -> str:
        return self.turn[:SESSION_DIGITS]

    @property
    def speaker(self) -> str:
        return self.source.rpartition(" ")[2]

    def told_from(self, twin: "Entry") -> "Entry":
        """A line is known by its day and text, so one that says something new in the same words needs others."""
        is_again = self.section in (twin.section, PENDING)
        return self._replace(text=f"{self.text} (again)" if is_again else f"{self.section}: {self.text}")

    def as_json(self) -> dict[str, str]:
        return {"section": self.section, "date": self.day, "text": self.text}

    def line(self) -> str:
        closes = f" closes {' '.join(self.closes)}" if self.closes else ""
        tag = f"{self.section.lower()} {self.weight} {self.turn or 0} {self.key}{closes}"
        return f"- {self.day} {self.time} {self.text} [{self.source}] <!-- {tag} -->"


def read_entry(item: str, section: str, day: str) -> Entry | None:
    text = " ".join(item.split())
    source, weight, turn, born, closes = "", str(BY_HAND), "", "", ""
    if "<!--" in text and (tag := _TAG.search(text)):
        source, between, _, weight, turn, born, closes = tag.groups("")
        text = " ".join(f"{text[: tag.start()]}{between}{text[tag.end() :]}".split())
    start = _START.match(text)
    assert start  # every part of it is optional
    (tick, dated, time), text = start.groups(""), text[start.end() :]
    if text.startswith(("<!--", "<<<<<<<", ">>>>>>>", "```")) or not text.strip("-=*_ "):
        return None
    if section == PENDING and (tick.strip() or text.startswith("~~")):
        section = DONE
    return Entry(
        section, text, dated or day, time, source, int(weight), turn.lstrip("0") and turn, born, (*closes.split(),)
    )


def closed_in(text: str) -> list[str]:
    return [key for keys in _CLOSES.findall(text) for key in keys.split()]


def is_settled(day: str, closed: set[str]) -> bool:
    """A quick look, without parsing: whether a day ends as capture leaves it, with only closed lines pending."""
    before, found, lines = day.partition(f"\n## {PENDING}\n")
    if not found or "<!-- pending" in before or "ending\n" in before:
        return False
    return all(line[-14:-4] in closed for line in lines.split("\n") if line)


class Block(NamedTuple):
    section: str
    """Where its lines count. What people write under no section's heading counts as Encountered."""
    heading: str
    body: str

    def items(self) -> list[str]:
        return _ITEM_END.split(self.body)[1:]

    def holding(self, items: list[str]) -> "Block":
        return self._replace(body="".join(f"\n{item}" for item in items))


def _named(heading: str) -> str | None:
    name = heading.strip("#*: \t\xa0").capitalize()
    return name if name in SECTIONS else None


class Page:
    """A Markdown file, cut at its headings. What isn't changed is written back as it was."""

    def __init__(self, text: str, day: str = "") -> None:
        self.day = day
        first, *rest = f"\n{text}".split("\n#")
        self.blocks = [Block(ENCOUNTERED, "", first)]
        for part in rest:
            heading, newline, body = f"#{part}".partition("\n")
            inherited = ENCOUNTERED if heading.startswith(("# ", "## ")) else self.blocks[-1].section
            self.blocks.append(Block(_named(heading) or inherited, heading, newline + body))
        headings = [block.heading for block in self.blocks if _named(block.heading)]
        if len(set(headings)) < len(headings):
            self._undo_union()

    @classmethod
    def titled(cls, title: str) -> "Page":
        # Git joins conflicts that are three lines apart or fewer, which would carry lines across a heading.
        return cls(f"# {title}\n" + "".join(f"\n\n## {section}\n\n" for section in SECTIONS))

    def __str__(self) -> str:
        return "".join(f"\n{block.heading}{block.body}" if block.heading else block.body for block in self.blocks)[1:]

    def entries(self, section: str | None = None) -> list[Entry]:
        """Oldest first within a section. Of copies that a merge left, an edited one stands for all."""
        wanted = (section, PENDING) if section == DONE else (section,)
        found: dict[str, Entry] = {}
        for block in self.blocks:
            if section is None or block.section in wanted:
                for item in block.items():
                    if item and (entry := read_entry(item, block.section, self.day)):
                        rival = found.get(id := entry.id)
                        if rival is None or rival.is_untouched:
                            found[id] = entry
                        elif entry.key not in (rival.key, entry.born):
                            found[entry.key] = entry
        return [entry for entry in found.values() if section in (None, entry.section)]

    def add(self, section: str | None, line: str) -> None:
        """At the end of a section, or with None, of the page."""
        if section and not any(_named(block.heading) == section for block in self.blocks):
            self.blocks.append(Block(section, f"## {section}", "\n\n"))
        place = next((n for n, block in enumerate(self.blocks) if section and _named(block.heading) == section), -1)
        body = self.blocks[place].body
        end = len(body.rstrip("\n"))
        after = body[end:] if end else body[1:]
        self.blocks[place] = self.blocks[place]._replace(body=f"{body[:end] or chr(10)}\n{line}{after or chr(10)}")

    def remove(self, keys: set[str]) -> None:
        for place, block in enumerate(self.blocks):
            read = [(item, read_entry(item, block.section, self.day)) for item in block.items()]
            self.blocks[place] = block.holding([item for item, entry in read if not entry or entry.key not in keys])

    def remove_duplicates(self) -> None:
        left = {entry.key for entry in self.entries()}
        for place, block in enumerate(self.blocks):
            kept = []
            for item in block.items():
                entry = read_entry(item, block.section, self.day)
                if not entry or entry.key in left:
                    kept.append(item)
                    left.discard(entry.key if entry else "")
            self.blocks[place] = block.holding(kept)

    def _undo_union(self) -> None:
        """A union merge repeats headings, and may leave lines under the wrong one. Their comments say where they go."""
        merged: dict[str, Block] = {}
        strays = []
        for block in self.blocks:
            items = []
            for item in block.items():
                if (tag := _TAG.search(item)) and (section := _named(tag[3])) and section != block.section:
                    strays.append((section, item))
                else:
                    items.append(item)
            name = block.heading if _named(block.heading) or block.heading.startswith("# ") else str(len(merged))
            block = block.holding(items)
            if name in merged:
                block = block._replace(body=f"{merged[name].body.rstrip()}\n{block.body.lstrip()}")
            merged[name] = block
        self.blocks = list(merged.values())
        for section, item in strays:
            self.add(section, item)
