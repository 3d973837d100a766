"""Background work, and the health of a store."""

import warnings
from typing import Any

from remanent import clock, inputs
from remanent.errors import RemanentWarning
from remanent.facade.base import Base
from remanent.operations import Progress, operation
from remanent.records import Record, Status, Verification
from remanent.store import jobs, queries, usage


class Tending(Base):
    @operation("read")
    def wait(self, id: str, *, timeout: float | None = None) -> Record:
        """Wait for the background work on one record."""
        with self._scope.read() as transaction:
            seq = self._scope.latest(transaction, id).seq
        self._drain(self._scope.space, seq, timeout, None)
        with self._scope.read() as transaction:
            return self._scope.latest(transaction, id).record

    @operation("read")
    def flush(self, *, timeout: float | None = None, progress: Progress | None = None) -> Status:
        """Wait for all of the space's background work. A job that fails stays pending, with a warning."""
        self._drain(self._scope.space, None, timeout, progress)
        return self.status()

    @operation("read")
    def status(self) -> Status:
        """Count the space's records, and the background jobs that are pending or have failed."""
        engine, space = self._scope.engine, self._scope.space
        with self._scope.read() as transaction:
            backlog = jobs.backlog(transaction, space)
            calls, tokens_in, tokens_out, failure = usage.totals(transaction, space)
            failures = {each.failure: f"{each.need.task}: {each.failure}" for each in backlog if each.failure}
            return Status(
                location=engine.database.location,
                space=space,
                embedder=engine.store.embedder(transaction),
                records=queries.count(transaction, space),
                pending=sum(each.jobs for each in backlog),
                failures=sorted((({failure: f"llm: {failure}"} if failure else {}) | failures).values()),
                llm=engine.llm.name if engine.llm else None,
                llm_calls=calls,
                llm_input_tokens=tokens_in,
                llm_output_tokens=tokens_out,
            )

    @operation("read")
    def verify(self) -> Verification:
        """Check the space's records against its signed log."""
        from remanent.store.verification import verify

        key = self._scope.engine.store.key()
        with self._scope.read() as transaction:
            return verify(transaction, self._scope.space, key.public if key else None)

    @operation("own")
    def reindex(self, embedder: Any = None, *, progress: Progress | None = None) -> Status:
        """Switch the whole store to another embedding model, or go on with a switch that was stopped."""
        for space in self._scope.engine.switch_embedder(embedder):
            self._drain(space, None, None, progress)
        return self.status()

    def _drain(self, space: str, seq: int | None, timeout: float | None, progress: Progress | None) -> None:
        engine = self._scope.engine
        engine.retry_models()
        engine.crew.get().drain(space, seq, timeout=inputs.timeout(timeout), progress=progress)
        with self._scope.read() as transaction:
            backlog = jobs.backlog(transaction, space, seq or 0, seq or clock.NEVER)
        for failure in {each.failure for each in backlog if each.failure}:
            warnings.warn(f"Nothing is lost, but background work is pending. {failure}", RemanentWarning, stacklevel=5)
