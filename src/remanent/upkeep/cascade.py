"""Erase records, and put right everything that rested on them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from remanent.records import LINKS, Record
from remanent.store import jobs, marks, queries
from remanent.store.ledger import RELEARN, Ledger
from remanent.upkeep import testimony
from remanent.upkeep.testimony import REPEAT

REFLECTED = "reflected"


def erase_with_derived(ledger: Ledger, ids: Sequence[str], *, operation: str = "forget") -> list[str]:
    """What was derived from a record goes even if that record was evicted before."""
    erased: list[str] = []
    while ids:
        erased += ledger.erase(ids, operation=operation)
        ids = withdraw(ledger, ids)
        operation = "cascade" if operation == "forget" else operation  # only what was named must never come back
    return erased


def retract(ledger: Ledger, facts: Sequence[Record]) -> None:
    """Erase facts that are to be learned again from sources that stay. What they had closed holds again."""
    sources = {fact.id: fact.sources for fact in facts}
    ties = []
    for version in queries.citing(ledger.transaction, ledger.space, list(sources)):
        record = version.record
        if record.form == REPEAT:
            ties.append(record.id)
            _rebuild_later(ledger, record, record.sources[:1])
        elif record.form == "plan" or (record.form == "reflection" and is_the_users(record)):
            # It stays, and must still go when the words that it rests on are forgotten.
            instead = dict.fromkeys(each for id in record.sources for each in sources.get(id, (id,)))
            ledger.replace(version, replace(record, sources=tuple(instead)), operation="outlive")
    ledger.erase([*sources, *ties], operation=RELEARN)
    doomed = withdraw(ledger, list(sources), keep_corrections=True, keep_copies=True)
    erase_with_derived(ledger, doomed, operation=RELEARN)
    for fact in facts:
        _rebuild_later(ledger, fact, fact.sources[1:])


def move_spans(ledger: Ledger, before: Record, text: str) -> None:
    """The facts that outlast a change of their source's text point to where their words now are, or to nowhere."""
    for version in queries.citing(ledger.transaction, ledger.space, [before.id]):
        fact, spans = version.record, version.record.details.get("spans", {})
        if before.id in spans:
            words = testimony.words_in(before, fact)
            span = [start, start + len(words)] if (start := text.find(words)) >= 0 else [0, 0]
            if span != spans[before.id]:
                ledger.annotate(version, replace(fact, details=fact.details | {"spans": spans | {before.id: span}}))


def cut(ledger: Ledger, rest: Record, payload: bytes, *then: jobs.Need) -> list[str]:
    """Leave a record, and its unchanged copies in forks, with only the rest of its words. Returns what else went."""
    transaction, space = ledger.transaction, ledger.space
    texts = {each.text for each in _records(ledger, [rest.id]).values()}
    citing = (version.record for version in queries.citing(transaction, space, [rest.id]))
    ids = [rest.id, *(each.id for each in citing if each.form == "message" and each.text in {rest.text, *texts})]
    erased = erase_with_derived(ledger, withdraw(ledger, ids, keep_corrections=True), operation="cascade")
    for id, old in queries.latest(transaction, space, ids).items():
        if id == rest.id:
            move_spans(ledger, old.record, rest.text)
            ledger.redact(old, rest, *then, payload=payload)
        else:
            details = {name: value for name, value in old.record.details.items() if name in rest.details}
            ledger.redact(old, replace(old.record, text=rest.text, details=details), payload=payload)
    return erased


def withdraw(
    ledger: Ledger,
    ids: Sequence[str],
    *,
    keep_corrections: bool = False,
    keep_copies: bool = False,
    unsaid: Collection[str] = (),
) -> list[str]:
    """Undo what these records did to others. Returns the ids of those that were made from them, and must go too.

    `keep_corrections` leaves what the user corrected or pinned, but for the facts that are now `unsaid`.
    """
    citing = queries.derived_from(ledger.transaction, ledger.space, ids)
    versions, withdrawn = queries.latest(ledger.transaction, ledger.space, citing), set(ids)
    doomed = [id for id in citing if id not in versions]
    changed: list[tuple[Record, Record]] = []
    for id, version in versions.items():
        record = version.record
        others = tuple(source for source in record.sources if source not in withdrawn)
        if record.form == "message" and id in withdrawn:  # a copy that is cut along with its original
            continue
        if keep_copies and not _follows_a_correction(record, withdrawn):
            continue
        is_kept = keep_corrections and is_the_users(record) and id not in unsaid
        if record.details.get("prompt") in withdrawn and not is_kept and "corrected" not in record.details:
            doomed.append(id)  # it quotes the question that it answers
            _rebuild_later(ledger, record, others)
        elif others == record.sources or record.form == "note" or is_kept:
            restored = _restored(record, others if record.form == "note" else record.sources, withdrawn)
            if restored != record:
                ledger.replace(version, restored, jobs.LEARN, operation="reopen", payload=version.payload)
        elif rest := _saved_from_rebuilding(ledger, record, others):
            ledger.redact(version, _restored(rest, others, withdrawn), jobs.LEARN)
            changed.append((record, rest))
        else:
            doomed.append(id)
            _rebuild_later(ledger, record, others)
    for before, after in changed:
        reads_the_same = before.text == after.text
        doomed += withdraw(ledger, [after.id], keep_corrections=reads_the_same, keep_copies=reads_the_same)
    return list(dict.fromkeys(doomed))


