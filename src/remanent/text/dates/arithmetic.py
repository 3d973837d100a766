"""Stretches of the calendar, as their first and last days."""

from datetime import date, timedelta

from remanent.text.dates import english

Days = tuple[date, date]
_DAY = timedelta(1)


def whole_months(year: int, month: int, count: int = 1) -> Days:
    """`count` whole months; `month` may run past either end of the year."""
    first_year, first = divmod(year * 12 + month - 1, 12)
    last_year, last = divmod(year * 12 + month + count - 2, 12)
    end = date(last_year, 12, 31) if last == 11 else date(last_year, last + 2, 1) - _DAY
    return date(first_year, first + 1, 1), end


def calendar_unit(unit: str, day: date, step: int) -> Days:
    """The week, weekend, month, quarter or year that is `step` away from the one around `day`."""
    if size := english.UNIT_MONTHS.get(unit):
        return whole_months(day.year, day.month - (day.month - 1) % size + step * size, size)
    monday = day + timedelta(7 * step - day.weekday())
    return monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6)


def weekday_from(day: date, weekday: int, direction: int) -> date:
    """The first such weekday met going from `day`, itself included."""
    return day + timedelta(direction * (direction * (weekday - day.weekday()) % 7))


def window(day: date, direction: int, least: float, most: float, unit: str) -> Days:
    """The days some units from `day`, give or take half a unit, because people round."""
    size = english.UNIT_DAYS[unit]
    if unit.startswith("weekend"):
        near, far = (calendar_unit("weekend", day, direction * round(count)) for count in (least, most))
        return min(near + far), max(near + far)
    slack = size // 2
    ends = [day + timedelta(direction * days) for days in (round(least * size) - slack, round(most * size) + slack)]
    return min(ends), max(ends)


def portion(days: Days, index: int, parts: int) -> Days:
    start, end = days
    length = (end - start).days + 1
    months = (end.year - start.year) * 12 + end.month - start.month + 1
    if start.day == 1 and length > 31 and months % parts == 0:
        return whole_months(start.year, start.month + index * months // parts, months // parts)
    first = index * length // parts
    return start + timedelta(first), start + timedelta(max(first, (index + 1) * length // parts - 1))


def nth(unit: str, number: int, days: Days) -> Days:
    """The first, second... (or, for -1, the last) half, quarter, month, week, weekend or weekday of `days`."""
    start, end = days
    if parts := {"half": 2, "quarter": 4, "month": max(1, round((end - start).days / 30.44))}.get(unit):
        first, last = portion(days, parts - 1 if number < 0 else number - 1, parts)
    elif unit in ("day", "week"):
        size = timedelta(english.UNIT_DAYS[unit])
        first = end - (size - _DAY) if number < 0 else start + size * (number - 1)
        last = min(end, first + (size - _DAY))
    else:
        weekday = english.WEEKDAYS.get(unit, 5)
        first = weekday_from(end, weekday, -1) if number < 0 else weekday_from(start, weekday, 1)
        first += timedelta(7 * max(0, number - 1))
        last = first + _DAY if unit == "weekend" else first
    if first > end:
        raise ValueError(f"There is no {unit} number {number} between {start} and {end}.")
    return first, last
