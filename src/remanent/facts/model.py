"""The fact model: one fine-tuned encoder with a head for each task. `training/` makes its weights."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from remanent.facts.encoding import OUTPUTS, RELATIONS, Encoding, Feature, Output, Row, words_of
from remanent.forking import PerProcess, no_fork
from remanent.models import onnx_runtime
from remanent.text.language import is_foreign
from remanent.text.words import plain_words

WEIGHTS = Path(__file__).with_name("model.onnx")
Floats = NDArray[np.float32]
_MAX_THREADS = 8


class FactModel:
    def __init__(self, path: Path) -> None:
        self._session = onnx_runtime.session(str(path))
        definition = self._session.get_modelmeta().custom_metadata_map["tokenizer"]
        self.encoding = Encoding(onnx_runtime.tokenizer(definition))

    def logits(self, rows: Sequence[Row]) -> list[Floats]:
        """For each row, the `Output` columns of each of its tokens."""
        return self._run(rows, "logits")

    def lower_states(self, rows: Sequence[Row]) -> list[Floats]:
        """For each row, its tokens' vectors after the layers that the journal's head shares."""
        return self._run(rows, "lower")

    def topics(self, texts: Sequence[str]) -> list[str]:
        """Each text's topic hash, in hexadecimal."""
        english = [text for text in texts if not is_foreign(text)]
        vectors = self._run([self.encoding.topic(words_of(text)) for text in english], "topic")
        hashes = {text: np.packbits(each > 0).tobytes().hex() for text, each in zip(english, vectors, strict=True)}
        return [hashes.get(text) or verbatim_topic(text) for text in texts]

    def relations(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """For each earlier and later statement, the probability of each of the `RELATIONS`."""
        odds = (np.exp(each[Output.RELATION : OUTPUTS]) for each in self._pairs(Feature.RELATE, pairs))
        return [dict(zip(RELATIONS, (each / each.sum()).tolist(), strict=True)) for each in odds]

    def answers(self, question: str, statements: Sequence[str]) -> list[float]:
        """The probability that each statement answers the question."""
        logits = self._pairs(Feature.ANSWER, [(question, statement) for statement in statements])
        return [float(sigmoid(each)[Output.ANSWERS]) for each in logits]

    def _pairs(self, task: Feature, pairs: Sequence[tuple[str, str]]) -> list[Floats]:
        rows = [self.encoding.pair(task, words_of(first), words_of(second)) for first, second in pairs]
        return [each[0] for each in self.logits(rows)]

    def _run(self, rows: Sequence[Row], output: str) -> list[Floats]:
        """One row a run: int8 scales are chosen per batch, so batching would make a result depend on its company."""

        def run(row: Row) -> Floats:
            result: Floats = self._session.run([output], {"ids": row.ids[None], "features": row.features[None]})[0][0]
            return result

        with no_fork:
            if len(rows) < 2:
                return list(map(run, rows))
            with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
                return list(pool.map(run, rows))


def verbatim_topic(text: str) -> str:
    """For a text that the model can't read: a topic hash that is near only that of the same words."""
    return hashlib.sha256(" ".join(plain_words(text)).encode()).hexdigest()


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + np.tanh(logits / 2) / 2, np.float32)


fact_model = PerProcess(lambda: FactModel(WEIGHTS)).get
"""The model, loaded on first use."""
