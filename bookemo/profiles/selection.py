"""Choose reviews by date, source and disclosure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from bookemo.errors import InputError
from bookemo.lake.store import Shard, Store
from bookemo.tables.catalog import RATINGS, REVIEWS
from bookemo.tables.table import Table

_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:[-/.](\d\d?))?")


@dataclass(frozen=True)
class Selection:
    """The default is every review. A review without a date is outside any period."""

    #: The first and the last day, in UTC, both included.
    since: date | None = None
    until: date | None = None
    sources: tuple[str, ...] = ()
    advance_copies: bool = True

    @property
    def columns(self) -> tuple[str, ...]:
        """Those of `reviews` that `keeps` needs."""
        return () if self == EVERYTHING else ("written_at", "is_advance_copy")

    def shards(self, store: Store, table: Table = REVIEWS) -> list[Shard]:
        return [s for s in store.shards(table) if not self.sources or s.source in self.sources]

    def keeps(self, rows: pa.Table) -> pa.Table:
        """The chosen rows of a shard of `reviews` or `ratings`."""
        for day, compare in ((self.since, pc.greater_equal), (self.until, pc.less_equal)):
            if day:
                days = rows["written_at"].cast(pa.timestamp("us")).cast(pa.date32())
                rows = rows.filter(compare(days, day))
        if not self.advance_copies and "is_advance_copy" in rows.column_names:
            rows = rows.filter(pc.invert(rows["is_advance_copy"].fill_null(False)))
        return rows

    def __str__(self) -> str:
        parts = [
            self.since and f"since {self.since}",
            self.until and f"until {self.until}",
            self.sources and f"from {' or '.join(self.sources)}",
            not self.advance_copies and "without advance copies",
        ]
        return ", ".join(str(part) for part in parts if part)


EVERYTHING = Selection()


def select(
    store: Store,
    since: str | date | None = None,
    until: str | date | None = None,
    source: str | Sequence[str] | None = None,
    advance_copies: bool = True,
) -> Selection:
    """A selection from what a user typed. A year or a month stands for the whole of it."""
    first = _days("since", since)[0] if since else None
    last = _days("until", until)[1] if until else None
    if first and last and first > last:
        raise InputError(f"--since {first} is after --until {last}. Swap them.")
    names = [source] if isinstance(source, str) else source or ()
    return Selection(first, last, tuple(_source(store, name) for name in names), advance_copies)


def _days(option: str, value: str | date) -> tuple[date, date]:
    from bookemo.sources.dates import AmbiguousDateError, parse_date

    text = str(value).strip()
    try:
        if match := _YEAR_OR_MONTH.fullmatch(text):
            year, month = int(match[1]), int(match[2] or 12)
            after = date(year + month // 12, month % 12 + 1, 1)
            return date(year, int(match[2] or 1), 1), after - timedelta(days=1)
        moment: datetime = parse_date(text).astimezone(UTC)
    except ValueError as error:
        fault = "could be day or month first" if type(error) is AmbiguousDateError else "is no date"
        raise InputError(
            f"--{option} {text!r} {fault}. Write it as 2024-03-31, 2024-03 or 2024."
        ) from None
    return moment.date(), moment.date()


def _source(store: Store, name: str) -> str:
    from bookemo.sources.ids import source_name

    known = sorted({shard.source for table in (REVIEWS, RATINGS) for shard in store.shards(table)})
    if (source := name if name in known else source_name(name)) not in known:
        raise InputError(
            f"The lake has no source {name!r}. Choose from: {', '.join(known[:20]) or 'none yet'}."
        )
    return source
