"""Ask a language model for the facts that the words alone don't give. Nothing that it says is taken on trust."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from remanent.claims import tags
from remanent.claims.anatomy import SMALL_TALK
from remanent.claims.claim import USER, Claim
from remanent.claims.clauses import Clause, assertions
from remanent.claims.reading import statements
from remanent.claims.wording import with_dates
from remanent.claims.words import Word, sense
from remanent.language.passages import passage_spans
from remanent.language.words import stem, terms
from remanent.learn import extraction, learning, timeline
from remanent.learn.extraction import Finding
from remanent.learn.judge import Bearing, Judge
from remanent.learn.lesson import Lesson
from remanent.learn.overlap import is_code
from remanent.learn.timeline import Entry
from remanent.models.llm import LLM, TEXT, WHOLE_NUMBER, list_of, shape
from remanent.records import Record
from remanent.scope import Scope
from remanent.store import queries, settings
from remanent.store.queries import Version

_INSTRUCTIONS = """List the lasting facts that the message states about the speaker, other people, or their systems.
Leave out questions, wishes, what-ifs, requests and small talk. Often there is no fact.
"quote": the few words of the message that state it, copied exactly.
"fact": one short sentence that stands alone. Name the speaker as given. Leave out any former value.
"replaces": the number of the known fact that this one makes untrue, or 0 if all can still be true."""
_SCHEMA = shape(facts=list_of(shape(quote=TEXT, fact=TEXT, replaces=WHOLE_NUMBER)))
_KNOWN, _MAX_PASSAGES, _MAX_FACT = 5, 20, 300
_KEPT_MARKS = ("adds", "changes", "amid_change", "in_passing", "new", "presently", "future")
_FREE_WORDS = 2  # a fact may add "lives" or "uses", but never a name or a number


def learn_with_llm(scope: Scope, llm: LLM, first: int, last: int, carry_on: Callable[[], None] = lambda: None) -> None:
    """One record at a time, so that each is read against what the one before left standing."""
    with scope.read() as transaction:
        versions = queries.touched(transaction, scope.space, first, last)
        criterion = settings.read(transaction, scope.space).get("keep")
    instructions = f"{_INSTRUCTIONS}\nKeep only what the owner asks for: {criterion}" if criterion else _INSTRUCTIONS
    for version in versions:
        if extraction.is_source(version.record) or (version.record.form == "note" and tags.is_fact(version.record)):
            carry_on()
            learning.learn(scope, version.seq, version.seq)
            _learn_from(scope, llm, instructions, version.record)


def _learn_from(scope: Scope, llm: LLM, instructions: str, record: Record) -> None:
    text = extraction.own_words(record.text)
    clauses = [
        clause
        for clause in assertions(text)
        if any(word.is_content and word.stem not in SMALL_TALK for word in clause.words)
    ]
    for start, end in passage_spans(text)[:_MAX_PASSAGES]:
        if not any(start <= clause.words[0].start < end for clause in clauses):
            continue
        hits = scope.search(
            text[start:end], k=2 * _KNOWN, kinds=["semantic"], as_of=record.at, counts_as_use=False
        ).hits
        known = [hit for hit in hits if tags.is_fact(hit) and record.id not in (hit.id, *hit.sources)][:_KNOWN]
        if record.kind == "semantic" and not known:
            continue
        speaker = extraction.speaker_of(record)
        data = {
            "known": {str(number): fact.text for number, fact in enumerate(known, 1)},
            "speaker": "The user" if speaker == USER else speaker,
            "message": text[start:end].strip(),
        }
        answers = llm.ask(instructions, data, _SCHEMA, max_tokens=120 + (end - start))["facts"]
        checked = [
            (finding, _numbered(known, answer["replaces"]))
            for answer in answers
            if (finding := _supported(scope, answer, text, clauses, record, known))
        ]
        with scope.read() as transaction:
            source = queries.latest(transaction, scope.space, [record.id]).get(record.id)
        if checked and source and source.record.text == record.text:
            learning.learn(scope, source.seq, source.seq, partial(_apply, scope, checked))


def _numbered(known: Sequence[Record], number: int) -> str | None:
    return known[number - 1].id if 0 < number <= len(known) else None


def _supported(
    scope: Scope, answer: dict[str, Any], text: str, clauses: list[Clause], record: Record, known: Sequence[Record]
) -> Finding | None:
    """The fact, if its quotation is in the message, is asserted there, and bears out what it says."""
    fact, quoted = " ".join(scope.intake.masked(answer["fact"]).split()), answer["quote"].strip(" .,!\"'").split()
    speaker = extraction.speaker_of(record)
    fact = re.sub(r"^The speaker\b", "The user" if speaker == USER else speaker.replace("\\", ""), fact)
    found = re.search(r"\s+".join(map(re.escape, quoted)), text, re.IGNORECASE) if quoted else None
    if not found or len(fact) > _MAX_FACT:
        return None
    asserted = [
        word
        for clause in clauses
        if clause.words[0].start < found.end() and found.start() < clause.words[-1].end
        for word in clause.words
    ]
    if not _is_borne_out(fact, asserted, clauses, speaker):
        return None
    span = min(word.start for word in asserted), max(word.end for word in asserted)
    claim = _claim_for(fact, text, span, speaker)
    if claim is None or any(fact.casefold().rstrip(".") == each.text.casefold().rstrip(".") for each in known):
        return None
    return Finding(with_dates(fact, record.at.date()), span, claim)


def _is_borne_out(fact: str, quoted: list[Word], clauses: list[Clause], speaker: str) -> bool:
    """It must take something of substance from the quotation, and add little to the message."""
    claimed = {term.id: stem(term.word) for term in terms(fact) if stem(term.word) not in (USER, "speaker")}
    in_message = _term_ids(speaker, *(word.text for clause in clauses for word in clause.words))
    in_quotation = _term_ids(*(word.text for word in quoted))
    names_and_numbers = _term_ids(*(word for word in fact.split()[1:] if not word.islower() or is_code(word)))
    added = claimed.keys() - in_message
    is_quoted = any(id in in_quotation and stemmed not in SMALL_TALK for id, stemmed in claimed.items())
    return is_quoted and len(added) <= _FREE_WORDS and added.isdisjoint(names_and_numbers)


def _term_ids(*texts: str) -> set[int]:
    return {term.id for text in texts for term in terms(text)}


def _claim_for(fact: str, text: str, span: tuple[int, int], speaker: str) -> Claim | None:
    """The fact's own claim, unless the message is about someone else or says the opposite."""
    stated = [each.claim for each in statements(fact, speaker, all_of_them=True)]
    original = [
        each.claim
        for each in statements(text, speaker, all_of_them=True)
        if each.span[0] < span[1] and span[0] < each.span[1]
    ]
    claim = stated[0] if stated else Claim()
    claim.own = claim.own or claim.who == speaker.lower()
    if claim.own and original and all(each.who and not each.own for each in original):
        return None
    denied = [each.has("negative", "ends") for each in original]
    if denied and claim.has("negative", "ends") not in denied:
        return None
    claim.marks += [mark for each in original for mark in each.marks if mark in _KEPT_MARKS]
    return claim


