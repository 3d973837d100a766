import json
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np

from remanent.text.words import terms

ROOT = Path(__file__).parents[2]


def notes(count):
    collections = json.loads((ROOT / "benchmarks/data/notes.json").read_bytes())
    return [note for collection in collections for note in collection["notes"]][:count]


def said(*texts, role="user", **fields):
    return [{"role": role, "content": text, **fields} for text in texts]


def texts(records):
    return [record.text for record in records]


def python(code, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def bytes_in(folder):
    return b"".join(file.read_bytes() for file in Path(folder).rglob("*") if file.is_file() and "-shm" not in file.name)


def rare(number):
    return "zorb" + "".join("bcdfghjklm"[int(digit)] + "a" for digit in str(number)) + "x"


def traces(folder, words):
    """The words that are on disk as text, or as the hash by which the index knows them."""
    stored = bytes_in(folder)
    return [
        word
        for word in words
        if word[4:].encode() in stored or terms(word)[0].id.to_bytes(8, "little", signed=True) in stored
    ]


class WordEmbedder:
    """A vector from the words alone. It fails on any text that holds `refuses`."""

    def __init__(self, name="words", refuses=None):
        self.name, self.refuses, self.seen = name, refuses, []

    def embed(self, texts):
        if self.refuses and any(self.refuses in text for text in texts):
            raise RuntimeError("refused")
        self.seen += texts
        return [sum(self._vector(word) for word in ["", *text.lower().split()]) for text in texts]

    def _vector(self, word):
        return np.random.default_rng(zlib.crc32(f"{self.name}{word}".encode())).normal(size=384)
