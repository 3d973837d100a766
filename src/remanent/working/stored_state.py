"""Erasure's plug-in for callers' stored state: find the copies of a forgotten text, and cut it out of them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from remanent import clock
from remanent.core.scope import Scope
from remanent.erasure.apply import FINGERPRINT
from remanent.erasure.forget import Trace
from remanent.erasure.plan import REDACT, Plan
from remanent.erasure.policy import Cause
from remanent.erasure.provenance import GAP
from remanent.forms import CHUNK, STATE_FORMS, chunks_of
from remanent.hashing import keyed_id
from remanent.records import Record
from remanent.store import kv, queries, scan, skip_index, spaces
from remanent.store.queries import Version
from remanent.working import chunks, conversation, entries, history_dedup, rewording
from remanent.working.entries import Header
from remanent.working.payload_scan import Wording
from remanent.working.state_cuts import Cutter, Placement, strings_in


class _Holder(NamedTuple):
    id: str
    form: str
    header: Header
    quotes: bool

    @property
    def thread(self) -> str:
        return "".join(self.header.path[:1])


class _Origin(NamedTuple):
    """Where a text was said."""

    threads: set[str]
    position: int
    key: str
    """That of a pending write, which its copies in other threads keep."""


class StoredState:
    """Reads the values that the skip index can't rule out; asked again for the same texts, only the new ones."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._texts: set[str] = set()
        self._read_upto = 0
        self._found: list[str] = []

    def payload(self, version: Version, rest: str) -> bytes:
        return rewording.cut(version, rest) if version.record.form == "message" else version.payload

    def bar_resending(self, plan: Plan, ids: Sequence[str]) -> None:
        history_dedup.bar(self._scope, plan, ids)

    def recovered(self, plan: Plan, id: str) -> list[Trace]:
        """Found by its fingerprint, wherever a word starts."""
        if not (fingerprint := kv.read(plan.transaction, plan.space, f"{FINGERPRINT} {id}")):
            return []
        (size, text_hash, thread_hash), salt = fingerprint, spaces.state(plan.transaction, plan.space).salt
        seen: set[str] = set()
        text = thread = None
        for _, form, payload in scan.payloads(plan.transaction, plan.space, STATE_FORMS):
            header = entries.header_in(payload)
            thread = thread or next((name for name in header.path[:1] if keyed_id(name, salt) == thread_hash), None)
            with suppress(ValueError, RecursionError):
                strings = set() if text else set(strings_in(form, header.tag, payload.partition(b"\0")[2])) - seen
                seen |= strings
                text = text or next(
                    (each for each in _stretches(strings, size) if keyed_id(each, salt) == text_hash), None
                )
        record = Record(id=id, text=text or "", kind="episodic", at=clock.moment(0), thread=thread, form="message")
        return [Trace(record, text)] if text else []

    def cut_copies(self, plan: Plan, traces: Sequence[Trace], among: Callable[[Version], bool] = bool) -> None:
        wordings = {trace.text: Wording(trace.text) for trace in traces if trace.text}
        held = self._holders(plan, wordings) if wordings else {}
        for trace in {(each.record.id, each.text): each for each in traces if held.get(each.text)}.values():
            origin, wording = _origin(plan, trace.record), wordings[trace.text]
            nth = _nth(plan, trace, origin) if wording.is_commonplace else None
            copies = plan.latest([each.id for each in _copies(plan, trace, origin, held[trace.text], wording)])
            cutter = Cutter(trace.text, trace.rest, nth)
            placements = _placements(plan, list(copies.values()), cutter) if wording.is_commonplace else {}
            for copy in [each for each in copies.values() if _is_among(plan, each, among)]:
                # Anyone may say "yes", so what was stored before a message doesn't hold that message.
                if not (wording.is_commonplace and trace.record.form == "message" and copy.position < origin.position):
                    _cut(plan, copy, cutter, wording, placements.get(copy.record.id, ()))

    def _holders(self, plan: Plan, wordings: dict[str, Wording]) -> dict[str, list[_Holder]]:
        after, ids = (self._read_upto, self._found) if wordings.keys() == self._texts else (0, [])
        self._texts, self._read_upto = set(wordings), spaces.state(plan.transaction, plan.space).head
        held: dict[str, list[_Holder]] = {text: [] for text in wordings}
        parts: dict[tuple[str, entries.Path], list[tuple[_Holder, bytes]]] = {}
        needles = {needle for wording in wordings.values() for needle in wording.needles}
        within = skip_index.stretches(plan.transaction, plan.space, needles, after)
        for id, form, payload in scan.payloads(plan.transaction, plan.space, STATE_FORMS, within=within, ids=ids):
            value = payload.partition(b"\0")[2]  # past the entry's header
            for text, wording in wordings.items():
                if wording.is_in(value):
                    held[text].append(_Holder(id, form, entries.header_in(payload), wording.is_quoted_in(value)))
                elif form in ("checkpoint", CHUNK) and wording.is_partly_in(value) and _has_chunks(plan, id, form):
                    holder = _Holder(id, form, entries.header_in(payload), quotes=False)
                    parts.setdefault((text, holder.header.path), []).append((holder, value))
        found = [holder for holders in held.values() for holder in holders]
        self._found = list({holder.id for holder in (*found, *(each for some in parts.values() for each, _ in some))})
        for (text, path), some in parts.items():
            held[text] += _holding_together(some, wordings[text], [h for h in held[text] if h.header.path == path])
        return held


