"""`remanent export` and `remanent encrypt`."""

import json
import sys

from remanent.api.operations import jsonable
from remanent.cli import display, secrets
from remanent.commands import new_parser, open_memory, reporting
from remanent.records import Exported
from remanent.transfer.exporting import is_standard_output


@reporting
def main(name: str, arguments: list[str]) -> int:
    return _export(arguments) if name == "export" else _encrypt(arguments)


def _export(arguments: list[str]) -> int:
    parser = new_parser("export", "Write a signed bundle; or plain text, to a name that ends in .jsonl or .md.")
    parser.add_argument(
        "to",
        metavar="PLACE",
        help="A file, - for standard output, a URL such as s3://..., or walrus+https://PUBLISHER?epochs=N",
    )
    parser.add_argument("--format", choices=["bundle", "jsonl", "markdown"], help="By default, told by the name")
    parser.add_argument("--whole-store", action="store_true", help="Every space")
    parser.add_argument("--unencrypted", action="store_true", help="Even to a URL, or from an encrypted store")
    secrets.add_options(parser, "bundle")
    options = parser.parse_args(arguments)
    secret = secrets.given(options, "REMANENT_BUNDLE_PASSPHRASE", is_new=True)
    report_to = sys.stderr if is_standard_output(options.to) else sys.stdout
    with open_memory(options) as memory:
        done = memory.export(
            options.to,
            format=options.format,
            whole_store=options.whole_store,
            unencrypted=options.unencrypted,
            **secret,
        )
    print(json.dumps(done, default=jsonable) if options.json else _readable(done), file=report_to)
    return 0


def _readable(done: Exported) -> str:
    what = f"{display.counted(done.records, 'record')} of {display.counted(len(done.spaces), 'space')}"
    lines = [f"Wrote {what} to {done.location} ({done.format}, {'' if done.encrypted else 'not '}encrypted)."]
    if done.format == "bundle":
        lines.append(f"Signed by {done.owner}.")
    if done.expires_at_epoch is not None:
        lines.append(f"Walrus keeps it until epoch {done.expires_at_epoch}.")
    return display.harmless("\n".join(lines))


def _encrypt(arguments: list[str]) -> int:
    parser = new_parser("encrypt", "Encrypt the store or, if it is already, change its passphrase or key file.")
    secrets.add_options(parser, "store")
    options = parser.parse_args(arguments)
    options.passphrase = not options.key_file
    with open_memory(options) as memory:
        memory.encrypt(**secrets.given(options, "", is_new=True))
    variable = "REMANENT_KEY_FILE" if options.key_file else "REMANENT_PASSPHRASE"
    print(json.dumps({"encrypted": True}) if options.json else f"Encrypted. From now on, set {variable} to open it.")
    return 0
