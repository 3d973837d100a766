"""Tell, with one small read, whether what a handle has kept of a space may have been erased or changed."""

from remanent.working.port import Port

_ANY_THREAD = "remanent-watch"


class Watch:
    def __init__(self, memory: Port) -> None:
        self._memory = memory
        self._seen: tuple[int | None, int] = (None, 0)

    def mark(self) -> int:
        """A number that stays the same for as long as no process erases or replaces a record."""
        head, mark = self._seen
        found = self._memory.read_thread(_ANY_THREAD, limit=0, since=head)
        mark = found.head if found.whole else mark
        self._seen = (found.head, mark)
        return mark
