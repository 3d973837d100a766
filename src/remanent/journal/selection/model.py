"""The journal's head on the fact model: it shares that model's lower layers, and has upper ones of its own.

`training/journal_head.py` makes its weights, and uses this file too.
"""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path

import numpy as np

from remanent.facts.encoding import RELATIONS, Encoding, Feature, Row, words_of
from remanent.facts.model import Floats, fact_model, sigmoid
from remanent.forking import PerProcess, no_fork
from remanent.journal.selection.statements import Statement
from remanent.models import onnx_runtime

WEIGHTS = Path(__file__).with_name("model.onnx")
ROLES = ("goal", "decision", "finding", "tried", "open", "done", "detail", "offer", "yes", "no", "none")
"""What a statement in a coding session is to its journal."""
LEANS, RELATION = len(ROLES), len(ROLES) + 1
"""The columns of the logits that follow the roles'."""
_STATEMENT_WORDS, _BEFORE_WORDS = 64, 16


class Task(IntEnum):
    AGENTS_STATEMENT = 0
    USERS_STATEMENT = 1
    RELATE = 2


def statement_row(encoding: Encoding, statement: Statement) -> Row:
    words = words_of(f"- {statement.text}" if statement.is_item else statement.text)[:_STATEMENT_WORDS]
    return encoding.message(words, opening=words_of(statement.before[-200:])[-_BEFORE_WORDS:], role_play=False)


def pair_row(encoding: Encoding, earlier: str, later: str) -> Row:
    return encoding.pair(Feature.RELATE, words_of(earlier), words_of(later))


class JournalModel:
    def __init__(self) -> None:
        self._shared, self._session = fact_model(), onnx_runtime.session(str(WEIGHTS))

    def roles(self, statements: Sequence[Statement], speaker: str) -> list[tuple[dict[str, float], float]]:
        """For each, the probability of each role, and that it can't be understood without what it follows."""
        task = Task.USERS_STATEMENT if speaker == "user" else Task.AGENTS_STATEMENT
        logits = self._logits([statement_row(self._shared.encoding, each) for each in statements], task)
        return [(_softmax(ROLES, each[:LEANS]), float(sigmoid(each)[LEANS])) for each in logits]

    def relations(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """As the fact model's, for a project's work."""
        logits = self._logits([pair_row(self._shared.encoding, *pair) for pair in pairs], Task.RELATE)
        return [_softmax(RELATIONS, each[RELATION:]) for each in logits]

    def _logits(self, rows: Sequence[Row], task: Task) -> list[Floats]:
        states, tasks = self._shared.lower_states(rows), np.array([task], np.int64)
        with no_fork:
            return [self._session.run(None, {"states": each[None], "task": tasks})[0][0] for each in states]


def _softmax(names: Sequence[str], logits: Floats) -> dict[str, float]:
    odds = np.exp(logits - logits.max())
    return dict(zip(names, (odds / odds.sum()).tolist(), strict=True))


journal_model = PerProcess(JournalModel).get
"""The model, loaded on first use."""
