"""Take facts back so that they are learned again: the fact model's for an LLM's, and format 1's for today's."""

from collections.abc import Sequence

from remanent.core.scope import Scope
from remanent.erasure.apply import apply
from remanent.erasure.plan import Plan
from remanent.erasure.policy import Cause
from remanent.erasure.provenance import BY_MODEL, EVICTED, is_owners, unlinked
from remanent.records import Record
from remanent.search.index import tags
from remanent.store import queries
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger
from remanent.store.queries import Version


def retract(ledger: Ledger, facts: Sequence[Record]) -> None:
    """Erase facts to make way for a better reading of their first source. Any other source is read again too."""
    plan = Plan(ledger.transaction, ledger.space)
    plan.remove([fact.id for fact in facts], Cause.RELEARN)
    plan.relearn.update(source for fact in facts for source in fact.sources[1:])
    apply(ledger, plan)


def retract_old_facts(scope: Scope, versions: Sequence[Version], citing: Sequence[Version]) -> bool:
    """Erase the old facts that cite these versions, and reopen those that stay. Returns whether there were any."""
    ids = [each.record.id for each in (*versions, *citing) if _is_old(each.record)]
    with scope.read() as transaction:
        if not ids or not any(_sort_out(transaction, scope.space, ids)):
            return False
    with scope.engine.change(scope.space) as ledger:
        derived, closed = _sort_out(ledger.transaction, scope.space, ids)
        for version in closed:
            ledger.replace(version, unlinked(version.record, [version.record.details["closed_by"]]), operation="reopen")
        retract(ledger, derived)
    return True


def _is_old(record: Record) -> bool:
    details = record.details
    return tags.is_fact(record) and "topic" not in details and ("claims" in details or "closed_by" in details)


def _sort_out(transaction: Transaction, space: str, ids: Sequence[str]) -> tuple[list[Record], list[Version]]:
    """The facts that can be learned again, and those of the others that the rules closed."""
    derived, closed = [], []
    for version in queries.latest(transaction, space, ids).values():
        record, closer = version.record, version.record.details.get("closed_by")
        around = queries.latest(transaction, space, [*record.sources, *filter(None, [closer])])
        sources = [around[id].record for id in record.sources if id in around]
        is_vouched_for = record.details.get("approved") and not any(each.details.get("approved") for each in sources)
        is_kept = is_owners(record) or is_vouched_for or not record.details.keys().isdisjoint((BY_MODEL, EVICTED))
        if record.form == "fact" and "claims" in record.details and len(sources) == len(record.sources) and not is_kept:
            derived.append(record)
        elif closer in around and around[closer].record.details.keys().isdisjoint(("topic", BY_MODEL)):
            closed.append(version)
    return derived, closed