def _follows_a_correction(record: Record, corrected: set[str]) -> bool:
    if record.form == REPEAT:
        return record.sources[0] in corrected
    return record.form in ("fact", "note", "reflection", "summary")


def is_the_users(record: Record) -> bool:
    return record.form in ("fact", "reflection") and (record.pinned or "corrected" in record.details)


def _saved_from_rebuilding(ledger: Ledger, record: Record, sources: Sequence[str]) -> Record | None:
    """Learning a fact again would lose a pin, a correction, and what an evicted source or a model said."""
    if record.form != "fact" or not sources:
        return None
    stored = _records(ledger, sources)
    if len(stored) == len(sources) and not is_the_users(record) and testimony.BY_MODEL not in record.details:
        return None
    return testimony.resting_on(record, sources, stored)


def _restored(record: Record, sources: tuple[str, ...], withdrawn: set[str]) -> Record:
    details = {name: value for name, value in record.details.items() if name not in LINKS or value not in withdrawn}
    restored = replace(record, sources=sources, details=details)
    return reopened(restored) if "closed_by" in record.details.keys() - details.keys() else restored


def reopened(fact: Record) -> Record:
    """As if nothing had closed it. A plan still lapses when its date has passed."""
    details = {name: value for name, value in fact.details.items() if name != "closed_by"}
    lapses = details.get("lapses")
    return replace(fact, details=details, valid_until=datetime.fromisoformat(lapses) if lapses else None)


def _rebuild_later(ledger: Ledger, record: Record, sources: Sequence[str]) -> None:
    if record.form in ("fact", REPEAT):
        for source in queries.latest(ledger.transaction, ledger.space, sources).values():
            jobs.enqueue(ledger.transaction, ledger.space, jobs.LEARN, source.seq, source.seq)
    elif record.form == "reflection" and sources:
        marks.put(ledger.transaction, ledger.space, REFLECTED, 0)
        jobs.enqueue(ledger.transaction, ledger.space, jobs.LEARN, 0, 0)


def _records(ledger: Ledger, ids: Sequence[str]) -> dict[str, Record]:
    return {id: version.record for id, version in queries.latest(ledger.transaction, ledger.space, ids).items()}


def evict(ledger: Ledger, ids: Sequence[str]) -> None:
    """What was learned from these records stays, and from now on speaks for them.

    A summary goes: no search finds it, so what it alone still said could never be forgotten.
    """
    gone = _records(ledger, ids)
    ledger.erase(ids, operation="evict")
    citing = queries.citing(ledger.transaction, ledger.space, ids)
    for version in citing:
        if (freed := _freed(version.record, gone)) != version.record:
            ledger.replace(version, freed, jobs.LEARN, operation="outlive")
    erase_with_derived(ledger, _of_no_more_use([version.record for version in citing]), operation="evict")


def _freed(record: Record, gone: Mapping[str, Record]) -> Record:
    if record.details.get("repeats") in gone:
        return _restored(record, record.sources, set(gone))
    if record.form == "fact" and (evicted := [gone[source] for source in record.sources if source in gone]):
        return testimony.outliving(record, evicted)
    return record


def _of_no_more_use(citing: Sequence[Record]) -> list[str]:
    """The summaries, and the repeats that lead to no copy of their message."""
    copied = {source for record in citing if record.form not in ("summary", REPEAT) for source in record.sources}
    return [
        record.id
        for record in citing
        if record.form == "summary" or (record.form == REPEAT and record.sources[0] not in copied)
    ]
