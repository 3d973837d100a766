"""Take a passphrase or a key file on the command line. A passphrase is never an argument: others can read those."""

import argparse
import os
import sys
from getpass import getpass
from typing import Any

from remanent.errors import InvalidInput


def add_options(parser: argparse.ArgumentParser, whose: str) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--key-file", metavar="PATH", help=f"The {whose}'s key; to encrypt, one is made if it is missing"
    )
    either.add_argument(
        "--passphrase", action="store_true", help=f"Ask for the {whose}'s passphrase, or read it from standard input"
    )


def given(options: argparse.Namespace, variable: str, *, is_new: bool = False) -> dict[str, Any]:
    if options.key_file:
        return {"key_file": options.key_file}
    if not options.passphrase:
        return {"passphrase": os.environ.get(variable) or None}
    if not sys.stdin.isatty():
        return {"passphrase": sys.stdin.readline().rstrip("\r\n")}
    passphrase = getpass("Passphrase: ")
    if is_new and getpass("Once more: ") != passphrase:
        raise InvalidInput("The two passphrases differ. Nothing was done.")
    return {"passphrase": passphrase}
