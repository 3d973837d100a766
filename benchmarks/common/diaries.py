"""The labelled diaries of `training/labels` as haystacks, with questions on them. All of it is model-written."""

import sys
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.common.haystacks import DATA, Haystack, Question

TRAINING = Path(__file__).parents[2] / "training"
sys.path.append(str(TRAINING))
import labels  # noqa: E402

FILES = {"tune": ["dev/diaries.txt", "dev/diaries-2.txt"], "report": ["test/diaries.txt"]}


def _lines(name):
    by_diary = {}
    for line in filter(None, map(str.strip, (DATA / "diaries" / name).read_text(encoding="utf-8").splitlines())):
        if line.startswith("="):
            lines = by_diary[line[1:].strip()] = []
        else:
            lines.append([field.strip() for field in line.split("|")])
    return by_diary


def _diaries(split):
    """Each as a haystack, and its statements' turns and spans by their numbers."""
    for file in FILES[split]:
        for diary in labels.conversations(TRAINING / "labels" / file, None):
            haystack, statements = Haystack(diary.name), {}
            for number, turn in enumerate(diary.turns):
                at = (datetime.fromisoformat(turn.day) + timedelta(hours=9, seconds=10 * number)).isoformat()
                said = {"speaker": turn.speaker, "text": turn.text, "thread": f"sitting {turn.sitting}", "at": at}
                haystack.turns.append({"id": str(number), **said})
                statements |= {each.id: (str(number), each.span) for each in turn.statements}
            yield haystack, statements


def questions(split):
    """On the agenda, counting and compound, each asked on the evening of some day of the diary."""
    asked = _lines(f"questions-{split}.txt")
    for haystack, statements in _diaries(split):
        for kind, day, text, ids in asked[haystack.name]:
            spans = [statements[id] for id in ids.split()]
            haystack.questions.append(Question(text, {turn for turn, _ in spans}, kind, f"{day}T20:00:00", spans=spans))
        yield haystack


def requests(split):
    """Everyday requests after the diary's last day, each in two wordings and with a reply."""
    asked = _lines(f"requests-{split}.txt")
    for haystack, statements in _diaries(split):
        now = (datetime.fromisoformat(haystack.turns[-1]["at"]) + timedelta(1)).isoformat()
        for earlier, reply, text, ids in asked[haystack.name]:
            evidence = {statements[id][0] for id in ids.split()}
            haystack.questions.append(Question(text, evidence, "request", now, earlier=earlier, answer=reply))
        yield haystack
