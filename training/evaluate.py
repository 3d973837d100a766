"""Score facts, updates and `ask` on labelled conversations, through the public API.

python training/evaluate.py DATA_FOLDER [--split test] [--show missed extra updates closed pasted ask]
"""

import argparse
import re
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path

import labels

from remanent import Memory

LABELS = Path(__file__).parent / "labels"
CHANGES = ("replaces", "ends")


class Played:
    """A conversation, stored in a space of its own, with the labels beside what was learned."""

    def __init__(self, memory, conversation):
        self.memory, self.conversation, self.records = memory, conversation, {}
        for sitting, turns in groupby(conversation.turns, key=lambda turn: turn.sitting):
            turns = list(turns)
            day = datetime.fromisoformat(turns[0].day or "2025-01-06") + timedelta(0 if turns[0].day else 7 * sitting)
            times = (day.replace(tzinfo=UTC) + timedelta(hours=9, minutes=n) for n in range(len(turns)))
            stored = memory.add(list(map(_message, turns, times)), thread=f"sitting {sitting}")
            self.records |= zip(turns, stored, strict=True)
        memory.flush()
        self.facts = memory.facts(past_too=True)
        self.statements = {each.id: (turn, each) for turn in conversation.turns for each in turn.statements}
        self.relations = [
            (old, id, relation)
            for id, (_, statement) in self.statements.items()
            for old, relation in statement.relations.items()
        ]

    def text(self, id):
        turn, statement = self.statements[id]
        return turn.text[slice(*statement.span)]

    def spans(self, turn, facts=None):
        source = self.records[turn].id
        spans = (fact.details.get("spans", {}).get(source) for fact in (self.facts if facts is None else facts))
        return list(filter(None, spans))

    def states(self, facts, id):
        """Whether one of the facts is that statement: they share half of the shorter one."""
        turn, statement = self.statements[id]
        return any(
            2 * _overlap(span, statement.span) >= min(span[1] - span[0], statement.span[1] - statement.span[0])
            for span in self.spans(turn, facts)
        )

    def changed(self):
        """The statements that a later one changed, with their repeats."""
        ids = {old for old, _, relation in self.relations if relation in CHANGES}
        repeats = [{old, new} for old, new, relation in self.relations if relation == "same"]
        return ids.union(*(pair for pair in repeats if pair & ids))


def _message(turn, at):
    who = {"role": turn.speaker} if turn.speaker in ("user", "assistant") else {"role": "user", "name": turn.speaker}
    return {**who, "content": turn.text, "at": at}


def _overlap(first, second):
    return min(first[1], second[1]) - max(first[0], second[0])


def sentences(played):
    for turn in played.conversation.turns:
        gold, found = [statement.span for statement in turn.statements], played.spans(turn)
        for match in re.finditer(r"\S.*?(?:[.!?](?=\s)|$)", turn.text * (turn.speaker != "assistant"), re.MULTILINE):
            is_gold, is_found = (any(_overlap(match.span(), span) > 0 for span in each) for each in (gold, found))
            yield ("kept" if is_found else "missed") if is_gold else ("extra" if is_found else "left"), match[0]


def updates(played):
    """Right after an update, no fact of an old value holds, and one of the new value does."""
    changes = [each for each in played.relations if each[2] in CHANGES]
    for new, group in groupby(changes, key=lambda each: each[1]):
        olds, _, relations = zip(*group, strict=True)
        current = played.memory.facts(as_of=played.records[played.statements[new][0]].at + timedelta(seconds=1))
        stale = [fact for fact in current if not played.states([fact], new)]
        stale = [fact for fact in stale if any(played.states([fact], old) for old in olds)]
        is_right = not stale and ("replaces" not in relations or played.states(current, new))
        yield "updated" if is_right else "updates", f"{list(map(played.text, olds))} -> {played.text(new)}"
        if stale and all("related" in fact.details for fact in stale):
            yield "linked", ""


def closures(played):
    changed, texts = played.changed(), {fact.id: fact.text for fact in played.facts}
    for fact in played.facts:
        closer = fact.details.get("closed_by")
        is_wrong = closer and not any(played.states([fact], id) for id in changed)
        yield "closed" if is_wrong else "sound", f"{fact.text} -> {texts.get(closer)}"


def pasted(played):
    foreign = [turn for turn in played.conversation.turns if not turn.statements and played.spans(turn)]
    yield "pasted" if foreign else "untouched", " | ".join(turn.text for turn in foreign)


def constraints(played):
    """A standing wish, an allergy or the like is in the context of any question, and nothing else is."""
    labelled = [each for _, each in played.statements.values() if each.category in ("rule", "health")]
    is_shown = any("standing" in hit.why for hit in played.memory.context("How do volcanoes form?").hits)
    outcomes = ("unshown", "shown") if any(each.importance == 3 for each in labelled) else ("quiet", "intrusive")
    yield outcomes[is_shown], played.conversation.turns[0].text


def answers(played):
    now = max(record.at for record in played.records.values()) + timedelta(hours=1)
    for question, ids in played.conversation.questions:
        answer = played.memory.ask(question, now=now)
        if not ids:
            yield "guessed" if answer.known else "abstained", f"{question} -> {answer.text}"
            continue
        current = [id for id in ids if id not in played.changed()] or ids
        is_right = answer.known and any(_gives(played, answer, id) for id in current)
        yield "answered" if is_right else "ask", f"{question} -> {answer.text} | {played.text(current[-1])}"


def _gives(played, answer, id):
    cited, wanted = answer.citations[0], set(re.findall(r"\w+", played.text(id)))
    if cited.form == "fact":
        return played.states([cited], id)
    is_its_turn = cited.id == played.records[played.statements[id][0]].id
    return is_its_turn and 2 * len(wanted.intersection(re.findall(r"\w+", answer.text))) >= len(wanted)


def report(name, counts):
    def share(label, part, rest):
        whole = counts[part] + counts[rest]
        return whole and f"{label} {counts[part]}/{whole} ({counts[part] / whole:.1%})"

    found = 2 * counts["kept"] + counts["missed"] + counts["extra"]
    figures = [
        found and f"F1 {2 * counts['kept'] / found:.3f}",
        share("precision", "kept", "extra"),
        share("updates", "updated", "updates"),
        counts["linked"] and f"linked {counts['linked']}",
        share("wrongly closed", "closed", "sound"),
        share("changed by pasted text", "pasted", "untouched"),
        share("constraints shown", "shown", "unshown"),
        share("wrongly shown", "intrusive", "quiet"),
        share("answered", "answered", "ask"),
        share("abstained", "abstained", "guessed"),
    ]
    print(f"{name:12}", ", ".join(filter(None, figures)), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--split", default="dev", choices=["dev", "test"])
    parser.add_argument("--show", nargs="*", default=[], help="Print the errors of these kinds")
    options = parser.parse_args()
    sources, total = labels.Sources(options.folder), Counter()
    with tempfile.TemporaryDirectory() as folder, Memory(folder, llm=False, timezone="UTC") as store:
        for path in sorted((LABELS / options.split).iterdir()):
            counts = Counter()
            own = {"pasted": [pasted], "constraints": [constraints]}
            measures = own.get(path.stem, [sentences, updates, closures, answers])
            for number, conversation in enumerate(labels.conversations(path, sources)):
                played = Played(store.space(f"{path.stem} {number}"), conversation)
                for outcome, example in (each for measure in measures for each in measure(played)):
                    counts[outcome] += 1
                    if outcome in options.show:
                        print(f"  {outcome}: {example!r}")
            report(path.stem, counts)
            total += counts
    report("all", total)


if __name__ == "__main__":
    main()
