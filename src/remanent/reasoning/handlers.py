"""The handlers of the jobs that learn facts and reflect. Each imports its code when it runs."""

from typing import TYPE_CHECKING

from remanent.core.engine import Engine
from remanent.core.intake import Intake
from remanent.core.scope import Scope
from remanent.forking import no_fork
from remanent.store import jobs

if TYPE_CHECKING:
    from remanent.jobs.worker import Assignment, Handlers


class Learner:
    def __init__(self, engine: Engine, intake: Intake) -> None:
        self._engine, self._intake = engine, intake

    def without_llm(self) -> "Handlers":
        return {jobs.LEARN: self._learn} | ({} if self._engine.llm else {jobs.Need(jobs.REFLECT): self._reflect})

    def with_llm(self) -> "Handlers":
        if (llm := self._engine.llm) is None:
            return {}
        reflecting = dict.fromkeys([jobs.Need(jobs.REFLECT), jobs.Need(jobs.REFLECT, llm.name)], self._reflect)
        return {jobs.Need(jobs.EXTRACT, llm.name): self._extract} | reflecting

    def settle(self, space: str) -> None:
        with no_fork:
            from remanent.facts.learning import settle

        settle(self._scope(space))

    def _scope(self, space: str) -> Scope:
        return Scope(self._engine, space, self._intake)

    def _learn(self, work: "Assignment") -> None:
        with no_fork:
            from remanent.facts.learning import learn

        learn(self._scope(work.space), work.first, work.last, carry_on=work.carry_on)

    def _extract(self, work: "Assignment") -> None:
        with no_fork:
            from remanent.facts.llm_learning import learn_with_llm

        scope = self._scope(work.space)
        assert scope.llm
        learn_with_llm(scope, scope.llm, work.first, work.last, work.carry_on)

    def _reflect(self, work: "Assignment") -> None:
        with no_fork:
            from remanent.reasoning.reflection import reflect

        reflect(self._scope(work.space))