def _has_chunks(plan: Plan, id: str, form: str) -> bool:
    return form == CHUNK or any(chunks_of(each.record) for each in plan.latest([id]).values())


def _holding_together(parts: list[tuple[_Holder, bytes]], wording: Wording, whole: list[_Holder]) -> list[_Holder]:
    """The lines of a text may be several messages, in different chunks and tails of one thread's checkpoints."""
    together = b"\0".join(value for _, value in parts)
    quotes = [each.quotes for each in whole if each.form in ("checkpoint", CHUNK)]
    if wording.is_in(together):
        quotes.append(wording.is_quoted_in(together))
    return [holder._replace(quotes=any(quotes)) for holder, _ in parts] if quotes else []


def _is_among(plan: Plan, copy: Version, among: Callable[[Version], bool]) -> bool:
    """A chunk is part of each checkpoint that continues it."""
    return among(copy) or (copy.record.form == CHUNK and any(map(among, plan.continuing([copy.record.id]))))


def _placements(plan: Plan, copies: list[Version], cutter: Cutter) -> dict[str, list[Placement]]:
    """By copy, so that the nth "yes" of a list is counted over all of its chunks."""
    chains = chunks.Chains(plan.latest)
    counts: dict[str, list[int]] = {}
    before: dict[str, list[list[str]]] = {}
    for copy in (each for each in copies if each.record.form == CHUNK or chunks_of(each.record)):
        with suppress(*chunks.UNREADABLE, RecursionError):
            record = copy.record
            counts[record.id] = cutter.counts(record.form, entries.header_of(copy).tag, chunks.value_of(copy))
            chain_ids = [[each.record.id for each in chains.ending_at(end)] for end in chunks_of(record)]
            before[record.id] = chain_ids or [[]]
    followed = {each for id in before for ids, n in zip(before[id], counts[id], strict=False) if n for each in ids}
    return {
        id: [Placement(sum(sum(counts.get(each, ())) for each in ids), id in followed) for ids in chain_ids]
        for id, chain_ids in before.items()
    }


def _stretches(strings: set[str], size: int) -> Iterator[str]:
    for string in strings:
        starts = (match.start() for match in re.finditer(r"(?<!\w)\S", string[: max(len(string) - size + 1, 0)]))
        yield from (string[start : start + size] for start in starts)


