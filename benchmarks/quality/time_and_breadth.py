"""Questions on a time, a count or several things at once: is all that is needed in the context?

python -m benchmarks quality time_and_breadth DATA_FOLDER [--split report] [--show]
"""

import argparse
import tempfile
from collections import defaultdict
from datetime import date, datetime, time, timedelta

from benchmarks.common import diaries, haystacks, stores
from remanent import Memory

BUDGETS = (600, 1000)
WAYS = {
    "25 July": lambda day: f"What happened on {day.day} {day:%B}?",
    "July 25": lambda day: f"what did I do on {day:%B} {day.day}",
    "2026-07-25": lambda day: f"What happened on {day}?",
    "yesterday": lambda _: "What happened yesterday?",
}


def holds(context, turn, span):
    """A fact holds a statement if they share half of the shorter one."""
    for hit in context.hits:
        start, end = hit.details.get("spans", {}).get(turn, (0, 0))
        if hit.id == turn or 0 < min(end - start, span[1] - span[0]) <= 2 * (min(end, span[1]) - max(start, span[0])):
            return True
    return False


def on_diaries(store, split, show):
    """Each diary is played up to the day of each question."""
    outcomes = defaultdict(list)
    for haystack in diaries.questions(split):
        memory, left = store.space(haystack.name), haystack.turns
        for question in sorted(haystack.questions, key=lambda each: each.asked_at):
            stores.add(memory, [turn for turn in left if turn["at"] < question.asked_at])
            left = [turn for turn in left if turn["at"] >= question.asked_at]
            memory.flush()
            records = {record.metadata["turn"]: record for record in memory.records()}
            for budget in BUDGETS:
                context = memory.context(question.text, now=question.asked_at, budget=budget)
                missed = [records[turn] for turn, span in question.spans if not holds(context, records[turn].id, span)]
                for kind in (question.category, "all"):
                    outcomes[budget, kind].append(not missed)
            if show and missed:
                print(question.category, question.asked_at[:10], question.text, f"({len(context.hits)} lines)")
                print(*(f"    {record.at:%F} {record.text[:200]}" for record in missed), sep="\n")
    for (budget, kind), each in sorted(outcomes.items()):
        print(f"{budget:5} tokens, {kind:9} {sum(each)} of {len(each)}")


def on_days(store, folder, split):
    """An entry a day for 30 days: the longest turn of each of LoCoMo's sessions, with whatever dates it names."""
    sessions = defaultdict(list)
    for haystack in haystacks.load("locomo", split, folder):
        for turn in haystack.turns:
            sessions[haystack.name, turn["thread"]].append(turn["text"])
    memory, right = store.space("days"), dict.fromkeys(WAYS, 0)
    days = [date(2026, 7, 10) + timedelta(number) for number in range(30)]
    entries = [
        memory.add(max(texts, key=len), at=datetime.combine(day, time(19)))[0]
        for day, texts in zip(days, sessions.values(), strict=False)
    ]
    memory.flush()
    for day, entry in zip(days, entries, strict=True):
        for way, worded in WAYS.items():
            now = datetime.combine((day if way == "yesterday" else days[-1]) + timedelta(1), time(21))
            [first] = memory.recall(worded(day), now=now, k=1)
            right[way] += entry.id in (first.id, *first.sources)
    print("A day's entry first, of 30:", right)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--split", default="report", choices=["tune", "report"])
    parser.add_argument("--show", action="store_true", help="Print what was missed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Memory(folder, timezone="UTC") as store:
        on_days(store, options.folder, options.split)
        on_diaries(store, options.split, options.show)


if __name__ == "__main__":
    main()
