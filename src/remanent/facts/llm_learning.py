"""The job that puts an LLM's facts in the place of the fact model's, which stand until then."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from remanent.core.scope import Scope
from remanent.erasure.provenance import BY_MODEL, is_owners, unlinked
from remanent.facts import learning, llm_extraction, notes, sources, timeline
from remanent.facts.batch import Batch
from remanent.facts.dates import lapsing
from remanent.facts.llm_extraction import Finding, Findings, Passage
from remanent.facts.model import fact_model
from remanent.facts.relation import CHANGES
from remanent.facts.relearning import retract
from remanent.facts.timeline import Fact
from remanent.forms import WITHDRAWAL
from remanent.models.llm import LLM
from remanent.records import UPCOMING, Record
from remanent.search.index import tags
from remanent.store import kv, queries, settings, spaces
from remanent.store.ledger import ANNOTATE, Ledger
from remanent.store.queries import Version
from remanent.text.splitting import passage_spans

_MESSAGES_A_CALL, _CHARACTERS_A_CALL, _MAX_PASSAGES = 8, 2400, 20
_NEAREST, _NEWEST, _BEFORE = 5, 12, 2


def learn_with_llm(scope: Scope, llm: LLM, first: int, last: int, carry_on: Callable[[], None] = lambda: None) -> None:
    learning.learn(scope, first, last, carry_on=carry_on)
    with scope.read() as transaction:
        touched = queries.touched(transaction, scope.space, first, last)
        readable = [each for each in touched if sources.is_source(each.record) or _is_note(each.record)]
        unread = learning.unread_by_llm(transaction, scope.space, readable)
        criterion = settings.read(transaction, scope.space).get("keep")
    for group in _groups(unread):
        carry_on()
        passages = list(_passages(scope, group))
        known = _known(scope, group, passages)
        findings = llm_extraction.extract(llm, passages, known, criterion) if passages else Findings([], set())
        texts = [scope.intake.masked(each.statement.text) for each in findings.accepted]
        findings.accepted[:] = [
            each._replace(statement=replace(each.statement, text=text))
            for each, text in zip(findings.accepted, texts, strict=True)
        ]
        topics = fact_model().topics(texts)
        with scope.engine.change(scope.space) as ledger:
            learning.count_towards_reflection(scope, ledger, _save(ledger, group, known, findings, topics))


def _is_note(record: Record) -> bool:
    return record.form == "note" and notes.is_placed(record)


def _groups(versions: Sequence[Version]) -> Iterator[list[Version]]:
    group: list[Version] = []
    for version in versions:
        size = sum(len(each.record.text) for each in (*group, version))
        if group and (len(group) == _MESSAGES_A_CALL or size > _CHARACTERS_A_CALL):
            yield group
            group = []
        group.append(version)
    if group:
        yield group


def _passages(scope: Scope, group: Sequence[Version]) -> Iterator[Passage]:
    shown = {version.record.id for version in group}
    for version in group:
        with scope.read() as transaction:
            turns = sources.preceding(transaction, scope.space, version)[:_BEFORE][::-1]
        before = [llm_extraction.line(turn) for turn in turns if turn.id not in shown and turn.origin != "tool"]
        shown.update(turn.id for turn in turns)
        text = sources.own_words(version.record.text)
        if spans := passage_spans(text)[:_MAX_PASSAGES]:
            yield Passage(version.record, spans[0][0], text[spans[0][0] : spans[-1][1]], before)


def _known(scope: Scope, group: Sequence[Version], passages: Sequence[Passage]) -> list[Record]:
    """The nearest facts and the newest, as they stood before the fact model read these messages or later ones."""
    searches = (
        scope.search(each.text[:1000], k=2 * _NEAREST, kinds=["semantic"], counts_as_use=False) for each in passages
    )
    nearest: list[Record] = [hit for found in searches for hit in found.hits]
    with scope.read() as transaction:

        def is_provisional(id: str) -> bool:
            fact = queries.latest(transaction, scope.space, [id]).get(id)
            if fact is None or BY_MODEL in fact.record.details:
                return False
            said = fact.record.sources[0] if fact.record.form == "fact" else id
            return (queries.position(transaction, scope.space, said) or 0) >= group[0].position

        def stands(fact: Record) -> bool:
            is_open = "closed_by" not in fact.details or is_provisional(fact.details["closed_by"])
            return is_open and notes.is_placed(fact) and not fact.details.get("repeats") and not is_provisional(fact.id)

        newest = queries.page(
            transaction, scope.space, kinds=["semantic"], limit=_NEWEST + 3 * len(group), newest_first=True
        )
        found = queries.latest(transaction, scope.space, [fact.id for fact in nearest])  # a hit may be only a passage
        facts = {each.record.id: each.record for each in (*found.values(), *newest)}
        known = list(filter(stands, facts.values()))[: _NEWEST + _NEAREST * len(passages)]
    return sorted(known, key=lambda fact: fact.at)


def _save(
    ledger: Ledger, group: Sequence[Version], known: Sequence[Record], findings: Findings, topics: Sequence[str]
) -> list[Record]:
    """What was corrected or forgotten while the LLM ran is left out."""
    transaction, space = ledger.transaction, ledger.space
    texts = {each.id: each.text for each in (*known, *(version.record for version in group))}

    def unchanged() -> dict[str, Version]:
        found = queries.latest(transaction, space, list(texts))
        return {id: version for id, version in found.items() if version.record.text == texts[id]}

    for id in unchanged().keys() & {version.record.id for version in group}:
        _take_back(ledger, id, findings)
    current, batch = unchanged(), Batch(spaces.state(transaction, space))
    numbered = {number: batch.entry(current[fact.id]) for number, fact in enumerate(known, 1) if fact.id in current}
    for finding, topic in zip(findings.accepted, topics, strict=True):
        if (source := current.get(finding.source.id)) and (entry := _entry(ledger, batch, source, finding, topic)):
            earlier = [numbered[number] for number in finding.earlier if numbered.get(number, entry) is not entry]
            placed = _place(batch, entry, finding, earlier)
            if finding.number > len(known):
                numbered.setdefault(finding.number, placed)
    for version in (current[each.record.id] for each in group if each.record.id in current):
        if tags.is_fact(version.record) and version.record.id not in findings.doubted:
            note = batch.entry(version)
            note.amend(note.operation, {BY_MODEL: True})
        kv.put(transaction, space, f"{learning.READ_BY_LLM} {version.record.id}", version.seq)
    return batch.save(ledger)


def _take_back(ledger: Ledger, id: str, findings: Findings) -> None:
    """Undo what the fact model made of a message or note. Where the LLM's reply is in doubt, only what it replaces."""
    spans = [each.statement.span for each in findings.accepted if each.source.id == id]
    local = []
    for version in queries.citing(ledger.transaction, ledger.space, [id]):
        fact = version.record
        if fact.details.get("closed_by") == id and id not in findings.doubted:
            ledger.replace(version, unlinked(fact, [id]), operation="reopen")
        elif fact.form == "fact" and fact.sources[0] == id and not _is_final(fact):
            local.append(fact)
    replaced = [fact for fact in local if any(_overlaps(fact, id, span) for span in spans)]
    retract(ledger, replaced if id in findings.doubted else local)


