"""Count how often texts come, without keeping them."""

from collections import defaultdict
from hashlib import blake2b

_DIGEST, _COUNT = 10, 4


class Repeats:
    """Counts in 12 bytes a text, where a dict would take over 100: a file can have ten million rows."""

    def __init__(self) -> None:
        self._buckets: defaultdict[bytes, bytearray] = defaultdict(bytearray)

    def count(self, text: str, step: int = 1) -> int:
        """How many times it came before. With a `step` of 0, this time doesn't count."""
        digest = blake2b(text.encode(errors="replace"), digest_size=_DIGEST).digest()
        bucket, mark = self._buckets[digest[:2]], digest[2:]
        found = bucket.find(mark)
        if found < 0:
            bucket += mark + step.to_bytes(_COUNT)
            return 0
        place = slice(found + len(mark), found + len(mark) + _COUNT)
        count = int.from_bytes(bucket[place])
        bucket[place] = (count + step).to_bytes(_COUNT)
        return count
