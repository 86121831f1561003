"""Find the files under the given paths, and stage what they hold."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bookemo.errors import BookemoError, InputError
from bookemo.sources.dates import order_shown, parse_date
from bookemo.sources.files import TABLE_SUFFIXES, TableFile, column_key, open_tables, suffix_of
from bookemo.sources.files.streams import open_text
from bookemo.sources.ids import Origin, source_name
from bookemo.sources.mapping import FIELDS, ImportOptions, Layout, choose_layout
from bookemo.sources.records import Mention
from bookemo.sources.rows import RowReader, named_book
from bookemo.sources.staging import Staging
from bookemo.sources.titles import title_key
from bookemo.sources.values import parse_words, trim
from bookemo.tables.columns import Reason

_PAGE_SUFFIXES = (".html", ".htm")
_PROGRESS_ROWS = 10_000


class InputFile(NamedTuple):
    path: Path
    #: The file or folder that the user named.
    root: Path


@dataclass
class Reading:
    """What became of the files."""

    #: How the files were understood, with the number of files read that way.
    layouts: Counter[str] = field(default_factory=Counter)
    #: For each field, the values that could not be read and became null.
    unreadable: Counter[str] = field(default_factory=Counter)
    read: list[Path] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def in_words(self) -> list[str]:
        read = [
            f"{count:,} file{'s' * (count > 1)} of {layout}"
            for layout, count in self.layouts.items()
        ]
        more = [f"…and {len(read) - 10:,} more layouts."] if len(read) > 10 else []
        return [*read[:10], *more, *self.notes]


def find_files(roots: Iterable[Path], reading: Reading) -> Iterator[InputFile]:
    for root in (path.expanduser().absolute() for path in roots):
        if root.is_file():
            yield InputFile(root, root)
        elif not root.is_dir():
            reading.refusals.append(f"{root} is not a file or folder.")
        else:
            paths = [path for path in sorted(root.rglob("*")) if _is_visible(path, root)]
            others = [path for path in paths if not _is_input(path)]
            if others:
                reading.notes.append(
                    f"Passed over {len(others)} files of other kinds, such as {others[0]}."
                )
            if len(others) == len(paths):
                reading.refusals.append(f"{root} holds no CSV, JSON, Parquet or xlsx file.")
            yield from (InputFile(path, root) for path in paths if _is_input(path))


def _is_visible(path: Path, root: Path) -> bool:
    parts = path.parts[len(root.parts) :]
    return not any(part.startswith((".", "~$", "__MACOSX")) for part in parts) and path.is_file()


def _is_input(path: Path) -> bool:
    return suffix_of(path) in (*TABLE_SUFFIXES, *_PAGE_SUFFIXES) and _stem(path).lower() != "readme"


def _stem(path: Path) -> str:
    return Path(path.name[:-3] if path.name.lower().endswith(".gz") else path.name).stem


def read_files(
    files: Iterable[InputFile],
    options: ImportOptions,
    staging: Staging | None,
    reading: Reading,
    on_progress: Callable[[], None] = lambda: None,
) -> None:
    """Stage each file whole, or refuse it whole. With no staging, only find each file's layout."""
    for file in files:
        try:
            if suffix_of(file.path) in _PAGE_SUFFIXES:
                _read_page(file.path, options, staging)
                reading.layouts["saved Goodreads book pages"] += 1
            else:
                _read_tables(file, options, staging, reading, on_progress)
        except BookemoError as error:
            named = str(error) if str(file.path) in str(error) else f"{file.path}: {error}"
            reading.refusals.append(named)
        else:
            reading.read.append(file.path)


def _read_page(path: Path, options: ImportOptions, staging: Staging | None) -> None:
    from bookemo.sources.web.book_page import parse_book_page

    with open_text(path, options.encoding) as file:
        page = parse_book_page(file.read())
    if staging:
        staging.add_book("goodreads", page.mention, page.reviews, str(path))


