"""An import from start to end: read everything once to check it, then again to store it in batches."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple, get_args

from remanent import inputs
from remanent.errors import InvalidInput
from remanent.records import Progress
from remanent.transcripts.turns import PastSession
from remanent.transfer.importers import formats, transcripts
from remanent.transfer.importers.files import File, Unreadable, files_at
from remanent.transfer.importers.items import Item, Skip
from remanent.transfer.importers.report import DateOrder, ImportReport
from remanent.transfer.importers.storing import MAX_ITEMS
from remanent.transfer.importers.times import Times

_DIGEST, _COUNT = 10, 4
_BATCH_CHARACTERS = 500_000  # other writers wait while a batch is stored
_REPORT_EVERY = 5000
Store = Callable[[list[dict[str, Any]]], ImportReport]


class Repeats:
    """Counts in 12 bytes a text, where a dict would take over 100: a file can have ten million rows."""

    def __init__(self) -> None:
        self._buckets: defaultdict[bytes, bytearray] = defaultdict(bytearray)

    def count(self, text: str) -> int:
        """How many times it came before."""
        digest = blake2b(text.encode(errors="replace"), digest_size=_DIGEST).digest()
        bucket, mark = self._buckets[digest[:2]], digest[2:]
        found = bucket.find(mark)
        if found < 0:
            bucket += mark + bytes(_COUNT)
            return 0
        place = slice(found + len(mark), found + len(mark) + _COUNT)
        count = int.from_bytes(bucket[place]) + 1
        bucket[place] = count.to_bytes(_COUNT)
        return count


class _Checked(NamedTuple):
    file: File
    format: formats.Format
    times: Times
    size: int


class _Tally:
    def __init__(self) -> None:
        self.added = self.already_there = 0
        self.skipped: Counter[str] = Counter()
        self.examples: dict[str, str] = {}

    def skip(self, reason: str, where: str, count: int = 1) -> None:
        self.skipped[reason] += count
        self.examples.setdefault(reason, where)

    def add(self, stored: ImportReport, file: File) -> None:
        self.added += stored.added
        self.already_there += stored.already_there
        for reason, count in stored.skipped.items():
            self.skip(reason, ": ".join(filter(None, (file.name, stored.examples.get(reason)))), count)


def import_path(
    source: object,
    store: Store,
    progress: Progress | None,
    date_order: DateOrder | None,
    text_column: str | None,
    censor: Callable[[str], str],
) -> ImportReport:
    """`censor` takes out of a text what must never be recorded."""
    if not isinstance(source, str | os.PathLike) or not os.fspath(source) or "\0" in os.fsdecode(source):
        raise InvalidInput("Give the path of a file, a ZIP or a folder to import.")
    if date_order not in (None, *get_args(DateOrder)):
        raise InvalidInput(f'`date_order` is "dmy", "mdy" or "ymd", not {date_order!r}.')
    column = None if text_column is None else inputs.name(text_column, "`text_column`")
    path, tally, report = Path(os.fsdecode(source)).expanduser(), _Tally(), progress or (lambda *_: None)
    with ExitStack() as archives:
        try:
            checked = list(_check(_files(path, archives), date_order, column, tally, report))
            if not checked:
                why = tally.examples.get("unreadable file", "It has no JSON, CSV, Markdown or text file.")
                raise InvalidInput(f"{path} holds nothing to import. {why}")
        except InvalidInput as error:
            raise InvalidInput(f"{error} Nothing was imported.") from error
        done, total = 0, sum(each.size for each in checked)
        for each in checked:
            for batch in _batches(each, tally, censor):
                tally.add(store(batch), each.file)
                done += len(batch)
                report(done, max(done, total))  # a transcript may have grown
    return ImportReport(
        format=", ".join(dict.fromkeys(each.format.name for each in checked)),
        added=tally.added,
        already_there=tally.already_there,
        skipped=dict(tally.skipped.most_common()),
        examples=tally.examples,
    )


def past_sessions(path: Path, archives: ExitStack) -> Iterator[PastSession]:
    """The coding agents' transcripts at a path. What can't be read is left for the import to report."""
    with suppress(InvalidInput):
        for file in files_at(path, archives):
            with suppress(Unreadable):
                agent = isinstance(file, File) and formats.may_hold_memories(file) and formats.agent_behind(file)
                if agent and isinstance(file, File) and (session := transcripts.past_session(file, agent)):
                    yield session


def _files(path: Path, archives: ExitStack) -> list[File | Skip]:
    found = files_at(path, archives)
    only = found[0] if len(found) == 1 else None
    if not (isinstance(only, File) and only.named and (listed := formats.archives_listed_in(only))):
        return found
    beside = [path.with_name(name) for name in listed]
    if missing := [each.name for each in beside if each.name.startswith("conversations") and not each.is_file()]:
        raise InvalidInput(
            f"{path.name} only links to the export. Download {', '.join(missing)} from the links in it to the same "
            "folder, and import it again."
        )
    not_here = [Skip("in the manifest, but not downloaded", each.name) for each in beside if not each.is_file()]
    return [*not_here, *(file for each in beside if each.is_file() for file in files_at(each, archives))]


def _check(
    files: list[File | Skip], order: DateOrder | None, column: str | None, tally: _Tally, report: Progress
) -> Iterator[_Checked]:
    for file in files:
        if isinstance(file, Skip):
            tally.skip(*file)
        elif not formats.may_hold_memories(file):
            tally.skip("ZIP within a ZIP" if file.path.suffix == ".zip" else "other kind of file", file.name)
        else:
            format, times, size = None, Times(order), 0
            try:
                format = formats.format_of(file, column)
                for item in _parts(format, times):
                    if isinstance(item, Item):
                        if size % _REPORT_EVERY == 0:
                            report(0, 0)
                        size += 1
            except Unreadable as error:
                if file.named or (format and format.name not in ("notes", "csv")):
                    raise
                tally.skip("unreadable file", str(error))
            else:
                times.settle(file.name)
                yield _Checked(file, format, times, size)


def _parts(format: formats.Format, times: Times) -> Iterator[Item | Skip]:
    """What the format reads, with any text that is too long for one record in several."""
    for item in format.read(times):
        if isinstance(item, Skip):
            yield item
        elif not item.text or item.text.isspace():
            yield Skip("no text")
        else:
            start = 0
            while len(item.text) - start > inputs.MAX_TEXT:
                cut = _cut(item.text, start + inputs.MAX_TEXT // 2, start + inputs.MAX_TEXT)
                key = f"{item.thread}\n{item.id}\n{item.key}"
                yield item._replace(text=item.text[start:cut], id=None, key=key)
                start = cut
            yield item._replace(text=item.text[start:]) if start else item


def _cut(text: str, least: int, most: int) -> int:
    """Between paragraphs if it can be: half a secret would not be recognised."""
    return next((at for gap in ("\n\n", "\n", " ") if (at := text.rfind(gap, least, most)) > 0), most)


def _batches(checked: _Checked, tally: _Tally, censor: Callable[[str], str]) -> Iterator[list[dict[str, Any]]]:
    batch: list[dict[str, Any]] = []
    size, repeats = 0, Repeats()
    for item in _parts(checked.format, checked.times):
        if isinstance(item, Item):
            item = item._replace(text=text) if (text := censor(item.text)) else Skip("never to be recorded")
        if isinstance(item, Skip):
            tally.skip(item.reason, ", ".join(filter(None, (checked.file.name, item.where))))
            continue
        fields = {name: value for name, value in zip(item._fields, item, strict=True) if value}
        fields.setdefault("at", checked.file.modified)
        if item.id is None:
            before = repeats.count(f"{item.key}\0{item.text}")
            fields["key"] = f"{item.key}\n{before}"
        batch.append(fields)
        size += len(item.text) + len(str(item.metadata))
        if len(batch) == MAX_ITEMS or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
