"""Edit an entry's text so that no other writer's change is lost."""

from collections.abc import Callable
from contextlib import suppress

from remanent.errors import Conflict
from remanent.working.port import Port
from remanent.working.values import Form, Put

Change = Callable[[str | None], str]
"""From the text, or None if there is none, to the new text. It may be called again."""

_RETRIES = 200


def edit(memory: Port, form: Form, path: tuple[str, ...], key: str, change: Change, ttl: float | None = None) -> None:
    def attempt() -> None:
        old = next(iter(memory.read_entries(form, path, key=key)), None)
        put = Put(path, key, change(old.text if old else None), ttl=ttl, expected=old.version if old else 0)
        memory.put_entries(form, [put])

    for _ in range(_RETRIES):
        with suppress(Conflict):
            return attempt()
    return attempt()
