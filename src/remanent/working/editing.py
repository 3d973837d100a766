"""Edit an entry's text so that no other writer's change is lost."""

from collections.abc import Callable

from remanent.errors import Conflict
from remanent.working.port import Port
from remanent.working.values import Form, Put

Change = Callable[[str | None], str]
"""From the text, or None if there is none, to the new text. It may be called again."""

_TRIES = 200


def edit(memory: Port, form: Form, path: tuple[str, ...], key: str, change: Change, ttl: float | None = None) -> None:
    for tries_left in reversed(range(_TRIES)):
        old = next(iter(memory.read_entries(form, path, key=key)), None)
        put = Put(path, key, change(old.text if old else None), ttl=ttl, expected=old.version if old else 0)
        try:
            return memory.put_entries(form, [put])
        except Conflict:
            if not tries_left:
                raise
    return None
