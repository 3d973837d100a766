"""Background work, and the health of a store."""

from dataclasses import replace
from typing import Any

from remanent.api.base import Base
from remanent.api.operations import operation
from remanent.records import Progress, Record, Status
from remanent.store import jobs, llm_usage, spaces


class MaintenanceOperations(Base):
    @operation("read")
    def wait(self, id: str, *, timeout: float | None = None) -> Record:
        """Wait for the background work on one record."""
        with self._scope.read() as transaction:
            seq = self._scope.latest(transaction, id).seq
        self._scope.drain(seq, timeout)
        with self._scope.read() as transaction:
            return self._scope.latest(transaction, id).record

    @operation("read")
    def flush(self, *, timeout: float | None = None, progress: Progress | None = None) -> Status:
        """Wait for all of the space's background work. A job that fails stays pending, with a warning."""
        self._scope.drain(None, timeout, progress)
        return self.status()

    @operation("read")
    def status(self) -> Status:
        """Count the space's records, and the background jobs that are pending or have failed."""
        engine, space = self._scope.engine, self._scope.space
        with self._scope.read() as transaction:
            backlog = jobs.backlog(transaction, space)
            calls, tokens_in, tokens_out, failure = llm_usage.totals(transaction, space)
            task_by_failure = {failure: "llm"} | {each.failure: each.need.task for each in backlog}
            return Status(
                location=engine.database.location if self._scope.may("own") else "",
                space=space,
                embedder=spaces.state(transaction, space).embedder or engine.store.embedder(transaction),
                records=spaces.state(transaction, space).records,
                pending=sum(each.jobs for each in backlog),
                failures=sorted(f"{task}: {reason}" for reason, task in task_by_failure.items() if reason),
                llm=engine.llm.name if engine.llm else None,
                llm_calls=calls,
                llm_input_tokens=tokens_in,
                llm_output_tokens=tokens_out,
            )

    @operation("own", scope="machine")
    def reindex(self, embedder: Any = None, *, progress: Progress | None = None) -> Status:
        """Switch the whole store to another embedding model, or go on with a switch that was stopped."""
        for space in self._scope.engine.switch_embedder(embedder):
            replace(self._scope, space=space).drain(progress=progress)
        return self.status()
