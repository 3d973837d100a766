"""The weights that benchmarks/fit.py fitted: a set for each stage, and for each kind of embedder."""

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


def weighed(signals: Signals, model: str) -> Array:
    """A row for each signal: what it gives to each passage's log odds."""
    chosen = weights()[model]
    shares = np.array(list(signals.values()), np.float32)
    shares *= np.array([chosen[name] for name in signals], np.float32)[:, None]
    return shares