def _apply(
    scope: Scope, checked: list[tuple[Finding, str | None]], lesson: Lesson, versions: Sequence[Version], _: object
) -> None:
    if not versions:
        return
    [source] = versions
    with scope.read() as transaction:
        derived = queries.derived_from(transaction, scope.space, [source.record.id])
        named = queries.latest(transaction, scope.space, derived + [id for _, id in checked if id])
    lesson.look_up(
        [finding.claim for finding, _ in checked], [lesson.fact_id(source.record, finding) for finding, _ in checked]
    )
    own = [
        lesson.entry(named[id])
        for id in derived
        if id in named and source.record.id in named[id].record.details.get("spans", {})
    ]
    judge = Judge(learning.senses_for(scope))
    for finding, replaced in checked:
        if source.record.kind == "semantic":
            entry = lesson.entry(source)
        else:
            entry = _said_already(own, finding, source.record) or lesson.learn(source, finding)
        old = lesson.entry(named[replaced]) if replaced in named else entry
        is_open = old is not entry and old.record.valid_until is None and old.last_known <= entry.first_known
        if is_open and len(old.claims) == 1 and judge.could_replace(old.claims[0], finding.claim):
            timeline.close(old, entry, Bearing.REPLACES, frozenset({0}))


def _said_already(own: list[Entry], finding: Finding, source: Record) -> Entry | None:
    """A fact that was found in the same words without the model, and has the same value or all of its words."""
    senses = {sense(term.word) for term in terms(finding.text)}
    for entry in own:
        start, end = entry.record.details["spans"][source.id]
        value = {sense(word) for claim in entry.claims for word in claim.value}
        is_same = not value.isdisjoint(senses) or len(_term_ids(finding.text) - _term_ids(entry.record.text)) < 2
        if start < finding.span[1] and finding.span[0] < end and is_same:
            return entry
    return None
