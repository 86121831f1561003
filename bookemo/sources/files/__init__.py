"""The one reader of users' tables: CSV, TSV, JSON, JSON lines, Parquet and xlsx."""

from collections.abc import Callable
from pathlib import Path

from bookemo.errors import InputError
from bookemo.sources.files.streams import read_start
from bookemo.sources.files.table_file import Row, TableFile, column_key

__all__ = ["Row", "TableFile", "column_key", "open_table", "open_tables", "suffix_of"]

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx")


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_tables(
    path: Path,
    *,
    is_known: Callable[[str], bool],
    encoding: str | None = None,
    keep_blank: bool = False,
) -> list[TableFile]:
    """The file's table, or a workbook's tables, the likeliest first.

    The header is the early row with most names that `is_known` accepts, given their `column_key`.
    With `keep_blank`, the blank rows that stand between others are given too.
    """
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Name a file, since it is read more than once.")
    start = read_start(path)
    if start.startswith(b"PAR1") or suffix_of(path) == ".parquet":
        from bookemo.sources.files.parquet import open_parquet

        return [open_parquet(path)]
    if start.startswith(b"PK\x03\x04") and suffix_of(path) != ".zip":
        from bookemo.sources.files.workbook import open_sheets

        return open_sheets(path, is_known, keep_blank=keep_blank)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise InputError(
            f"{path} is an archive, .xls or PDF. Unpack it, or save it as CSV or xlsx."
        )
    is_json = start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b'{"', b"[{"))
    if is_json or suffix_of(path) in (".json", ".jsonl", ".ndjson"):
        from bookemo.sources.files.json_records import open_json

        return [open_json(path, is_known, encoding)]
    from bookemo.sources.files.delimited import open_delimited

    return [open_delimited(path, is_known, encoding, keep_blank=keep_blank)]


def open_table(
    path: Path,
    *,
    is_known: Callable[[str], bool],
    encoding: str | None = None,
    keep_blank: bool = False,
) -> TableFile:
    """As `open_tables`, for a command that reads one table."""
    first, *others = open_tables(path, is_known=is_known, encoding=encoding, keep_blank=keep_blank)
    if any(other.columns == first.columns for other in others):
        raise InputError(
            f"{path} has several sheets with the same columns. Keep one, or join them."
        )
    return first
