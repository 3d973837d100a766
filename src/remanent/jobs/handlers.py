"""The handlers of the jobs that embed, write segments, scrub, expire and evict. Each imports its code when it runs."""

from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING, Any

from remanent.erasure.apply import erase
from remanent.erasure.policy import Cause
from remanent.forking import PerProcess, no_fork
from remanent.models.hub import MINILM, MULTILINGUAL
from remanent.records import Record
from remanent.store import jobs, queries, settings, skip_index
from remanent.store.access_log import AccessLog
from remanent.store.store import Store

if TYPE_CHECKING:
    from remanent.jobs.worker import Assignment, Handlers
    from remanent.models.encoder import Encoder
    from remanent.search.index.cache import IndexCache


class JobHandlers:
    def __init__(
        self,
        store: Store,
        indexes: "PerProcess[IndexCache]",
        usage: PerProcess[AccessLog],
        encoder: Callable[[str], "Encoder"],
    ) -> None:
        self._store, self._indexes, self._usage, self._encoder = store, indexes, usage, encoder

    def handlers(self, embedder: str | None) -> "Handlers":
        handlers = {
            jobs.SEAL: self._seal_all,
            jobs.SCRUB: self._scrub,
            jobs.EXPIRE: self._expire,
            jobs.EVICT: self._evict,
        }
        embedders = [MINILM, MULTILINGUAL] if embedder == MINILM else [embedder] if embedder else []
        embedding = {jobs.Need(jobs.EMBED, name): partial(self._embed, name) for name in embedders}
        return {**handlers, **embedding, jobs.LANGUAGE: self._adapt_to_language}

    def finish_erasing(self, spaces: Collection[str]) -> None:
        if spaces:
            from remanent.jobs.scrub import finish

            finish(self._store.database, spaces)

    def evict(self, space: str, *, policy: dict[str, Any] | None = None, dry_run: bool = False) -> list[Record]:
        """By the space's own policy, unless one is given."""
        with no_fork:
            from remanent.jobs.eviction import candidates, choose

        self._usage.get().save()
        with self._indexes.get().current(space) as (index, transaction, _):
            if not (policy := policy or settings.read(transaction, space).get("eviction")):
                return []
            rows = candidates(index)
        with self._store.database.read(fresh=True) as transaction:
            seqs, look_again_at = choose(transaction, space, rows, policy)
            chosen = queries.at_seqs(transaction, space, seqs)
        if not dry_run:
            with self._store.change(space) as ledger:
                seqs = list(filter(queries.still_latest(ledger.transaction, space, seqs).__contains__, seqs))
                erase(ledger, [chosen[seq].record.id for seq in seqs if seq in chosen], Cause.EVICT)
                if look_again_at:
                    jobs.put_off(ledger.transaction, space, jobs.EXPIRE, look_again_at)
        return [chosen[seq].record for seq in seqs if seq in chosen]

    def _embed(self, embedder: str, work: "Assignment") -> None:
        with no_fork:
            from remanent.jobs.embedding import embed_stretch

        try:
            (encoder := self._encoder(embedder)).prepare()
            embed_stretch(self._store.database, work.space, encoder, work.first, work.last, between=work.carry_on)
        finally:
            work.carry_on()
            self._seal(work)

    def _adapt_to_language(self, work: "Assignment") -> None:
        with no_fork:
            from remanent.jobs.language import adapt

        adapt(self._store.database, self._indexes.get(), work.space, self._encoder)

    def _seal(self, work: "Assignment") -> None:
        with no_fork:
            from remanent.jobs.segment_writer import seal

        seal(self._store.database, work.space)

    def _seal_all(self, work: "Assignment") -> None:
        self._seal(work)
        skip_index.fill(self._store.database, work.space)

    def _scrub(self, work: "Assignment") -> None:
        with no_fork:
            from remanent.jobs.scrub import scrub

        scrub(self._store.database, [work.space])

    def _expire(self, work: "Assignment") -> None:
        with self._store.change(work.space) as ledger:
            erase(ledger, queries.expired(ledger.transaction, work.space), Cause.DELETE, "expire")
        if not work.first:  # no record's own time, but the policy's
            self._evict(work)

    def _evict(self, work: "Assignment") -> None:
        self.evict(work.space)
