"""The official LoCoMo and LongMemEval files, and our notes, as haystacks of turns with questions.

Only the standard library is used: the peers read the same haystacks from their own environment.
"""

import gzip
import json
import random
import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import pairwise, product
from pathlib import Path

DATA = Path(__file__).parents[1] / "data"
LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


@dataclass
class Question:
    text: str
    evidence: set[str]
    category: str
    asked_at: str
    answer: str = ""
    earlier: str = ""
    """The words in which it was asked before."""
    spans: list = field(default_factory=list)
    """Each statement that it needs: the turn, and where in it."""


@dataclass
class Haystack:
    """A turn has an id, a speaker, a text, a thread and a time. Loose notes have no thread."""

    name: str
    turns: list[dict] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)


def read_json(path):
    with gzip.open(path) if str(path).endswith(".gz") else Path(path).open("rb") as file:
        return json.load(file)


def _sessions(conversation):
    for thread, turns in conversation.items():
        if isinstance(turns, list):
            yield (
                thread,
                datetime.strptime(conversation[f"{thread}_date_time"], "%I:%M %p on %d %B, %Y").isoformat(),
                turns,
            )


def _turn_ids(labels):
    """A few labels are mistyped, or hold several ids."""
    return {f"D{int(session)}:{int(turn)}" for session, turn in re.findall(r"D:?(\d+):(\d+)", str(labels))}


def locomo(path, split):
    """The first five conversations are for tuning, and the last five for reporting."""
    samples = read_json(path)
    for sample in {"tune": samples[:5], "report": samples[5:], "all": samples}[split]:
        haystack = Haystack(sample["sample_id"])
        for thread, at, turns in _sessions(sample["conversation"]):
            for turn in turns:
                text = " ".join(filter(None, [turn["text"], turn.get("blip_caption")]))
                haystack.turns.append(
                    {"id": turn["dia_id"], "speaker": turn["speaker"], "text": text, "thread": thread, "at": at}
                )
        known, last = {turn["id"] for turn in haystack.turns}, haystack.turns[-1]["at"]
        for qa in sample["qa"]:
            if qa["category"] in LOCOMO_CATEGORIES and (evidence := _turn_ids(qa["evidence"]) & known):
                category = LOCOMO_CATEGORIES[qa["category"]]
                haystack.questions.append(Question(qa["question"], evidence, category, last, str(qa["answer"])))
        yield haystack


def locomo_observations(path, split):
    """LoCoMo's one-sentence observations as loose notes. A note is evidence if the turn that it cites is."""
    observations = {sample["sample_id"]: sample["observation"] for sample in read_json(path)}
    for dialogue in locomo(path, split):
        haystack, cited = Haystack(f"{dialogue.name}-notes"), {}
        times = {turn["thread"]: turn["at"] for turn in dialogue.turns}
        for session, speakers in observations[dialogue.name].items():
            for text, *labels in (note for notes in speakers.values() for note in notes):
                id = str(len(haystack.turns))
                cited[id] = _turn_ids(labels)
                at = times[session.removesuffix("_observation")]
                haystack.turns.append({"id": id, "speaker": None, "text": text, "thread": None, "at": at})
        for question in dialogue.questions:
            if evidence := {id for id, turns in cited.items() if turns & question.evidence}:
                haystack.questions.append(Question(question.text, evidence, question.category, question.asked_at))
        yield haystack


def longmemeval(path):
    """Sessions are renamed, as the ids of those with evidence give them away. Unanswerable questions are left out."""

    def iso(when):
        return datetime.strptime(when, "%Y/%m/%d (%a) %H:%M").isoformat()

    for sample in read_json(path):
        haystack, evidence = Haystack(sample["question_id"]), set()
        sessions = sorted(zip(sample["haystack_dates"], sample["haystack_sessions"], strict=True), key=lambda s: s[0])
        for session, (when, turns) in enumerate(sessions):
            for number, turn in enumerate(turns):
                id = f"s{session}:{number}"
                haystack.turns.append(
                    {
                        "id": id,
                        "speaker": turn["role"],
                        "text": turn["content"],
                        "thread": f"s{session}",
                        "at": iso(when),
                    }
                )
                if turn.get("has_answer"):
                    evidence.add(id)
        if evidence and not haystack.name.endswith("_abs"):
            haystack.questions = [
                Question(sample["question"], evidence, sample["question_type"], iso(sample["question_date"]))
            ]
            yield haystack


