"""When a message is corrected, a pin on one of its facts passes to what it says instead."""

from collections.abc import Sequence
from dataclasses import replace

from remanent.claims import tags
from remanent.claims.claim import Claim
from remanent.language.words import term_ids
from remanent.learn.extraction import Finding, as_fact, findings, is_source
from remanent.learn.lesson import fact_identity
from remanent.records import Record
from remanent.store import jobs, queries
from remanent.store.ledger import Ledger
from remanent.upkeep.testimony import wording_by, words_in


class Repinning:
    def __init__(self, before: Record, after: Record, pinned: Sequence[Record]) -> None:
        said, says = {finding.text for finding in findings(before)}, findings(after)

        def is_still_said(fact: Record) -> bool:
            if (wording := wording_by(fact, before.id)) in said:
                return any(finding.text == wording for finding in says)
            return words_in(before, fact) in after.text  # a language model found it

        self.unsaid = {fact.id: fact for fact in pinned if not is_still_said(fact)}
        self._source = after
        self._new = [finding for finding in says if finding.text not in said] if is_source(after) else []

    def pass_on(self, ledger: Ledger) -> None:
        """Once the unsaid facts are withdrawn. One that has other sources is still there, and keeps its pin."""
        left = queries.latest(ledger.transaction, ledger.space, list(self.unsaid))
        heirs = filter(None, (self._heir(fact) for id, fact in self.unsaid.items() if id not in left))
        for id, heir in {ledger.id_for(fact_identity(self._source, heir)): heir for heir in heirs}.items():
            if not queries.latest(ledger.transaction, ledger.space, [id]):
                ledger.add([replace(as_fact(id, heir, self._source), pinned=True)], jobs.LEARN, operation="learn")

    def _heir(self, fact: Record) -> Finding | None:
        """Of the new statements on the same matter, the closest in words."""
        matters = {matter for claim in tags.claims_of(fact) for matter in _matters(claim)}
        words = term_ids(fact.text)
        return max(
            (finding for finding in self._new if matters & _matters(finding.claim)),
            key=lambda finding: len(words & term_ids(finding.text)),
            default=None,
        )


def _matters(claim: Claim) -> set[str]:
    return {claim.attribute, claim.verb, *claim.topic, *claim.value} - {""}
