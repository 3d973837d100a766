"""Chart the evidence recalled against the tokens of the turns injected, on LoCoMo's last five conversations.

python -m benchmarks quality chart DATA_FOLDER OUT.svg [PEER ...]
"""

import sys
from statistics import mean

import matplotlib

from benchmarks.common import haystacks, stores
from benchmarks.common.contestant import Contestant
from benchmarks.quality.recall import answerable, share
from remanent.text.tokens import count_tokens

DEPTHS = (1, 2, 3, 5, 10, 20, 30, 50)


def rankings(system, data):
    if system == "remanent":
        with stores.filled("locomo-report", data) as store:
            for haystack, question in answerable(data):
                memory = store.space(haystack.name)
                yield stores.turns_of(memory, memory.recall(question.text, now=question.asked_at, k=DEPTHS[-1]))
        return
    for haystack in data:
        with Contestant(system) as peer:
            peer.run("add", [[haystack.turns]])
            yield from peer.run("search", [[question.text, DEPTHS[-1]] for question in haystack.questions])[1]


def main(folder, out, *peers):
    matplotlib.use("svg")
    from matplotlib import pyplot

    data = haystacks.load("locomo", "report", folder)
    costs = {
        (each.name, turn["id"]): count_tokens(f"{turn['speaker']}: {turn['text']}")
        for each in data
        for turn in each.turns
    }
    pyplot.rcParams |= {
        "svg.fonttype": "none",
        "svg.hashsalt": "",
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    _, axes = pyplot.subplots(figsize=(7, 4), layout="constrained")
    for system in ("remanent", *(peers or ("mem0", "bm25", "langgraph", "chroma"))):
        results = list(zip(answerable(data), rankings(system, data), strict=True))
        tokens = [
            mean(sum(costs[haystack.name, turn] for turn in turns[:depth]) for (haystack, _), turns in results)
            for depth in DEPTHS
        ]
        recalled = [
            mean(share(question.evidence, turns[:depth]) for (_, question), turns in results) for depth in DEPTHS
        ]
        print(
            system,
            *(
                f"@{depth} {recall:.3f} ({cost:.0f})"
                for depth, recall, cost in zip(DEPTHS, recalled, tokens, strict=True)
            ),
            flush=True,
        )
        axes.plot(
            tokens, recalled, marker="o", markersize=3, label=system, linewidth=2.5 if system == "remanent" else 1.2
        )
    axes.set(xlabel="Tokens injected, mean", ylabel="Share of evidence turns recalled", ylim=(0, 1), xlim=0)
    axes.legend(frameon=False, loc="lower right")
    pyplot.savefig(out, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
