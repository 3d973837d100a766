"""`remanent migrate`."""

import argparse
import json
from contextlib import closing

from remanent import inputs
from remanent.cli import display
from remanent.commands import no_store_at, reporting
from remanent.errors import InvalidInput
from remanent.security.vault import Secret
from remanent.store.store import Store, open_database
from remanent.transfer.migration import migrate


@reporting
def main(name: str, arguments: list[str]) -> int:
    description = "Copy a store to another folder or PostgreSQL URL, and verify the copy. If stopped, run it again."
    parser = argparse.ArgumentParser(prog=f"remanent {name}", description=description)
    parser.add_argument("source", help="A folder or a postgresql:// URL; it is left unchanged")
    parser.add_argument("destination", help="A folder or a postgresql:// URL")
    parser.add_argument("--json", action="store_true", help="Print JSON")
    options = parser.parse_args(arguments)
    if missing := no_store_at(options.source):
        raise InvalidInput(f"{missing} Check the source's location.")
    secret = Secret.given(None, None, variables="REMANENT")
    with (
        closing(open_database(options.source)) as source,
        closing(open_database(options.destination)) as target,
        display.progress_bar(name) as progress,
    ):
        moved = migrate(Store(source, None, secret), target, secret, progress)
    names = [space for space in moved if not space.startswith(inputs.RESERVED)]
    summary = f"Copied and verified {display.counted(len(names), 'space')}. The source is unchanged."
    print(json.dumps({"spaces": names, "verified": True}) if options.json else summary)
    return 0
