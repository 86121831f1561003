"""Read a user's files of labels."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

from bookemo.errors import InputError
from bookemo.evaluation.judgements import Judgements
from bookemo.sources.files import column_key, open_table
from bookemo.sources.values import parse_names, trim
from bookemo.text.markup import to_plain
from bookemo.text.spreadsheet import unescape_cell

_NAMED_COLUMN_COUNT = 12
_COLUMN_OPTIONS = "Rename it, or name yours with --text-column and --label-column."


def read_labelled_texts(
    paths: Sequence[Path], text: str = "text", label: str = "label", *, encoding: str | None = None
) -> Judgements:
    """The item is the text itself, as plain as the lake would keep it."""
    judgements = Judgements(", ".join(map(str, paths)))
    blank_count = 0
    for path in paths:
        for _, (written, cell) in _read(path, (text, label), encoding, _COLUMN_OPTIONS):
            blank_count += not judgements.add(to_plain(written).text, "", cell)
    return _noting_blanks(judgements, blank_count, "text")


def read_ratings(paths: Sequence[Path], *, encoding: str | None = None) -> Judgements:
    """A file that names no rater stands for one, so each rater can return a copy of a sheet."""
    judgements = Judgements(", ".join(map(str, paths)))
    stems = Counter(path.stem for path in paths)
    raters: dict[str, str] = {}
    blank_count = 0
    for path in paths:
        remedy = "It needs item, rater and label, with a row for each rater and item."
        rows = [
            (line, [_identifier(item), _identifier(rater), cell])
            for line, (item, rater, cell) in _read(
                path, ("item", "rater", "label"), encoding, remedy
            )
        ]
        named = {rater.casefold(): rater for _, (_, rater, _) in rows if rater}
        owner = min(named.values(), default=path.stem if stems[path.stem] == 1 else str(path))
        for line, (item, rater, cell) in rows:
            place, name = f"{path}, line {line}", rater or owner
            if cell and item and not rater and len(named) > 1:
                raise InputError(f"{place} has a label but no rater. Fill in the rater column.")
            rater = raters.setdefault(name.casefold(), name)
            blank_count += not judgements.add(item, rater, cell, place)
    return _noting_blanks(judgements, blank_count, "item")


def is_blank_sheet(path: Path) -> bool:
    """Whether a file is a sheet that nobody has begun to label, and so is safe to replace."""
    try:
        return not any(
            cells[-1] for _, cells in _read(path, ("item", "rater", "text", "label"), None, "")
        )
    except InputError:
        return False


def read_genres(
    paths: Sequence[Path],
    description: str = "description",
    genres: str = "genres",
    *,
    encoding: str | None = None,
) -> dict[str, list[str]]:
    """The genres of each description that has any."""
    return {
        to_plain(text).text: list(names)
        for path in paths
        for _, (text, cell) in _read(path, (description, genres), encoding, _COLUMN_OPTIONS)
        if trim(text) and trim(cell) and (names := parse_names(cell))
    }


def _read(
    path: Path, names: Sequence[str], encoding: str | None, remedy: str
) -> Iterator[tuple[int, list[str]]]:
    keys = [column_key(name) for name in names]
    table = open_table(path, is_known=keys.__contains__, encoding=encoding)
    columns = []
    for name, key in zip(names, keys, strict=True):
        matches = [column for column in table.columns if column_key(column) == key]
        if not matches:
            found = ", ".join(repr(column[:40]) for column in table.columns[:_NAMED_COLUMN_COUNT])
            raise InputError(f"{path} has no column {name!r}, only {found or 'none'}. {remedy}")
        if len(matches) > 1:
            raise InputError(f"{path} has two columns named {name!r}. Rename one.")
        columns += matches
    for line, cells, fault in table.rows(columns):
        if fault:
            raise InputError(f"{path}, line {line}: {fault}. Mend or remove that row.")
        yield line, [unescape_cell(cell or "").strip() for cell in cells]


def _identifier(cell: str) -> str:
    """One rater's tool may have saved item 12 as "12.0"."""
    return re.sub(r"^(\d+)\.0$", r"\1", normalize("NFKC", cell))


def _noting_blanks(judgements: Judgements, blank_count: int, subject: str) -> Judgements:
    advice = "Write none where no label applies."
    if not judgements.all:
        raise InputError(f"{judgements.origin} has no row with both {subject} and label. {advice}")
    if blank_count:
        judgements.notes.append(
            f"Skipped {blank_count:,} rows with no {subject} or no label. {advice}"
        )
    return judgements
