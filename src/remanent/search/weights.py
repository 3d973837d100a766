"""The weights that benchmarks/quality/fit.py fitted: a set for each stage, and for each kind of embedder."""

import functools
import json
from pathlib import Path

import numpy as np

from remanent.search.index.arrays import Array

FILE = Path(__file__).with_name("weights.json")
Signals = dict[str, Array]


@functools.cache
def weights() -> dict[str, dict[str, float]]:
    fitted: dict[str, dict[str, float]] = json.loads(FILE.read_bytes())
    return fitted


def for_corpus(model: str, among_people: bool) -> dict[str, float]:
    """People stay on a matter for longer than a user does with an assistant, so their talk has weights of its own."""
    return (among_people and weights().get(f"{model}_among_people")) or weights()[model]


def weighed(signals: Signals, model: str, among_people: bool) -> Array:
    """A row for each signal: what it gives to each passage's log odds."""
    chosen = for_corpus(model, among_people)
    shares = np.array(list(signals.values()), np.float32)
    shares *= np.array([chosen.get(name, 0) for name in signals], np.float32)[:, None]
    return shares
