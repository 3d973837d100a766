"""Choose the lines that fit a budget of tokens."""

from collections.abc import Callable, Iterable
from datetime import date
from itertools import islice
from math import log2

from remanent.journal.files.entries import DECIDED, PENDING, SECTIONS, Entry
from remanent.journal.files.reading import Journal

_SHORT_LINE = 20
_MISFITS = 12
_OPEN_SHARE = 0.6


def candidates(journal: Journal, budget: int) -> list[Entry]:
    """Of each section, more of the newest than could fit."""
    most = 30 + budget // _SHORT_LINE
    return [entry for section in SECTIONS for entry in islice(journal.standing(section), most)]


def _days_between(earlier: str, later: str) -> int:
    try:
        return max((date.fromisoformat(later) - date.fromisoformat(earlier)).days, 0)
    except ValueError:  # a person's line may have no date
        return 0


def by_worth(entries: list[Entry]) -> list[Entry]:
    """A line's weight fades with its age, counted from the journal's last day. A decision's fades only so far."""
    today = date.today().isoformat()
    latest = max((entry.day for entry in entries if entry.day <= today), default=today)
    sessions = sorted({(entry.day, entry.time, entry.session) for entry in entries if entry.session})
    last_session = sessions[-1][2] if sessions else None

    def worth(entry: Entry) -> float:
        fading = log2(1 + _days_between(entry.day, latest)) + 0.5 * (entry.session != last_session)
        return entry.weight - (min(fading / 2, 2.5) if entry.section in (DECIDED, PENDING) else fading)

    return sorted(entries, key=worth, reverse=True)


def fill(ranked: list[Entry], room: int, cost: Callable[[Entry, list[Entry]], int]) -> list[Entry]:
    """Open work first, though it leaves some room for what explains it. `cost` is also given what is chosen so far."""
    chosen: list[Entry] = []

    def take(entries: Iterable[Entry], room: int) -> int:
        spent = misfits = 0
        for entry in entries:
            if spent + (price := cost(entry, chosen)) <= room:
                chosen.append(entry)
                spent += price
            elif (misfits := misfits + 1) >= _MISFITS:
                break
        return spent

    still_open = [entry for entry in ranked if entry.section == PENDING]
    room -= take(still_open[:1], room)
    room -= take(still_open[1:], int(room * _OPEN_SHARE))
    taken = set(chosen)
    take((entry for entry in ranked if entry not in taken), room)
    return chosen