def _origin(plan: Plan, record: Record) -> _Origin:
    position = queries.position(plan.transaction, plan.space, record.id) or 0
    if record.form == "write" and (version := plan.latest([record.id]).get(record.id)):
        header = entries.header_of(version)
        return _Origin(set(header.path[:1]), position, header.key)
    threads = {
        record.thread,
        *(each.record.thread for each in plan.citing([record.id]) if each.record.form == "message"),
    }
    return _Origin(set(filter(None, threads)), position, "")


def _nth(plan: Plan, trace: Trace, origin: _Origin) -> int:
    """How often its thread had said the same before. A graph indexes only the first time."""
    if trace.record.form != "message" or not trace.record.thread:
        return 0
    messages = conversation.in_order(plan.transaction, plan.space, trace.record.thread)
    return sum(each.position < origin.position and each.record.text == trace.text for each in messages)


def _copies(plan: Plan, trace: Trace, origin: _Origin, holders: list[_Holder], wording: Wording) -> Iterator[_Holder]:
    """The same words alone don't make a copy: another thread may have been told them too."""
    threads = origin.threads | {
        each.thread for each in holders if each.form == "write" and each.header.key == origin.key
    }

    @cache
    def has_its_own(thread: str, is_graph: bool) -> bool:
        if is_graph:
            return _graph_has_its_own(plan, thread, trace, origin)
        return any(
            each.record.text == trace.text for each in conversation.in_order(plan.transaction, plan.space, thread)
        )

    for holder in (each for each in holders if each.id != trace.record.id):
        if holder.form == "item":
            is_copy = holder.quotes and trace.record.form != "item"
        elif wording.is_commonplace and holder.form == "write" and origin.key:
            is_copy = holder.header.key == origin.key
        else:
            is_copy = holder.thread in threads or (
                holder.quotes and not has_its_own(holder.thread, holder.form != "state")
            )
        if is_copy:
            yield holder


def _graph_has_its_own(plan: Plan, thread: str, trace: Trace, origin: _Origin) -> bool:
    """A fact is forgotten in any graph, and so is a message that was stored before the run that was told it ended.

    The start of the run is no bound: a caller may store the message first, and a graph saves its input late.
    """
    if trace.is_part or trace.record.form == "fact":
        return False
    writes = sorted(
        entries.within(plan.transaction, plan.space, "write", (thread,), deep=True), key=lambda each: each.position
    )
    told = next(
        (
            each
            for each in writes
            if trace.text in each.record.text and each.record.origin in ("user", trace.record.origin)
        ),
        None,
    )
    if told is None:
        return False
    later = [each for each in writes if each.position > told.position]
    next_run = next((each.position for each in later if each.record.origin == "user"), clock.NEVER)
    is_in_its_run = any(origin.position < each.position < next_run for each in (told, *later))
    return trace.record.form != "message" or not is_in_its_run


def _cut(plan: Plan, copy: Version, cutter: Cutter, wording: Wording, placements: Sequence[Placement]) -> None:
    """What can't be cut cleanly goes whole, and so does an item that said nothing else."""
    record, (head, _, value) = copy.record, copy.payload.partition(b"\0")
    if record.id in plan.erased:  # along with a chunk that it continued
        return
    with suppress(ValueError, TypeError, RecursionError):
        rest = cutter.payload(record.form, entries.header_of(copy).tag, value, placements)
        text = cutter.string(record.text)
        text = "\n".join(line for line in map(cutter.string, text.split("\n")) if line != GAP)
        is_emptied = record.form == "item" and record.text and not re.search(r"\w", text.replace(GAP, ""))
        if (wording.is_commonplace or not wording.is_in(rest)) and not is_emptied:
            if (rest, text) != (value, record.text):
                plan.rewrite(copy, replace(record, text=text), REDACT, payload=b"\0".join((head, rest)))
            return
    plan.remove([record.id], Cause.FORGET, "cascade")
