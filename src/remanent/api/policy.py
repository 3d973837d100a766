"""A space's settings: what is worth keeping, eviction, pins and review."""

from dataclasses import replace
from typing import Any, Literal

from remanent import inputs
from remanent.api.base import Base
from remanent.api.operations import operation
from remanent.errors import InvalidInput
from remanent.forking import no_fork
from remanent.inputs import Duration
from remanent.records import Record
from remanent.store import jobs, settings

Order = Literal["lru", "retention"]


class PolicyOperations(Base):
    @operation(
        "own",
        keep='In plain words, which facts are worth keeping; "" for all',
        reflect_after="How much importance must gather before a reflection; 0 for never",
        auto_approve="Apply an agent's edits to its own instructions at once",
    )
    def configure(
        self, *, keep: str | None = None, reflect_after: float | None = None, auto_approve: bool | None = None
    ) -> dict[str, Any]:
        """Change the settings that are given, for this space, and return them all."""
        scope, changes = self._scope, dict[str, Any]()
        if keep is not None:
            changes["keep"] = scope.intake.query(inputs.text(keep, "`keep`", may_be_blank=True))
        if reflect_after is not None:
            changes["reflect_after"] = inputs.amount(reflect_after, "`reflect_after`")
        if auto_approve is not None:
            changes["auto_approve"] = auto_approve
        if not changes:
            with scope.read() as transaction:
                return settings.read(transaction, scope.space)
        with scope.change() as ledger:
            return settings.change(ledger, **changes)

    @operation(
        "own",
        max_records="Keep at most this many records",
        max_tokens="Keep at most about this many tokens",
        unused_for="Evict what has not been recalled for this long, such as 90d",
        order="What goes first: the least recently used, or the lowest by importance, use and age",
        dry_run="Only list what this policy would evict now",
    )
    def set_eviction(
        self,
        *,
        max_records: int | None = None,
        max_tokens: int | None = None,
        unused_for: Duration | None = None,
        order: Order = "lru",
        dry_run: bool = False,
    ) -> list[Record]:
        """Set the space's policy of eviction, and return what it evicts now. With no limit, nothing is ever evicted."""
        if order not in ("lru", "retention") or 0 in (max_records, max_tokens):
            raise InvalidInput('`order` is "lru" or "retention", and a limit is at least 1.')
        limits = {
            "max_records": inputs.limit(max_records, "`max_records`"),
            "max_tokens": inputs.limit(max_tokens, "`max_tokens`"),
            "unused_for": None if unused_for is None else inputs.duration(unused_for, "unused_for").total_seconds(),
        }
        policy = {**limits, "order": order} if any(limits.values()) else None
        if not dry_run:
            with self._scope.change() as ledger:
                ledger.set_evicts(policy is not None)
                settings.change(ledger, eviction=policy)
        return self._scope.engine.handlers.evict(self._scope.space, policy=policy, dry_run=dry_run) if policy else []

    @operation("read", "erase", span="delete_memory", dry_run="Only list what would go")
    def evict(self, *, dry_run: bool = False) -> list[Record]:
        """Apply the space's policy of eviction now, and return what went."""
        return self._scope.engine.handlers.evict(self._scope.space, dry_run=dry_run)

    @operation("read", "write", span="update_memory")
    def pin(self, id: str, *, pinned: bool = True) -> Record:
        """Keep a record in every context and safe from eviction, or stop doing so."""
        with self._scope.change() as ledger:
            old = self._scope.latest(ledger.transaction, id)
            if old.record.origin in ("tool", "import") and not old.record.details.get("approved"):
                self._scope.require("own")
            return ledger.replace(
                old,
                replace(old.record, pinned=pinned),
                operation="pin" if pinned else "unpin",
                payload=old.payload,
            ).record

    @operation("read", span="search_memory")
    def held(self, *, limit: int = 100) -> list[Record]:
        """List what waits for review: an agent's proposals, and text from tools or imports that reads as an order."""
        with no_fork:
            from remanent.core import listing
            from remanent.search.index.tags import HELD

        return listing.indexed(self._scope, lambda index: index.tagged(HELD), inputs.count(limit, "`limit`"))

    @operation("own", span="update_memory")
    def approve(self, id: str, *, expected_text: str | None = None) -> Record:
        """Accept a held record, or vouch for an imported one. To reject one, forget it."""
        from remanent.reasoning import instructions

        with self._scope.change() as ledger:
            old = self._scope.latest(ledger.transaction, id, expected_text)
            if old.record.form == instructions.PROPOSAL:
                return instructions.adopt(self._scope, ledger, old.record)
            details = {name: value for name, value in old.record.details.items() if name != "held"} | {"approved": True}
            details.pop("third_party", None)
            return ledger.replace(
                old, replace(old.record, details=details), jobs.LEARN, operation="approve", payload=old.payload
            ).record
