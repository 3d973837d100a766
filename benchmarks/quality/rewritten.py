"""Public questions and turns that a model has reworded or translated. As derived data, none is kept here.

python -m benchmarks quality rewritten DATA_FOLDER writes `*.en.txt` there, each line a number, a tab and a text.
Have a model
rewrite each line, and save the result beside it: `questions-report.reworded.txt`, `sample-report.es.txt` and so on.
"""

import random
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.common import haystacks

LANGUAGES = ("es", "de", "zh")
_QUESTIONS = {"tune": 30, "report": 45}
_OFF_TOPIC = 60
_REPLY = 160  # characters of an assistant's turn that is not evidence


def sample(folder, split):
    """Some LongMemEval questions, with all of their evidence sessions in one haystack, and off-topic questions."""
    chance, pooled = random.Random(1), haystacks.Haystack("sample")
    for haystack in chance.sample(haystacks.load("longmemeval", split, folder), _QUESTIONS[split]):
        [question] = haystack.questions
        threads = {turn["thread"] for turn in haystack.turns if turn["id"] in question.evidence}
        for turn in (turn for turn in haystack.turns if turn["thread"] in threads):
            text = " ".join(turn["text"].split())
            if turn["speaker"] == "assistant" and turn["id"] not in question.evidence and len(text) > _REPLY:
                text = text[:_REPLY].rpartition(" ")[0]
            names = {key: f"{haystack.name} {turn[key]}" for key in ("id", "thread")}
            pooled.turns.append(turn | names | {"text": text})
        pooled.questions.append(replace(question, evidence={f"{haystack.name} {id}" for id in question.evidence}))
    others = [question for haystack in haystacks.load("locomo", split, folder) for question in haystack.questions]
    pooled.questions += [
        replace(each, evidence=set(), category="off-topic") for each in chance.sample(others, _OFF_TOPIC)
    ]
    return pooled


def texts_of(haystack):
    return [turn["text"] for turn in haystack.turns] + [question.text for question in haystack.questions]


def with_texts(haystack, name, texts):
    if len(texts) != len(texts_of(haystack)):
        raise SystemExit(f"{name} has {len(texts)} lines, and should have {len(texts_of(haystack))}.")
    lines = iter(texts)
    turns = [turn | {"text": next(lines)} for turn in haystack.turns]
    return haystacks.Haystack(name, turns, [replace(each, text=next(lines)) for each in haystack.questions])


def read(path):
    return [line.partition("\t")[2] for line in Path(path).read_text(encoding="utf-8").splitlines() if line]


def translated(folder, split, language):
    name = f"sample-{split}.{language}"
    return with_texts(sample(folder, split), name, read(Path(folder, f"{name}.txt")))


def reworded(folder, split):
    """Each of LoCoMo's questions in other words."""
    questions = [each.text for haystack in haystacks.load("locomo", split, folder) for each in haystack.questions]
    return dict(zip(questions, read(Path(folder, f"questions-{split}.reworded.txt")), strict=True))


def main(folder):
    for split in _QUESTIONS:
        questions = [each.text for haystack in haystacks.load("locomo", split, folder) for each in haystack.questions]
        for name, texts in (("sample", texts_of(sample(folder, split))), ("questions", questions)):
            lines = (f"{number}\t{' '.join(text.split())}\n" for number, text in enumerate(texts, 1))
            Path(folder, f"{name}-{split}.en.txt").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
