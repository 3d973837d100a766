"""What a checkpointer has indexed. A subgraph hands back all of its state, and that is not indexed twice."""

from collections.abc import Collection

from remanent.working.port import Port
from remanent.working.values import Address
from remanent.working.watch import Watch

_TEXTS_KEPT = 50_000


class Indexed:
    def __init__(self, memory: Port) -> None:
        self._memory, self._watch = memory, Watch(memory)
        self._writes: dict[int, Address] = {}
        self._seen_at: dict[Address, int] = {}

    def claim(self, write: Address, texts: Collection[str]) -> list[str]:
        """Those that no stored write of the thread has indexed. They are this one's from now on."""
        earlier = {text: self._writes.get(hash((write.path[0], text))) for text in texts}
        stored = self._still_stored(set(filter(None, earlier.values())))
        new = [text for text in texts if earlier[text] not in stored]
        if len(self._writes) > _TEXTS_KEPT:
            self._writes, self._seen_at = {}, {}
        self._writes.update({hash((write.path[0], text)): write for text in new})
        return new

    def _still_stored(self, writes: set[Address]) -> set[Address]:
        if not writes:
            return writes
        mark = self._watch.mark()
        stored = {
            each
            for each in writes
            if self._seen_at.get(each) == mark or self._memory.read_entries("write", each.path, key=each.key)
        }
        self._seen_at.update(dict.fromkeys(stored, mark))
        return stored
