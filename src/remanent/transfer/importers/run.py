"""An import from start to end: read everything once to check it, then again to store it in batches."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, get_args

from remanent import inputs
from remanent.errors import InvalidInput
from remanent.records import Progress
from remanent.transcripts.turns import PastSession
from remanent.transfer.importers import formats, slack, transcripts, unreadable
from remanent.transfer.importers.batches import Batcher, parts
from remanent.transfer.importers.files import File, Unknown, Unreadable, files_at
from remanent.transfer.importers.items import Item, Skip
from remanent.transfer.importers.report import UNVERIFIED, DateOrder, ImportReport
from remanent.transfer.importers.speakers import Speakers
from remanent.transfer.importers.times import Times

_REPORT_EVERY = 5000
Store = Callable[..., ImportReport]
"""Takes a batch, and `trust` and `me` if they were given."""


class Options(NamedTuple):
    date_order: DateOrder | None = None
    text_column: str | None = None
    trust: bool | None = None
    me: str | None = None


class _Checked(NamedTuple):
    file: File
    format: formats.Format
    times: Times
    size: int


@dataclass
class _Tally:
    added: int = 0
    already_there: int = 0
    updated: int = 0
    trusted: bool = True
    hints: dict[str, None] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    speakers: Speakers = field(default_factory=Speakers)

    def skip(self, reason: str, where: str, count: int = 1) -> None:
        self.skipped[reason] += count
        self.examples.setdefault(reason, where)

    def add(self, stored: ImportReport, file: File) -> None:
        self.added += stored.added
        self.already_there += stored.already_there
        self.updated += stored.updated
        self.trusted &= stored.trusted
        self.hints |= dict.fromkeys(stored.hints)
        for reason, count in stored.skipped.items():
            self.skip(reason, ": ".join(filter(None, (file.name, stored.examples.get(reason)))), count)

    def report(self, format: str, options: Options) -> ImportReport:
        hints = list(self.hints)
        if "unreadable file" in self.skipped:
            hints.append(unreadable.READABLE)
        if self.speakers and options.me is None and (self.added or self.updated):
            hints.append(
                f"The speakers are {self.speakers.listed()}. "
                "If one of them is you, import it again with --me NAME (in Python, me=)."
            )
        if not self.trusted and not options.trust:
            hints.append(f"{UNVERIFIED} If it is your own, import it again with --trust (in Python, trust=True).")
        return ImportReport(
            format=format,
            added=self.added,
            already_there=self.already_there,
            updated=self.updated,
            trusted=self.trusted,
            hints=hints,
            skipped=dict(self.skipped.most_common()),
            examples=self.examples,
        )


def import_path(
    source: object, store: Store, progress: Progress | None, options: Options, censor: Callable[[str], str]
) -> ImportReport:
    """`censor` takes out of a text what must never be recorded."""
    if not isinstance(source, str | os.PathLike) or not os.fspath(source) or "\0" in os.fsdecode(source):
        raise InvalidInput("Give the path of a file, a ZIP or a folder to import.")
    _check_options(options)
    path, tally, report = Path(os.fsdecode(source)).expanduser(), _Tally(), progress or (lambda *_: None)
    batcher = Batcher(censor)
    with ExitStack() as archives:
        try:
            checked = list(_check(_files(path, archives), options, tally, batcher, report))
            if not checked:
                raise Unknown(f"{path} holds nothing to import. {_why_nothing(path, tally)}")
            me = options.me and tally.speakers.find(options.me)
        except InvalidInput as error:
            readable = f" {unreadable.READABLE}" if isinstance(error, Unknown) else ""
            raise InvalidInput(f"{error}{readable} Nothing was imported.") from error
        given = {name: value for name, value in (("trust", options.trust), ("me", me)) if value is not None}
        done, total = 0, sum(each.size for each in checked)
        for each in checked:
            for batch in batcher.batches(each.format.read(each.times), each.file):
                if isinstance(batch, Skip):
                    tally.skip(batch.reason, ", ".join(filter(None, (each.file.name, batch.where))))
                else:
                    tally.add(store(batch, **given), each.file)
                    done += len(batch)
                    report(done, max(done, total))  # a transcript may have grown
    return tally.report(", ".join(dict.fromkeys(each.format.name for each in checked)), options)


def _check_options(options: Options) -> None:
    if options.date_order not in (None, *get_args(DateOrder)):
        raise InvalidInput(f'`date_order` is "dmy", "mdy" or "ymd", not {options.date_order!r}.')
    if not isinstance(options.trust, bool | None):
        raise InvalidInput(f"`trust` is True, False or None, not {options.trust!r}.")
    for name in ("text_column", "me"):
        if (value := getattr(options, name)) is not None:
            inputs.name(value, f"`{name}`")


def _why_nothing(path: Path, tally: _Tally) -> str:
    if unreadable.kind_of(path.name):
        return f"{unreadable.described(path.name)}."
    other = f" ({tally.examples['other kind of file']})" if "other kind of file" in tally.examples else ""
    return tally.examples.get("unreadable file") or f"It has no JSON, CSV, Markdown or text file{other}."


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
    files: list[File | Skip], options: Options, tally: _Tally, batcher: Batcher, report: Progress
) -> Iterator[_Checked]:
    source = formats.Source((file for file in files if isinstance(file, File)), options.text_column)
    for file in files:
        if isinstance(file, Skip):
            tally.skip(*file)
        elif not formats.may_hold_memories(file):
            tally.skip("other kind of file", unreadable.described(file.name))
        elif slack.is_list(file, source.files):
            tally.skip("list of names or settings", file.name)
        else:
            format, times, size = None, Times(options.date_order), 0
            try:
                format = formats.format_of(file, source)
                for item in parts((format.skim or format.read)(times)):
                    if isinstance(item, Item):
                        if size % _REPORT_EVERY == 0:
                            report(0, 0)
                        size += 1
                        tally.speakers.note(item.speaker)
                        batcher.preview(item)
            except Unreadable as error:
                if file.named or (format and format.name not in ("notes", "csv")):
                    raise
                tally.skip("unreadable file", str(error))
            else:
                times.settle(file.name)
                yield _Checked(file, format, times, size)
