"""The jobs that turn what was written into facts. `analyze` runs the same code, and waits for it."""

import functools
from collections.abc import Callable, Sequence
from contextlib import suppress

from remanent.claims import tags
from remanent.errors import ModelError, PermissionDenied, StoreBusy, StoreError
from remanent.learn import extraction, reflection
from remanent.learn.interests import wanted_by
from remanent.learn.judge import Judge
from remanent.learn.lesson import Lesson
from remanent.learn.senses import Senses
from remanent.models.encoder import Encoder
from remanent.scope import Scope
from remanent.store import jobs, queries, settings, spaces
from remanent.store.queries import Version

_ON_THE_SPOT = 32
_TRIES = 20

Teacher = Callable[[Lesson, Sequence[Version], Callable[[str], bool]], None]
"""Given a lesson, the records to learn from, and a test of what the user wants kept."""


@functools.lru_cache(maxsize=4)
def _senses(encoder: Encoder | None) -> Senses:
    return Senses(encoder)


def senses_for(scope: Scope) -> Senses:
    try:
        return _senses(scope.engine.encoder(scope.engine.embedder_name()))
    except ModelError:
        return _senses(None)


def learn(
    scope: Scope,
    first: int,
    last: int,
    teach: Teacher | None = None,
    *,
    done: Sequence[jobs.Job] = (),
    patient: bool = True,
) -> None:
    """Learn from a stretch of the log. Doing so twice changes nothing."""
    senses = senses_for(scope)
    for _ in range(_TRIES):
        with scope.read() as transaction:
            state = spaces.state(transaction, scope.space)
            versions = queries.touched(transaction, scope.space, first, last)
            criterion = settings.read(transaction, scope.space).get("keep")
        lesson = Lesson(scope, Judge(senses), state, by_model=teach is not None)
        (teach or _without_llm)(lesson, versions, wanted_by(criterion, senses))
        if versions and not (done or lesson.changes() or any(tags.is_fact(version.record) for version in versions)):
            return
        with scope.engine.change(scope.space, patient=patient) as ledger:
            if not lesson.changes() or lesson.save(ledger, versions):
                jobs.finish(ledger.transaction, done)
                reflection.gather(
                    scope, ledger, [entry.record for entry in lesson.changes() if not entry.stored], versions
                )
                return
    raise StoreBusy("The space's facts keep changing while new ones are placed. It will be tried again.")


def _without_llm(lesson: Lesson, versions: Sequence[Version], is_wanted: Callable[[str], bool]) -> None:
    found = [
        (version, [each for each in _findings(version) if each.claim.is_denial or is_wanted(each.text)])
        for version in versions
    ]
    claims = [each.claim for _, findings in found for each in findings]
    claims += [claim for version in versions if _is_to_be_placed(version) for claim in lesson.entry(version).claims]
    if not claims:
        return
    lesson.look_up(claims, [lesson.fact_id(version.record, each) for version, findings in found for each in findings])
    for version, findings in found:
        if _is_to_be_placed(version):
            lesson.reconsider(version)
        for finding in findings:
            lesson.learn(version, finding)


def _findings(version: Version) -> list[extraction.Finding]:
    return extraction.findings(version.record) if extraction.is_source(version.record) else []


def _is_to_be_placed(version: Version) -> bool:
    return tags.is_fact(version.record) and not version.record.details.get("held")


def settle(scope: Scope) -> None:
    """Do a small backlog now, so that what was just said already counts. A large one is left to the workers."""
    for _ in range(2):  # learning may queue a little more
        with scope.read() as transaction:
            waiting = jobs.of_task(transaction, scope.space, jobs.LEARN.task, limit=_ON_THE_SPOT + 1)
        if not waiting or any(job.failure for job in waiting):
            return
        if sum(job.last_seq - job.first_seq + 1 for job in waiting) > _ON_THE_SPOT:
            scope.engine.call_workers()
            return
        with suppress(StoreError, PermissionDenied):
            for first, last in jobs.stretches((job.first_seq, job.last_seq) for job in waiting):
                learn(
                    scope, first, last, done=[job for job in waiting if first <= job.first_seq <= last], patient=False
                )
