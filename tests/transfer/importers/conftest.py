import json
import zipfile

import pytest

from remanent import Memory


@pytest.fixture
def memory(location):
    """With no workers: these tests read records, and need neither vectors nor facts."""
    with Memory(location, timezone="UTC", background=False) as opened:
        yield opened


@pytest.fixture
def saved(tmp_path):
    """Save text, bytes or JSON under a name. A dict of those, under a name that ends in .zip, is an archive."""

    def encoded(content):
        if isinstance(content, bytes):
            return content
        return (content if isinstance(content, str) else json.dumps(content)).encode()

    def save(name, content):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".zip") and isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, inner in content.items():
                    archive.writestr(member, encoded(inner))
        else:
            path.write_bytes(encoded(content))
        return path

    return save


@pytest.fixture
def imported(memory, saved):
    """Import a file, and give the speaker, text and time of each record."""

    def run(name, content, **options):
        memory.import_from(saved(name, content), **options)
        return [(record.speaker, record.text, f"{record.at:%Y-%m-%d %H:%M}") for record in memory.records()]

    return run
