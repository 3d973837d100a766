"""Answer a question from what is recalled. With no LLM, the answer is the one statement that gives it."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from datetime import datetime, time
from typing import Any

from remanent.core.scope import Scope
from remanent.facts import sources
from remanent.facts.model import fact_model
from remanent.forms import WITHDRAWAL
from remanent.models.llm import LLM, TEXT, WHOLE_NUMBER, list_of, shape
from remanent.reasoning.evidence import cited, numbered
from remanent.records import Answer, Hit, Record, days_of, outdated_since
from remanent.search.index import tags
from remanent.search.question import Question, parse
from remanent.store import queries
from remanent.text.language import is_foreign
from remanent.text.splitting import sentence_spans
from remanent.text.words import term_ids

ANSWERING = 0.5
"""The probability from which a statement counts as an answer."""
_UNKNOWN = Answer(text="I don't know: nothing that I remember answers this.", citations=[], known=False)
_SHOWN, _FACTS, _EPISODES, _SENTENCES = 12, 8, 3, 3
_PLAUSIBLE = 0.05  # a statement too slight to be a fact may still answer; pasted text scores far lower
_SURE_MATCH = 0.95
_AS_GOOD = 0.1
_LONGEST_CHAIN = 1000
_INSTRUCTIONS = """Answer the question briefly, from the numbered memories alone. Where they differ, the newest holds.
"evidence": the numbers of those that give the answer. If none does, leave both fields empty."""


def answer(scope: Scope, question: str, now: Any) -> Answer:
    found = scope.search(question, k=_SHOWN, now=now)
    asked, moment = scope.intake.query(question), scope.intake.time(now, "now")
    if scope.llm:
        return _by_llm(scope, scope.llm, found.strong, asked, moment)
    parsed = parse(asked, moment.date(), [])
    if parsed.asks_for_profile and found.hits:
        return Answer(text="\n".join(map(_worded, found.hits)), citations=found.hits, known=True)
    if parsed.is_foreign or not sources.is_readable(scope, asked):  # the fact model can't judge the answer
        sure = [hit for hit in found.strong[:1] if hit.score >= _SURE_MATCH]
        return Answer(text=_worded(sure[0]), citations=sure, known=True) if sure else _UNKNOWN
    facts = scope.search(question, k=_FACTS, now=now, kinds=["semantic"], counts_as_use=False).hits
    best = [hit for hit in found.hits if not hit.details.get("held")][:_EPISODES]
    candidates = list({(hit.id, hit.text): hit for hit in _statements(scope, [*facts, *best], parsed)}.values())
    candidates = [hit for hit in candidates if not is_foreign(hit.text)]
    scores = fact_model().answers(asked, list(map(_with_speaker, candidates))) if candidates else []
    answering = [(score, hit) for score, hit in zip(scores, candidates, strict=True) if score >= ANSWERING]
    if not answering:
        return _UNKNOWN
    citations = _in_force(scope, answering, parsed, moment)
    return Answer(text=" Earlier: ".join(map(_worded, citations)), citations=citations, known=True)


def _by_llm(scope: Scope, llm: LLM, hits: Sequence[Hit], question: str, now: datetime) -> Answer:
    if not hits:
        return _UNKNOWN
    data = {"memories": numbered(hits, llm), "today": str(now.date()), "question": question}
    reply = llm.ask(_INSTRUCTIONS, data, shape(evidence=list_of(WHOLE_NUMBER), answer=TEXT), max_tokens=300)
    text, citations = scope.intake.masked(reply["answer"].strip()), cited(hits, reply["evidence"])
    return Answer(text=text, citations=citations, known=True) if text and citations else _UNKNOWN


def _statements(scope: Scope, hits: Sequence[Hit], question: Question) -> Iterator[Hit]:
    """Each hit as the statements in it: its facts if a person said it, else its sentences nearest to the question."""
    said = {hit.id: hit for hit in hits if sources.is_source(hit)}
    with scope.read() as transaction:
        versions = list(queries.latest(transaction, scope.space, list(said)).values())
        citing = [version.record for version in queries.citing(transaction, scope.space, list(said))]
    for source, (statements, _), _ in sources.read(scope, versions, _PLAUSIBLE):
        hit = said[source.record.id]
        facts = [fact for fact in citing if hit.id in fact.details.get("spans", ())]
        yield from (_as_hit(fact, hit) for fact in facts if fact.form != WITHDRAWAL)
        spans = [fact.details["spans"][hit.id] for fact in facts]
        for each in statements:
            if not any(start < each.span[1] and each.span[0] < end for start, end in spans):
                yield replace(hit, text=each.text, speaker=each.speaker or hit.speaker, valid_until=None)
    asked = {term.id for term in question.terms}
    for hit in hits:
        is_about_another = hit.origin in ("assistant", "tool") and question.about_user and question.intent != "said"
        if hit.form == "fact":
            yield hit
        elif hit.id not in said and hit.form != "reflection" and not is_about_another and not hit.details.get("held"):
            sentences = [hit.text[start:end] for start, end in sentence_spans(hit.text)]
            sentences = [hit.text] * (1 < len(sentences) <= _SENTENCES and tags.is_fact(hit)) + sentences
            nearest = sorted(sentences, key=lambda sentence: -len(asked & term_ids(sentence)))[:_SENTENCES]
            # A page's "Allergic to walnuts" is said of its title, as a speaker's words are of the speaker.
            title = hit.text.partition("\n")[0] if "\n" in hit.text and _is_from_a_page(hit) else None
            said_of = replace(hit, speaker=title) if title else hit
            yield from (
                replace(said_of, text=text)
                for sentence in nearest
                if not sentence.endswith("?") and (text := sentence.removeprefix(title or "").strip())
            )


def _is_from_a_page(hit: Hit) -> bool:
    return hit.form == "note" and hit.origin == "import" and not tags.is_trusted(hit)


def _in_force(scope: Scope, answering: Sequence[tuple[float, Hit]], question: Question, now: datetime) -> list[Hit]:
    """The answer that holds at the time asked about. If a later fact may have replaced it, that one and then it."""
    if question.about_user:  # their own word, before an import's or another speaker's
        for is_theirs in (tags.is_trusted, lambda hit: not tags.has_name(hit)):
            answering = [each for each in answering if is_theirs(each[1])] or answering
    closed = [each for each in answering if "closed_by" in each[1].details]
    if question.asks_of_earlier and closed:
        return [max((hit for _, hit in closed), key=lambda hit: hit.at)]
    if question.periods:
        now = min(now, datetime.combine(question.periods[0].end, time.max, now.tzinfo))
        answering = [each for each in answering if (each[1].valid_from or each[1].at) <= now] or answering
    top = max(score for score, _ in answering)
    contenders = [(score, hit) for score, hit in answering if score >= top - _AS_GOOD]
    _, best = max(contenders, key=lambda each: (not _has_ended(each[1], now), each[0]))
    for _ in range(_LONGEST_CHAIN):
        if not (_has_ended(best, now) and (successor := _successor(scope, best))):
            break
        best = successor
    holding = [hit for _, hit in answering if hit.form != "message" and not _has_ended(hit, now)]
    if newer := next((hit for hit in holding if hit.id == best.details.get("related")), None):
        return [newer, best]
    return [best, *[hit for hit in holding if hit.details.get("related") == best.id][:1]]


def _has_ended(hit: Hit, now: datetime) -> bool:
    return hit.valid_until is not None and hit.valid_until <= now


def _successor(scope: Scope, hit: Hit) -> Hit | None:
    closer = hit.details.get("closed_by")
    with scope.read() as transaction:
        found = queries.latest(transaction, scope.space, [closer] if closer else [])
    return next((_as_hit(version.record, hit) for version in found.values()), None)


def _as_hit(record: Record, like: Hit) -> Hit:
    return replace(like, **{field.name: getattr(record, field.name) for field in fields(Record)})


def _with_speaker(hit: Hit) -> str:
    return f"{hit.speaker}: {hit.text}" if tags.has_name(hit) else hit.text


def _worded(hit: Hit) -> str:
    text = f"{_with_speaker(hit)} ({days})" if (days := days_of(hit)) else _with_speaker(hit)
    return f"{text} (Outdated since {since}.)" if (since := outdated_since(hit)) else text
