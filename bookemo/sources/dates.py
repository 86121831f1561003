"""Read dates in any usual spelling, without guessing which of two numbers is the day."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Literal

from dateutil import parser

DateOrder = Literal["dmy", "mdy"]

_TWO_NUMBERS = re.compile(
    r"(?<![\d:/.-])(\d{1,2}) ?([-/. ]) ?(\d{1,2})[-/., ']+(?:\d{4}|\d{2})(?![\d:])"
)
# UCSD's dumps have millions of these, and dateutil is slow.
_UCSD = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d) ([+-]\d{4}) (\d{4})")
_MONTHS = {names[0]: f"{at:02}" for at, names in enumerate(parser.parserinfo.MONTHS, 1)}
_EARLIEST, _LATEST = datetime(1800, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)
_SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_DATE_LIMIT = 64


class AmbiguousDateError(ValueError):
    """A date such as 01/02/2024, in a column of unknown order."""


def order_shown(values: Iterable[str | None]) -> DateOrder | None:
    """The order that a column's unambiguous dates prove, if they agree on one."""
    orders: set[DateOrder] = set()
    for value in values:
        if value and (match := _TWO_NUMBERS.search(value[:_DATE_LIMIT])):
            first, second = int(match[1]), int(match[3])
            if (first > 12) != (second > 12):
                orders.add("dmy" if first > 12 else "mdy")
    return orders.pop() if len(orders) == 1 else None


def parse_date(value: str, order: DateOrder | None = None) -> datetime:
    """The moment in UTC; a date without a zone is taken to be in UTC."""
    if len(value) > _DATE_LIMIT:
        raise ValueError(value)
    value = unicodedata.normalize("NFKC", value)
    try:
        moment = _from_number(value) or _from_words(value, order)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (OSError, ArithmeticError, TypeError, IndexError):
        raise ValueError(value) from None
    if not _EARLIEST <= moment < _LATEST:
        raise ValueError(value)
    return moment


def _from_number(value: str) -> datetime | None:
    if not value.replace(".", "", 1).isdecimal():
        return None
    number, digits = float(value), len(value.partition(".")[0])
    if digits == 5:
        return _SPREADSHEET_DAY_ZERO + timedelta(seconds=round(number * 86_400))
    if digits == 8:
        return datetime.strptime(value[:8], "%Y%m%d")
    if digits in (9, 10, 12, 13):
        return datetime.fromtimestamp(number / (1000 if digits > 10 else 1), UTC)
    raise ValueError(value)


def _from_words(value: str, order: DateOrder | None) -> datetime:
    if value[3:4] == " " and (match := _UCSD.fullmatch(value)) and (month := _MONTHS.get(match[1])):
        value = f"{match[5]}-{month}-{match[2]}T{match[3]}{match[4]}"
    try:
        return datetime.fromisoformat(value)
    except ValueError:
        pass
    is_day_first = False
    if not re.match(r"\d{4}\D", value) and (match := _TWO_NUMBERS.search(value)):
        order = order_shown([value]) or order
        if order is None and int(match[1]) != int(match[3]):
            raise AmbiguousDateError(value)
        is_day_first = order == "dmy"
    elif not re.search(r"^\D*\d{4}\D|[A-Za-z]{3}", value):
        raise ValueError(value)  # numbers in some other pattern, whose order dateutil would guess
    read = partial(parser.parse, value, dayfirst=is_day_first, fuzzy=True, tzinfos=_zone)
    moment = read(default=datetime(2000, 1, 1))
    # dateutil fills what is missing from its default, so a second default shows a partial date.
    may_be_partial = moment.year == 2000 or 1 in (moment.month, moment.day)
    if may_be_partial and moment != read(default=datetime(2004, 3, 2)):
        raise ValueError(value)
    return moment


def _zone(name: str | None, offset: int | None) -> int | None:
    return _ZONES[name] * 3600 if name in _ZONES else offset
