"""Which of an exchange's points are not worth a line."""

import re

from remanent.journal.entries import DECIDED, DONE, ENCOUNTERED, PENDING, TOOLS
from remanent.journal.matching import words
from remanent.journal.prose import Point

_MOST_LINES = 24
_MOST_PLAIN = 5


def trimmed(points: list[Point], *, is_work: bool) -> list[Point]:
    """Those that are left out lose their section. Plain talk counts only beside work."""
    is_work = is_work or any(map(_shows_work, points))
    reports = [point for point in points if point.section == DONE and point.speaker == "assistant"]
    kept, plain = [], 0
    for point in points:
        is_worthwhile = bool(point.section) and not _says_too_little(point) and not _is_met(point, reports)
        if is_worthwhile and point.kind in ("plain", "request"):
            plain += point.speaker != "user"
            is_worthwhile = is_work and plain <= _MOST_PLAIN
        kept.append(point if is_worthwhile else point._replace(section=None))
    ranked = sorted((point for point in kept if point.section), key=lambda point: -point.weight)
    surplus = {point for point in ranked[_MOST_LINES:] if point.section == ENCOUNTERED or point.weight < 3}
    return [point._replace(section=None) if point in surplus else point for point in kept]


def _shows_work(point: Point) -> bool:
    does_more_than_ask = point.speaker == "user" and point.kind not in ("skip", "courtesy")
    return does_more_than_ask or point.section in (DONE, PENDING, DECIDED) or point.weight > 3


def _says_too_little(point: Point) -> bool:
    is_concrete = point.weight > 3 or re.search(r"[\d`]", point.text)
    least = {DONE: 2, ENCOUNTERED: 2 if is_concrete else 4}.get(point.section or "", 1)
    return point.speaker != TOOLS and len(words(point.text)) < least and point.text.isascii()


def _is_met(point: Point, reports: list[Point]) -> bool:
    """The report that the coupon field was added says all that the request for it did."""
    is_request = point.kind == "request" and point.section == ENCOUNTERED
    return is_request and any(frozenset() < words(point.text) <= words(report.text) for report in reports)
