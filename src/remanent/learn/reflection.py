"""Reflections, as in Generative Agents: once enough that matters has gathered, say what it adds up to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from remanent import clock
from remanent.claims import tags
from remanent.claims.anatomy import SMALL_TALK
from remanent.claims.words import sense
from remanent.language.words import stem
from remanent.learn.evidence import cited, numbered
from remanent.models.llm import LLM, TEXT, WHOLE_NUMBER, list_of, shape
from remanent.records import Record
from remanent.scope import Scope
from remanent.store import jobs, marks, queries, settings
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger
from remanent.store.queries import Version
from remanent.upkeep.cascade import REFLECTED

FORM = "reflection"
DEFAULT_THRESHOLD = 15.0
_GATHERED = "importance"
_RECENT, _SHOWN_TO_LLM, _MIN_EVIDENCE, _QUOTED, _AT_ONCE = 200, 40, 3, 4, 3
_INSTRUCTIONS = """Give up to three higher-level insights about the people in these numbered statements.
Each must follow from at least two statements, and must not just repeat one. "evidence": their numbers."""
_SCHEMA = shape(insights=list_of(shape(insight=TEXT, evidence=list_of(WHOLE_NUMBER))))


def gather(scope: Scope, ledger: Ledger, facts: Sequence[Record], read: Sequence[Version]) -> None:
    """Add up the importance of new facts, and queue a reflection when there is enough."""
    transaction, space = ledger.transaction, ledger.space
    notes = [
        version.record
        for version in read
        if version.seq == version.position and version.record.form == "note" and tags.is_fact(version.record)
    ]
    is_owed = not read and marks.read(transaction, space, REFLECTED) == 0
    if not (facts or notes or is_owed):
        return
    gathered = (marks.read(transaction, space, _GATHERED) or 0) + sum(record.importance for record in (*facts, *notes))
    threshold = settings.read(transaction, space).get("reflect_after", DEFAULT_THRESHOLD)
    if is_owed or (threshold and gathered >= threshold):
        jobs.enqueue(
            transaction, space, jobs.Need(jobs.REFLECT, scope.engine.llm.name if scope.engine.llm else ""), 0, 0
        )
        gathered = 0
    marks.put(transaction, space, _GATHERED, gathered)


def reflect(scope: Scope) -> list[Record]:
    with scope.read() as transaction:
        recent = [
            version
            for form, most in (("fact", _RECENT), ("note", _RECENT), (FORM, _SHOWN_TO_LLM))
            for version in queries.page(
                transaction, scope.space, form=form, kinds=["semantic"], limit=most, newest_first=True
            )
        ]
        evidence = [record for record in (version.record for version in sorted(recent)) if _is_evidence(record)]
        evidence = still_true(scope, evidence, transaction)
    insights = list(_by_llm(scope, scope.llm, evidence) if scope.llm else _by_theme(evidence))
    if not insights:
        return []
    with scope.engine.change(scope.space) as ledger:
        marks.put(ledger.transaction, scope.space, REFLECTED, ledger.head)
        return [stored for key, insight in insights if (stored := _store(ledger, key, insight))]


def still_true(scope: Scope, records: Sequence[Record], transaction: Transaction) -> list[Record]:
    """Without the reflections that rest on a fact which no longer holds."""
    ids = list({source for record in records if record.form == FORM for source in record.sources})
    sources = [version.record for version in queries.latest(transaction, scope.space, ids).values()]
    sound = {
        source.id for source in (still_true(scope, sources, transaction) if sources else []) if not source.valid_until
    }
    return [record for record in records if record.form != FORM or sound.issuperset(record.sources)]


def _is_evidence(record: Record) -> bool:
    return (
        tags.is_trusted(record) or record.form == FORM
        if not (record.valid_until or record.expires_at or record.details.get("repeats"))
        else False
    )


def _reflection(text: str, sources: Sequence[Record], *, extractive: bool) -> Record:
    now = clock.moment(clock.now())
    details = {"level": 1 + max(source.details.get("level", 0) for source in sources), "standalone": not extractive}
    importance = max(source.importance for source in sources)
    return Record(
        id="", text=text, kind="semantic", at=now, origin="assistant", form=FORM, valid_from=now,
        sources=tuple(source.id for source in sources), details=details, importance=importance,
    )  # fmt: skip


def _by_llm(scope: Scope, llm: LLM, evidence: Sequence[Record]) -> Iterator[tuple[str, Record]]:
    shown = sorted(evidence[-2 * _SHOWN_TO_LLM :], key=lambda record: -record.importance)[:_SHOWN_TO_LLM]
    if len(shown) < 2:
        return
    for answer in llm.ask(_INSTRUCTIONS, numbered(shown), _SCHEMA)["insights"][:_AT_ONCE]:
        text, sources = (
            scope.intake.text(answer["insight"][:1000], may_be_blank=True).strip(),
            cited(shown, answer["evidence"]),
        )
        if text and len(sources) > 1 and all(text != record.text for record in evidence):
            yield " ".join(sorted(source.id for source in sources)), _reflection(text, sources, extractive=False)


def _by_theme(evidence: Sequence[Record]) -> Iterator[tuple[str, Record]]:
    """What several facts about one person have in common; and, a level up, that person's themes."""
    themes: dict[tuple[str, str], dict[str, Record]] = defaultdict(dict)
    spelled: dict[str, str] = {}
    for record in evidence:
        for claim in tags.claims_of(record):
            for word in (*claim.topic, *claim.value):
                if word.isalpha() and word != claim.who and stem(word) not in SMALL_TALK:
                    themes[claim.who, sense(word)][(record.sources or (record.id,))[0]] = record
                    spelled.setdefault(sense(word), word)
    known = {tuple(record.details["theme"]): record for record in evidence if "theme" in record.details}
    fresh = {
        theme: list(facts.values())
        for theme, facts in themes.items()
        if len(facts) >= (len(known[theme].sources) + 2 if theme in known else _MIN_EVIDENCE)
    }
    used: set[str] = set()
    for who, word in sorted(fresh, key=lambda theme: -sum(fact.importance for fact in fresh[theme]))[:_AT_ONCE]:
        if len((ids := {fact.id for fact in fresh[who, word]}) - used) >= _MIN_EVIDENCE:
            used |= ids
            quoted = " ".join(
                fact.text[:200] for fact in sorted(fresh[who, word], key=lambda fact: -fact.importance)[:_QUOTED]
            )
            insight = _reflection(
                f"A recurring theme{_for(who)}: {spelled[word]}. {quoted}", fresh[who, word], extractive=True
            )
            yield (
                f"{who} {word}",
                replace(insight, details=insight.details | {"theme": [who, word], "word": spelled[word]}),
            )
    for who in sorted({who for who, _ in known}):
        if len(theirs := [record for (whose, _), record in known.items() if whose == who][-8:]) > 1:
            yield (
                who,
                _reflection(
                    f"What keeps coming up{_for(who)}: {', '.join(record.details['word'] for record in theirs)}.",
                    theirs,
                    extractive=True,
                ),
            )


def _for(who: str) -> str:
    return " for the user" if who == "user" else f" for {who.title()}" if who else ""


def _store(ledger: Ledger, key: str, insight: Record) -> Record | None:
    record = replace(insight, id=ledger.id_for(f"{FORM}\0{key}"))
    found = queries.latest(ledger.transaction, ledger.space, [record.id, *record.sources])
    old = found.get(record.id)
    if not found.keys() >= set(record.sources) or (
        old and (old.record.sources == record.sources or old.record.details.get("corrected"))
    ):
        return None
    if record.id in queries.forgotten(ledger.transaction, ledger.space, [record.id]):
        return None
    if old:
        return ledger.replace(old, record, operation="reflect").record
    ledger.add([record], operation="reflect")
    return record
