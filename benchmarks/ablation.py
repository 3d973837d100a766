"""Recall@10 with each signal switched off, the other weights staying as they were fitted.

python benchmarks/ablation.py DATA_FOLDER [SPLIT]
"""

import sys
from statistics import mean
from unittest.mock import patch

import haystacks
import stores
from quality import answerable, ours, share

from remanent.search.weights import weights

# Each signal of the second stage, and its counterparts in the first.
SIGNALS = {
    "nothing": (),
    "words": ("own", "own_alone"),
    "similar_words": (),
    "neighbours": ("before", "two_before"),
    "session": ("session",),
    "speaker": ("named_speaker", "user_asked", "assistant_asked"),
    "dates": ("told_then", "happened_then"),
    "meaning": ("meaning",),
    "tokens": (),
    "manner": (),
}


def without(signal):
    def is_off(name):
        return name.startswith(f"{signal}.") or name in SIGNALS[signal]

    return {
        model: {name: weight * (not is_off(name)) for name, weight in fitted.items()}
        for model, fitted in weights().items()
    }


def main(folder, split="report"):
    for name in ("locomo", "longmemeval", "notes"):
        data = haystacks.load(name, split, folder)
        with stores.filled(f"{name}-{split}", data) as store:
            for signal in SIGNALS:
                with patch.dict(weights(), without(signal)):
                    results = zip(answerable(data), ours(store, data, "default"), strict=True)
                    recall = mean(share(question.evidence, turns) for (_, question), turns in results)
                    print(f"{name:12} without {signal:14} {recall:.3f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
