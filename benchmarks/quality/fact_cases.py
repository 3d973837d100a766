"""Extraction and supersession, through the public API.

python -m benchmarks quality fact_cases CASES.json ... [--llm openai:MODEL@URL]
    [--through add|remember|analyze] [--show]
"""

import argparse
import tempfile
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.common.haystacks import read_json
from remanent import Memory

WAYS = {
    "add": lambda memory, text, at: memory.add([{"role": "user", "content": text}], at=at),
    "remember": lambda memory, text, at: memory.remember(text, at=at),
    "analyze": lambda memory, text, at: memory.analyze(text, at=at),
}


def outcome(memory, case, way):
    """Whether the case came out right, whether a true fact was retired, and the facts that hold."""
    for turn in case["turns"]:
        WAYS[way](memory, turn["text"], turn["at"])
        memory.flush()
    last_day = max(turn["at"] for turn in case["turns"])[:10]  # a plan holds then, though it has passed by today
    current, ever = memory.facts(as_of=f"{last_day}T23:59"), memory.facts(past_too=True)

    def names(word, facts):
        return any(word.lower() in fact.text.lower() for fact in facts)

    earlier = [fact for fact in current if str(fact.at.date()) < last_day]
    # A later fact that gives the new value may name the old one: "I moved from Lisbon to Ghent".
    updates = [fact for fact in current if fact not in earlier and any(names(word, [fact]) for word in case["current"])]
    others = [fact for fact in current if fact not in updates]
    said_before = " ".join(turn["text"] for turn in case["turns"][:-1]).lower()
    is_right = (
        all(names(word, current) for word in case["current"])
        and not any(names(word, others if word.lower() in said_before else current) for word in case["not_current"])
        and not any(names(word, earlier) for word in case.get("gone", ()))
        and not (case["kind"] == "chitchat" and current)
    )
    return is_right, any(names(word, ever) and not names(word, current) for word in case["current"]), current


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--llm")
    parser.add_argument("--through", choices=WAYS, default="add")
    parser.add_argument("--parallel", type=int, default=1, help="Cases at once, for a server with several slots")
    parser.add_argument("--show", action="store_true", help="Print the cases that went wrong")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # a weak model's failures are part of the result

    def run(case):
        with (
            tempfile.TemporaryDirectory() as folder,
            Memory(folder, llm=options.llm or False, timezone="UTC") as memory,
        ):
            is_right, retired, current = outcome(memory, case, options.through)
        if options.show and not is_right:
            print(
                "RETIRED" * retired,
                [turn["text"] for turn in case["turns"]],
                "->",
                [fact.text for fact in current],
                flush=True,
            )
        return case["kind"], is_right, retired

    for path in options.files:
        with ThreadPoolExecutor(options.parallel) as pool:
            results = list(pool.map(run, read_json(path)))
        kinds, right = Counter(kind for kind, *_ in results), Counter(kind for kind, is_right, _ in results if is_right)
        retired = sum(retired for *_, retired in results) / len(results)
        print(f"{path}: {right.total()} of {len(results)} right, a true fact retired {retired:.3f}")
        print("   ", ", ".join(f"{kind} {right[kind]}/{count}" for kind, count in sorted(kinds.items())), flush=True)


if __name__ == "__main__":
    main()
