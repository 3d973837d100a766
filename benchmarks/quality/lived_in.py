"""The main measure of `context`: what it holds, within 600 tokens, in a store that has heard the questions before.

python -m benchmarks quality lived_in DATA_FOLDER [--split report] [--peers mem0 langgraph]

Each question is put through `wrap` to a scripted model, so that it and the reply are stored, and is then asked in other
words. Every third is also stored in those very words.
"""

import argparse
import json
import shutil
import tempfile
from dataclasses import replace
from statistics import mean

import httpx2
from openai import OpenAI

from benchmarks.common import diaries, haystacks, stores
from benchmarks.common.contestant import Contestant
from benchmarks.quality import rewritten
from remanent import Memory
from remanent.text.fence import fenced
from remanent.text.tokens import count_tokens

BUDGET = 600
_QUESTIONS_A_THREAD, _PEER_HITS = 5, 40


def load(name, split, folder):
    if name == "diaries":
        return list(diaries.requests(split))
    reworded, data = rewritten.reworded(folder, split), haystacks.load("locomo", split, folder)
    for haystack in data:
        texts = {turn["id"]: turn["text"] for turn in haystack.turns}
        haystack.questions = [
            replace(question, earlier=reworded[question.text], answer=_reply(number, question, texts))
            for number, question in enumerate(haystack.questions)
        ]
    return data


def _reply(number, question, texts):
    """In turn: the bare answer, the answer after the question's own words, a quotation, and no answer."""
    return [
        question.answer,
        f"You asked: {question.text.rstrip('?')}. The answer is {question.answer}. Let me know if you need more!",
        f'From what I remember: "{texts[min(question.evidence)]}"',
        f"I'm sorry, I don't know. I have nothing on this: {question.text.rstrip('?')}.",
    ][number % 4]


def exchanges(haystack):
    """The questions and their replies, as turns."""
    asked = [(each, each.earlier) for each in haystack.questions] + [(q, q.text) for q in haystack.questions[::3]]
    for number, (question, text) in enumerate(asked):
        for speaker, said in (("user", text), ("assistant", question.answer)):
            thread = f"chat {number // _QUESTIONS_A_THREAD}"
            yield {
                "id": f"{speaker} {number}",
                "speaker": speaker,
                "text": said,
                "thread": thread,
                "at": question.asked_at,
            }


def play(memory, turns):
    replies = iter(turns[1::2])

    def complete(_request):
        message = {"role": "assistant", "content": next(replies)["text"]}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return httpx2.Response(200, json={"id": "1", "object": "chat.completion", "choices": [choice]})

    transport = httpx2.Client(transport=httpx2.MockTransport(complete))
    model, histories = OpenAI(api_key="none", base_url="http://127.0.0.1:9/v1", http_client=transport), {}
    for turn in turns[::2]:
        history = histories.setdefault(turn["thread"], [])
        history.append({"role": "user", "content": turn["text"]})
        client = memory.wrap(model, thread=turn["thread"], budget=BUDGET)
        history.append(client.chat.completions.create(model="scripted", messages=history).choices[0].message)
    memory.flush()


def ours(memory, haystack, show=False):
    """For each question, its context's lines: the turns that each stands for, and its tokens."""
    for question in haystack.questions:
        context = memory.context(question.text, now=question.asked_at, budget=BUDGET)
        sources = [[memory.get(id) for id in hit.sources] if hit.form == "fact" else [hit] for hit in context.hits]
        turns = [{record.metadata.get("turn") for record in each} for each in sources]
        if show:
            print(json.dumps([question.text, question.evidence <= set().union(*turns), context.text]))
        yield list(zip(turns, map(count_tokens, context.text.splitlines()[1:-1]), strict=True))


def peer(system, haystack, turns):
    """Its best hits, in lines like ours, for as long as they fit."""
    by_id = {turn["id"]: turn for turn in turns}
    for ids in system.run("search", [[question.text, _PEER_HITS] for question in haystack.questions])[1]:
        room, lines = BUDGET - count_tokens(fenced([""])), []
        for turn in map(by_id.get, ids):
            if (cost := count_tokens(f"- [{turn['at'][:10]}] {turn['speaker']}: {turn['text']}\n") + 1) <= room:
                lines.append(({turn["id"]}, cost))
                room -= cost
        yield lines


def report(label, data, before, after):
    questions = [question for haystack in data for question in haystack.questions]

    def evidence(contexts):
        held = (set().union(*(turns for turns, _ in lines)) for lines in contexts)
        return mean(len(q.evidence & turns) / len(q.evidence) for q, turns in zip(questions, held, strict=True))

    costs = [(cost, q.evidence & turns) for q, lines in zip(questions, after, strict=True) for turns, cost in lines]
    total, wasted = sum(cost for cost, _ in costs), sum(cost for cost, used in costs if not used)
    first, again = evidence(before), evidence(after)
    print(
        f"{label:22} evidence: first time {first:.3f}, asked again {again:.3f}, lost {first - again:.3f}; "
        f"{total / len(questions):.0f} tokens, {wasted / total:.0%} not evidence "
        f"({len(questions)} questions)",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--split", default="report", choices=["tune", "report"])
    parser.add_argument("--data", nargs="+", default=["locomo", "diaries"])
    parser.add_argument("--peers", nargs="*", default=[])
    parser.add_argument("--show", action="store_true", help="Print each context that is asked for again")
    options = parser.parse_args()
    for name in options.data:
        data, before, after = load(name, options.split, options.folder), [], []
        stores.filled(f"{name}-{options.split}", data).close()
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(stores.CACHE / f"{name}-{options.split}", folder, dirs_exist_ok=True)
            with Memory(folder, timezone="UTC") as store:
                for haystack in data:
                    before += ours(memory := store.space(haystack.name), haystack)
                    play(memory, list(exchanges(haystack)))
                    after += ours(memory, haystack, options.show)
        report(f"{name}, remanent", data, before, after)
        for system_name in options.peers:
            before, after = [], []
            for haystack in data:
                with Contestant(system_name) as system:
                    system.run("add", [[haystack.turns]])
                    before += peer(system, haystack, haystack.turns)
                    system.run("add", [[asked := list(exchanges(haystack))]])
                    after += peer(system, haystack, haystack.turns + asked)
            report(f"{name}, {system_name}", data, before, after)


if __name__ == "__main__":
    main()
