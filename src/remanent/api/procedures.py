"""Procedural memory: how tasks went, and the instructions that an agent works under."""

from collections.abc import Sequence
from dataclasses import replace

from remanent import inputs
from remanent.api.base import Base
from remanent.api.operations import operation
from remanent.errors import InvalidInput
from remanent.inputs import Time
from remanent.records import Hit, Origin, Record

_NAME = "Which set of instructions"


class ProcedureOperations(Base):
    @operation(
        "write",
        span="create_memory",
        task="What was to be done",
        steps="What was done, in order",
        outcome="How it ended",
        success="Whether it worked",
    )
    def record_task(
        self, task: str, steps: Sequence[str], *, outcome: str = "", success: bool = True, at: Time | None = None
    ) -> Record:
        """Store a task with its steps and outcome."""
        intake = self._scope.intake
        if isinstance(steps, str) or not isinstance(steps, Sequence):
            raise InvalidInput("`steps` must be a list of strings.")
        task, outcome = intake.text(task, "The task"), intake.text(outcome, "The outcome", may_be_blank=True)
        done = [intake.text(step, "A step") for step in steps]
        lines = [
            f"Task: {task}",
            *(f"{number}. {step}" for number, step in enumerate(done, 1)),
            f"{'Succeeded' if success else 'Failed'}. {outcome}",
        ]
        note = intake.note("\n".join(lines).strip(), kind="procedural", at=at, metadata={"success": success})
        record = replace(note, form="task", details={"task": task, "steps": done, "outcome": outcome})
        with self._scope.change() as ledger:
            ledger.add([record])
        return record

    @operation("read", span="search_memory", task="What is to be done")
    def examples(self, task: str, *, k: int = 3) -> list[Hit]:
        """Find similar tasks that succeeded, whole, to use as few-shot examples."""
        scope = self._scope
        found = scope.search(task, k=k, where={"form": "task", "success": True})
        with scope.read() as transaction:
            return [replace(hit, text=scope.latest(transaction, hit.id).record.text) for hit in found.strong]

    @operation("read", span="search_memory", name=_NAME)
    def instructions(self, name: str = "agent") -> Record | None:
        """Read the standing instructions. The record's `history` lists their versions."""
        from remanent.reasoning import instructions

        with self._scope.read() as transaction:
            found = instructions.current(transaction, self._scope.space, name)
        return found.record if found else None

    @operation("own", span="upsert_memory", name=_NAME)
    def set_instructions(self, text: str, *, name: str = "agent") -> Record:
        """Store a new version of the standing instructions."""
        from remanent.reasoning import instructions

        with self._scope.change() as ledger:
            return instructions.put(self._scope, ledger, name, text)

    @operation(
        "read",
        "write",
        span="update_memory",
        name=_NAME,
        feedback="What should be done differently",
        origin="Whose words the feedback is",
    )
    def revise_instructions(self, feedback: str, *, name: str = "agent", origin: Origin = "user") -> Record:
        """Revise the standing instructions by feedback. An assistant's, or a delegate's, is held for approval."""
        from remanent.reasoning import instructions

        is_delegates = origin == "user" and not self._scope.may("own")
        return instructions.revise(self._scope, name, feedback, "assistant" if is_delegates else origin)

    @operation("own", span="update_memory", name=_NAME, version="The version to go back to; by default the one before")
    def rollback_instructions(self, version: int | None = None, *, name: str = "agent") -> Record:
        """Make an earlier version of the standing instructions the newest."""
        from remanent.reasoning import instructions

        with self._scope.change() as ledger:
            return instructions.roll_back(
                self._scope, ledger, name, None if version is None else inputs.count(version, "`version`")
            )
