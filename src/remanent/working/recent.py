"""What this process remembers of its latest calls to models. Losing it is safe: callers then assume the worst."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

from remanent.forking import PerProcess

_V = TypeVar("_V")


class Recent(Generic[_V]):
    """An LRU cache. It is of the process, as apps often make a new wrapper or handle for each request."""

    def __init__(self, most: int) -> None:
        self._most, self._lock = most, PerProcess(threading.Lock)
        self._values: OrderedDict[Hashable, _V] = OrderedDict()

    def get(self, key: Hashable) -> _V | None:
        with self._lock.get():
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def put(self, key: Hashable, value: _V) -> None:
        with self._lock.get():
            self._values[key] = value
            self._values.move_to_end(key)
            if len(self._values) > self._most:
                self._values.popitem(last=False)
