"""What the timing benchmarks share: a corpus, interleaved medians, and a line of results."""

import time
from statistics import median

from benchmarks.common import haystacks


def corpus(folder, size):
    """Turns, and LoCoMo's questions. LoCoMo comes first; LongMemEval's distinct turns follow, cut to one passage."""
    from remanent.text.splitting import passage_spans

    dialogues = haystacks.load("locomo", "all", folder)
    turns = [
        turn | {"id": f"{each.name} {turn['id']}", "thread": f"{each.name} {turn['thread']}"}
        for each in dialogues
        for turn in each.turns
    ]
    for split in ("tune", "report") if size > len(turns) else ():
        seen = {turn["text"] for turn in turns}
        for each in haystacks.load("longmemeval", split, folder):
            for turn in each.turns:
                for number, (start, end) in enumerate(passage_spans(turn["text"])[:2]):
                    text = turn["text"][start:end].strip()
                    if text not in seen:
                        seen.add(text)
                        turns.append(
                            turn
                            | {
                                "id": f"{each.name} {turn['id']} {number}",
                                "text": text,
                                "thread": f"{each.name} {turn['thread']}",
                            }
                        )
    assert len(turns) >= size, len(turns)
    return turns[:size], [question.text for each in dialogues for question in each.questions][::5]


def seconds(call, *arguments, **options):
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start


def interleaved(calls, inputs, *, run=20):
    """Each call's median in milliseconds. They take turns, in short runs, so that noise falls on all alike."""
    times = {name: [] for name in calls}
    for start in range(0, len(inputs), run):
        for name, call in calls.items():
            times[name] += [seconds(call, each) for each in inputs[start : start + run]]
    return {name: median(each) * 1000 for name, each in times.items()}


def ratio(measure, ours, theirs, target, unit="ms"):
    print(f"{measure:58} {ours:10,.2f} / {theirs:10,.2f} {unit:7} = {ours / theirs:7.3f}   target {target}", flush=True)


def figure(measure, value, target=""):
    print(f"{measure:58} {value}{f'   target {target}' if target else ''}", flush=True)
