"""`remanent import`: bring in chats and notes."""

import json
from argparse import BooleanOptionalAction
from typing import get_args

from remanent.api.operations import jsonable
from remanent.cli import display, secrets
from remanent.commands import finish_later, new_parser, open_memory, reporting
from remanent.transfer.importers.report import DateOrder, ImportReport


@reporting
def main(name: str, arguments: list[str]) -> int:
    parser = new_parser(
        name, "Import chats, notes or a bundle. The format is told by content; a second run adds only what is new."
    )
    parser.add_argument("paths", nargs="+", metavar="PATH", help="A file, a ZIP, a folder or a URL")
    parser.add_argument("--date-order", choices=get_args(DateOrder), help="How to read a date such as 03/04/2024")
    parser.add_argument("--text-column", metavar="NAME", help="The column or key that holds the text")
    secrets.add_options(parser, "bundle")
    parser.add_argument("--owner", metavar="KEY", help="Refuse a bundle that this public key didn't sign")
    parser.add_argument("--trust", action=BooleanOptionalAction, help="Take a bundle's records as your own")
    options = parser.parse_intermixed_args(arguments)
    secret = secrets.given(options, "REMANENT_BUNDLE_PASSPHRASE")
    with open_memory(options) as memory:
        try:
            for path in options.paths:
                with display.progress_bar(name) as progress:
                    report = memory.import_from(
                        path,
                        progress=progress,
                        date_order=options.date_order,
                        text_column=options.text_column,
                        owner=options.owner,
                        trust=options.trust,
                        **secret,
                    )
                print(json.dumps(report, default=jsonable) if options.json else _readable(path, report))
        finally:
            finish_later(memory)
    return 0


def _readable(path: str, report: ImportReport) -> str:
    counts = f"{report.added:,} added, {report.already_there:,} already there, {sum(report.skipped.values()):,} skipped"
    unit = ", counting each version of a record" if report.format == "bundle" else ""
    reasons = (f"  {count:,} {reason} (first: {report.examples[reason]})" for reason, count in report.skipped.items())
    erased = f" {report.erased:,} erased, as in the bundle." if report.erased else ""
    return display.harmless("\n".join([f"{path} ({report.format}): {counts}{unit}.{erased}", *reasons]))