def _read_tables(
    file: InputFile,
    options: ImportOptions,
    staging: Staging | None,
    reading: Reading,
    on_progress: Callable[[], None],
) -> None:
    name = _stem(file.path).replace("_", " ") if options.book_per_file else options.book
    book = named_book(name, options.author) if name else None
    tables = open_tables(file.path, is_known=options.is_known, encoding=options.encoding)
    tables = [table for table in tables if not table.is_void]
    for table, layout in [(table, choose_layout(table, options)) for table in tables]:
        origin = _origin(file, table, layout, options)
        if staging:
            with staging.all_or_nothing(table.name):
                if layout.kind == "authors":
                    _stage_authors(table, layout, staging)
                else:
                    rows = RowReader(table, layout, options, book)
                    reader = _library_owner(table, layout) if layout.is_library else None
                    _stage_rows(rows, layout, origin, reader, staging, on_progress)
                    _report_late_columns(table, layout, reading)
                    reading.unreadable += rows.unreadable
        reading.notes += [note for note in layout.notes if note not in reading.notes]
        reading.layouts[_describe(layout, origin)] += 1


def _report_late_columns(table: TableFile, layout: Layout, reading: Reading) -> None:
    if not (late := sorted(table.late_columns)):
        return
    message = (
        f"{table.name} has {', '.join(late)} only far from its start, which was not read. "
        "Move a record with every key to the top."
    )
    if "text" not in layout.columns and any(column_key(key) in FIELDS["text"] for key in late):
        raise InputError(message)
    reading.notes.append(message)


def _origin(file: InputFile, table: TableFile, layout: Layout, options: ImportOptions) -> Origin:
    is_folder = file.root != file.path
    name = file.root.resolve().name if is_folder else _stem(file.path)
    source = source_name(options.source or layout.issuer or name)
    within = table.name[len(str(file.root)) :]  # the path in the folder, and the sheet
    scope = None if layout.issuer else ("" if options.source else within)
    return Origin(source, layout.issuer or source, table.name, scope, layout.is_library)


def _describe(layout: Layout, origin: Origin) -> str:
    columns = ", ".join(f"{name}={column}" for name, column in layout.columns.items())
    known = f" ({layout.format})" if layout.format else ""
    return f"{layout.kind}{known} from the source {origin.source}: {columns}"


def _stage_rows(
    rows: RowReader,
    layout: Layout,
    origin: Origin,
    reader: str | None,
    staging: Staging,
    on_progress: Callable[[], None],
) -> None:
    for number, (row, mention, review) in enumerate(rows, 1):
        review.reader = review.reader or reader
        if row.fault:
            staging.reject(origin, row.line, Reason.MALFORMED, row.fault, Mention(), review)
        elif layout.kind == "books" and mention.names_a_book:
            staging.add_mention(origin, mention)
        else:
            staging.add_review(origin, row.line, mention, review)
        if not number % _PROGRESS_ROWS:
            on_progress()


def _stage_authors(table: TableFile, layout: Layout, staging: Staging) -> None:
    for row in table.rows(list(layout.columns.values())):
        author_id, name = map(trim, row.cells or (None, None))
        if not author_id or not name:
            detail = row.fault or "it names no author"
            reject = {"file": table.name, "line": row.line, "detail": detail}
            staging.rejects.append(reject | {"reason": Reason.MALFORMED.value})
        else:
            staging.authors.append((author_id.removesuffix(".0"), parse_words(name)))


def _library_owner(table: TableFile, layout: Layout) -> str:
    """Stands for the reader of an export, which names nobody: the first book that they shelved.

    A later export of theirs has the same one, and another reader's does not, whatever the files
    are called.
    """
    added = [column for column in table.columns if column_key(column) == "dateadded"]
    if "title" not in layout.columns:
        raise InputError(f"{table.name} is a library export, which needs its title column.")
    rows = table.rows([layout.columns["title"], *added[:1]])
    books = [
        (title_key(row.cells[0]), trim(row.cells[-1])) for row in rows if row.cells and row.cells[0]
    ]
    order, shelved = order_shown(day for _, day in books), []
    for title, day in books:
        with suppress(ValueError):  # a spreadsheet may have spelled the dates anew
            shelved.append((str(parse_date(day or "", order).date()), title))
    return repr(min(shelved or [("", title) for title, _ in books], default=None))
