"""The messages that the rest of a thread can't do without, and that are therefore evicted no sooner than it."""

import numpy as np

from remanent.index.arrays import Array
from remanent.records import ORIGINS


class Ties:
    """A thread's system prompt outlasts the whole thread, and a tool's result outlasts its call."""

    def __init__(self, rows: Array) -> None:
        """Takes one row for each record."""
        is_result = rows["origin"] == ORIGINS.index("tool")
        is_message = rows["is_message"] > 0
        tied = rows["chain"][is_message & (is_result | (rows["is_system"] > 0))]
        places = (is_message & np.isin(rows["chain"], tied)).nonzero()[0]
        self._places = places[np.lexsort((rows["position"][places], rows["chain"][places]))]
        self._ties: list[tuple[Array, Array]] = []
        if not len(places):
            return
        rows, is_result = rows.take(self._places), is_result[self._places]
        opens_thread = np.r_[True, rows["chain"][1:] != rows["chain"][:-1]]
        is_models = (rows["origin"] == ORIGINS.index("assistant")) & (rows["is_system"] == 0)
        goes_on = is_result | (is_models & np.r_[False, is_models[:-1]])  # a model's turn may make several calls
        self._ties = [(opens_thread, _standing(opens_thread, rows["is_system"])), (opens_thread | ~goes_on, is_result)]

    def raised(self, values: Array, beyond: float = 0) -> Array:
        """Each such message gets the highest value among those that it must outlast, and `beyond`."""
        values = values.copy()
        for opens, outlasts in self._ties:
            highest = _over_each(np.maximum, values[self._places], opens)
            values[self._places[outlasts]] = highest[outlasts] + beyond
        return values


def _over_each(reduction: np.ufunc, values: Array, opens: Array) -> Array:
    """For each value, the reduction of the run that it is in."""
    reduced: Array = reduction.reduceat(values, opens.nonzero()[0])[opens.cumsum() - 1]
    return reduced


def _standing(opens_thread: Array, is_system: Array) -> Array:
    """The system messages that open a thread, and its newest."""
    number = np.arange(len(is_system))
    first_other = _over_each(np.minimum, np.where(is_system, len(number), number), opens_thread)
    newest = _over_each(np.maximum, np.where(is_system, number, -1), opens_thread)
    # One message stays between them, or each later system message would in turn come to open the thread.
    parts_them = (number == first_other) & (first_other < newest)
    standing: Array = (number < first_other) | (number == newest) | parts_them
    return standing