def notes(split, language=None):
    """Model-written and model-labelled. Every fourth collection is for reporting. Some questions have no evidence."""
    at = "2026-01-15T12:00:00"
    for number, collection in enumerate(read_json(DATA / (f"notes.{language}.json" if language else "notes.json"))):
        if (number % 4 == 1) == (split == "report"):
            turns = [
                {"id": str(id), "speaker": None, "text": text, "thread": None, "at": at}
                for id, text in enumerate(collection["notes"])
            ]
            questions = [
                Question(each["question"], set(map(str, each["evidence"])), "notes", at)
                for each in collection["questions"]
            ]
            questions += [Question(text, set(), "off-topic", at) for text in collection.get("off_topic", ())]
            yield Haystack(collection["name"], turns, questions)


def mixed(path, split):
    """A conversation and unrelated notes in one space, so that neither sort of record is favoured over the other."""
    for dialogue, collection in zip(locomo(path, split), notes(split), strict=False):
        yield Haystack(
            f"{dialogue.name}-mixed", dialogue.turns + collection.turns, dialogue.questions[::3] + collection.questions
        )


def small(split, language=None):
    """A few notes at a time, as a new user's store holds, half of them as messages. Most questions find no evidence."""
    chance = random.Random(1)
    for collection in notes(split, language):
        turns = chance.sample(collection.turns, len(collection.turns))
        for number, (start, end) in enumerate(pairwise([0, 1, 2, 4, 7, 11, 17, 28, len(turns)])):
            said = {"speaker": "user", "thread": "t"} if (number + len(collection.name)) % 2 else {}
            held = {turn["id"] for turn in turns[start:end]}
            questions = [replace(question, evidence=question.evidence & held) for question in collection.questions]
            yield Haystack(f"{collection.name}-{number}", [turn | said for turn in turns[start:end]], questions)


def listed(split):
    """The notes as one long monologue, the user's or the assistant's, in which neighbours are about other things."""
    for number, collection in enumerate(notes(split)):
        said = {"speaker": "assistant" if number % 2 else "user", "thread": "t"}
        yield Haystack(collection.name, [turn | said for turn in collection.turns], collection.questions)


def lookalikes(split):
    """Generated records that differ only in a code, each asked for by its code."""
    chance, at = random.Random(split), "2026-01-15T12:00:00"
    forms = [
        ("Order {} has shipped", "#{}"),
        ("Build {} failed on the lint step", "b{}"),
        ("Booked room {} for the audit", "R-{}"),
    ]
    for (form, code), thread in product(forms, ["t", None]):
        start = chance.randrange(1000, 9000)
        codes = [code.format(number) for number in range(start, start + 150)]
        turns = [
            {"id": each, "speaker": thread and "user", "text": form.format(each), "thread": thread, "at": at}
            for each in codes
        ]
        asked = [
            (chance.choice(["{}", "What about {}?", form.split()[0] + " {}"]), each)
            for each in chance.sample(codes, 20)
        ]
        yield Haystack(
            f"{code[0]}-{thread}", turns, [Question(text.format(each), {each}, "code", at) for text, each in asked]
        )


def load(name, split, folder):
    """`folder` holds locomo10.json, and longmemeval_s_tune.json.gz and longmemeval_s_report.json.gz."""
    folder = Path(folder)
    readers = {
        "locomo": lambda: locomo(folder / "locomo10.json", split),
        "observations": lambda: locomo_observations(folder / "locomo10.json", split),
        "longmemeval": lambda: longmemeval(folder / f"longmemeval_s_{split}.json.gz"),
        "mixed": lambda: mixed(folder / "locomo10.json", split),
        "small": lambda: small(split),
        "listed": lambda: listed(split),
        "lookalikes": lambda: lookalikes(split),
        "notes": lambda: notes(split),
    }
    return list(readers[name]())