def _is_final(fact: Record) -> bool:
    return is_owners(fact) or BY_MODEL in fact.details or "standalone" in fact.details


def _overlaps(fact: Record, source: str, span: tuple[int, int]) -> bool:
    start, end = fact.details.get("spans", {}).get(source, (0, 0))
    return bool(start < span[1] and span[0] < end)


def _entry(ledger: Ledger, batch: Batch, source: Version, finding: Finding, topic: str) -> Fact | None:
    """A note stays as it was written, and so does a fact that its owner has pinned, corrected or withdrawn."""
    record, statement = source.record, finding.statement
    if tags.is_fact(record):
        entry = batch.entry(source)
        if not record.details.get("parts"):
            entry.amend(ANNOTATE, {"category": statement.category, "names": list(statement.names)})
    else:
        citing = queries.citing(ledger.transaction, ledger.space, [record.id])
        overlapping = [version for version in citing if _overlaps(version.record, record.id, statement.span)]
        if any(version.record.form == WITHDRAWAL for version in overlapping):
            return None
        for version in overlapping:
            if is_owners(version.record):
                return None if "corrected" in version.record.details else batch.entry(version)
        id = batch.fact_id(record, statement)
        entry = batch.find(id) or Fact(sources.as_fact(id, statement, topic, record, {BY_MODEL: True}), source.position)
    if (day := finding.last_day) and statement.category in UPCOMING and day >= record.at.date():
        closed = entry.record.valid_until if "closed_by" in entry.record.details else None
        entry.record = lapsing(replace(entry.record, valid_until=closed), day, day, day)
    return entry


def _place(batch: Batch, entry: Fact, finding: Finding, earlier: Sequence[Fact]) -> Fact:
    """Returns the fact that now says it: the new one, or the one that it repeats."""
    if finding.relation == "same" and earlier and batch.merge(earlier[0], entry):
        return earlier[0]
    batch.keep(entry)
    for other in earlier:
        old, new = timeline.in_order(other, entry)
        # A note that says several things is only linked: the LLM has not said which of them changed.
        is_partial = finding.relation in CHANGES and len(old.statements) > 1
        timeline.supersede(old, new, "related" if is_partial else finding.relation)
    return entry
