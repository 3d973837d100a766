"""Reflections, as in Generative Agents: once enough that matters has gathered, say what it adds up to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from remanent import clock
from remanent.core.scope import Scope
from remanent.erasure.apply import REFLECTED
from remanent.facts.grounding import is_grounded
from remanent.facts.neighbours import distance, is_same_speaker
from remanent.models.llm import LLM, TEXT, WHOLE_NUMBER, list_of, shape
from remanent.reasoning.evidence import cited, numbered
from remanent.records import UPCOMING, Record
from remanent.search.index import tags
from remanent.store import kv, queries
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger
from remanent.text.words import term_ids

_FEWEST, _QUOTED, _GROUPS_AT_ONCE = 3, 5, 3
_ONE_MATTER = 80  # bits of a topic hash
_LONGEST_QUOTED = 200
FORM = "reflection"
_RECENT, _SHOWN_TO_LLM, _AT_ONCE = 200, 40, 3
_FEWEST_TERMS = 3
_INSTRUCTIONS = """Give up to three higher-level insights about the people in these numbered statements.
Each must follow from at least two statements, and must not just repeat one. "evidence": their numbers."""
_SCHEMA = shape(insights=list_of(shape(insight=TEXT, evidence=list_of(WHOLE_NUMBER))))


def recurring(evidence: Sequence[Record]) -> Iterator[list[Record]]:
    """Groups of facts, oldest first, of which each is near every other. A group is given again once it has grown."""
    facts = [each for each in evidence if "topic" in each.details and each.details["category"] not in UPCOMING]
    groups: list[list[Record]] = []
    for fact in facts:
        if len(fact.text) <= _LONGEST_QUOTED and fact.details.get("parts") != []:
            group = next((group for group in groups if all(_is_near(fact, other) for other in group)), None)
            groups.append([fact]) if group is None else group.append(fact)
    reflected = [set(record.sources) for record in evidence if record.form == "reflection"]
    fresh = [
        group
        for group in groups
        if len({(fact.sources or (fact.id,))[0] for fact in group}) >= _FEWEST
        and not any(cited.issuperset(fact.id for fact in group) for cited in reflected)
    ]
    yield from sorted(fresh, key=lambda group: -sum(fact.importance for fact in group))[:_GROUPS_AT_ONCE]


def _is_near(fact: Record, other: Record) -> bool:
    return is_same_speaker(fact, other) and distance(fact, other) <= _ONE_MATTER


def digest(facts: Sequence[Record]) -> str:
    """It claims nothing but the count: the rest is the speaker's own words, with their dates."""
    who = facts[0].speaker if tags.has_name(facts[0]) else "The user"
    quotes = "; ".join(f'"{fact.text}" ({fact.at.date()})' for fact in facts[-_QUOTED:])
    return f"{who} has come back to one matter {len(facts)} times: {quotes}."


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
        kv.put(ledger.transaction, scope.space, REFLECTED, ledger.head)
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
    holds_for_good = not (record.valid_until or record.expires_at or record.details.get("repeats"))
    return holds_for_good and (tags.is_trusted(record) or record.form == FORM)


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
    for answer in llm.ask(_INSTRUCTIONS, numbered(shown, llm), _SCHEMA)["insights"][:_AT_ONCE]:
        text = scope.intake.text(answer["insight"][:1000], may_be_blank=True).strip()
        sources = cited(shown, answer["evidence"])
        if len(sources) > 1 and _says_something(text, sources, evidence):
            yield " ".join(sorted(source.id for source in sources)), _reflection(text, sources, extractive=False)


def _says_something(insight: str, sources: Sequence[Record], evidence: Sequence[Record]) -> bool:
    """It is more than a label, and more than any one statement, and it makes up no name or number."""
    said = term_ids(insight)
    is_new = len(said) >= _FEWEST_TERMS and not any(said <= term_ids(record.text) for record in evidence)
    return is_new and is_grounded(insight, [f"{each.speaker} {each.at.date()} {each.text}" for each in sources])


def _by_theme(evidence: Sequence[Record]) -> Iterator[tuple[str, Record]]:
    for facts in recurring(evidence):
        yield facts[0].id, _reflection(digest(facts), facts, extractive=True)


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
