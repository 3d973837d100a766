"""The jobs that turn what was written into facts. `analyze` runs the same code, and waits for it."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from remanent.core.scope import Scope
from remanent.erasure.apply import REFLECTED
from remanent.errors import PermissionDenied, StoreBusy, StoreError
from remanent.facts import neighbours, notes, sources
from remanent.facts.batch import Batch
from remanent.facts.criterion import wanted_by
from remanent.facts.model import fact_model
from remanent.facts.relearning import retract_old_facts
from remanent.facts.sources import Reading
from remanent.facts.timeline import Fact
from remanent.records import Record
from remanent.store import jobs, kv, queries, settings, spaces
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger
from remanent.store.queries import Version

READ_BY_LLM = "llm"
"""Starts the name of the mark that says which version of a record an LLM has read."""
REFLECT_AFTER = 15.0
_GATHERED = "importance"
_ON_THE_SPOT = 32
_TRIES = 20


def learn(
    scope: Scope,
    first: int,
    last: int,
    *,
    done: Sequence[jobs.Job] = (),
    patient: bool = True,
    carry_on: Callable[[], None] = lambda: None,
) -> None:
    """Learn from a stretch of the log with the fact model. Doing so twice changes nothing."""
    read: dict[int, Reading] = {}
    for _ in range(_TRIES):
        with scope.read() as transaction:
            batch = Batch(spaces.state(transaction, scope.space))
            versions = queries.touched(transaction, scope.space, first, last)
            said = unread_by_llm(
                transaction, scope.space, [each for each in versions if sources.is_source(each.record)]
            )
            citing = queries.citing(transaction, scope.space, [version.record.id for version in said])
        if retract_old_facts(scope, versions, citing):
            continue
        unread = [version for version in said if version.seq not in read]
        read |= {each.source.seq: each for each in sources.read(scope, unread, between=carry_on)}
        readings = [read[version.seq] for version in said]
        _place(scope, batch, versions, readings, citing, carry_on)
        playing = [each.source.record.id for each in readings if each.extracted.role_play]
        if versions and not (done or playing or batch.changes()):
            return
        with scope.engine.change(scope.space, patient=patient) as ledger:
            if not batch.changes() or not batch.is_stale(ledger, versions):
                for id in playing:
                    kv.put(ledger.transaction, scope.space, f"{sources.ROLE_PLAY} {id}", True)
                jobs.finish(ledger.transaction, done)
                count_towards_reflection(scope, ledger, batch.save(ledger), is_asked_for=not versions)
                return
    raise StoreBusy("The space's facts keep changing while new ones are placed. It will be tried again.")


def unread_by_llm(transaction: Transaction, space: str, versions: Sequence[Version]) -> list[Version]:
    seqs = kv.among(transaction, space, READ_BY_LLM, [version.record.id for version in versions])
    read = {
        (each.record.id, each.record.text) for each in queries.at_seqs(transaction, space, list(seqs.values())).values()
    }
    return [version for version in versions if (version.record.id, version.record.text) not in read]


def _place(
    scope: Scope,
    batch: Batch,
    versions: Sequence[Version],
    readings: Sequence[Reading],
    citing: Sequence[Version],
    carry_on: Callable[[], None],
) -> None:
    new = _new_facts(scope, batch, readings, citing)
    stored = [version for version in versions if notes.is_placed(version.record)]
    for version in stored:
        carry_on()
        record = version.record if "topic" in version.record.details else notes.described(scope, version.record)
        new[version.seq] = [Fact(record, version.position, version)]
    if not any(new.values()):
        return
    own = {version.record.id for version in stored}
    for version in neighbours.stored(scope, [entry.record for entries in new.values() for entry in entries]):
        if version.record.id not in own:
            batch.entry(version)
    # In the order of the log, so that each meets only what was there before it.
    for entry in (entry for version in versions for entry in new.get(version.seq, ())):
        carry_on()
        if entry.stored:
            batch.keep(entry)
        if not entry.record.details.get("repeats"):
            batch.place(entry)


def _new_facts(
    scope: Scope, batch: Batch, readings: Sequence[Reading], citing: Sequence[Version]
) -> dict[int, list[Fact]]:
    """By their source's `seq`. Words that a stored or withdrawn fact already stands for give no other."""
    taken: dict[str, list[Sequence[int]]] = {reading.source.record.id: [] for reading in readings}
    approved = {reading.source.record.id for reading in readings if reading.source.record.details.get("approved")}
    for version in citing:
        for id, span in version.record.details.get("spans", {}).items():
            taken.get(id, []).append(span)
        if version.record.form == "fact" and version.record.sources[0] in approved:
            batch.entry(version).amend("repeat", {"approved": True})
    is_wanted = wanted_by(scope)
    found = [
        (reading, statement)
        for reading in readings
        for statement in {each.text: each for each in reversed(reading.extracted.statements)}.values()
        if not any(
            start < statement.span[1] and statement.span[0] < end for start, end in taken[reading.source.record.id]
        )
        and is_wanted(statement.text)
    ]
    found.sort(key=lambda each: each[1].span)
    topics = fact_model().topics([statement.text for _, statement in found]) if found else []
    new: dict[int, list[Fact]] = {}
    for ((source, _, asker), statement), topic in zip(found, topics, strict=True):
        prompt = {"prompt": asker.id} if asker and statement.quotes_question else {}
        fact = sources.as_fact(batch.fact_id(source.record, statement), statement, topic, source.record, prompt)
        new.setdefault(source.seq, []).append(Fact(fact, source.position))
    return new


def count_towards_reflection(
    scope: Scope, ledger: Ledger, facts: Sequence[Record], *, is_asked_for: bool = False
) -> None:
    """Add up the importance of new facts, and queue a reflection when there is enough, or one lost its evidence."""
    transaction, space = ledger.transaction, ledger.space
    is_owed = is_asked_for and kv.read(transaction, space, REFLECTED) == 0
    if not (facts or is_owed):
        return
    gathered = (kv.read(transaction, space, _GATHERED) or 0) + sum(record.importance for record in facts)
    threshold = settings.read(transaction, space).get("reflect_after", REFLECT_AFTER)
    if is_owed or (threshold and gathered >= threshold):
        jobs.enqueue(
            transaction, space, jobs.Need(jobs.REFLECT, scope.engine.llm.name if scope.engine.llm else ""), 0, 0
        )
        gathered = 0
    kv.put(transaction, space, _GATHERED, gathered)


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
