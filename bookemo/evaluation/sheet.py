"""Draw a sheet of sentences for raters to label, without showing them what the model thinks."""

import csv
import io
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from bookemo.errors import InputError
from bookemo.evaluation.label_files import is_blank_sheet
from bookemo.evaluation.lake_reviews import review_texts
from bookemo.lake.sql import query
from bookemo.lake.store import Store
from bookemo.tables.catalog import REVIEW_SCORES, SENTENCE_REACTIONS
from bookemo.text.sentences import sentence_spans
from bookemo.text.spreadsheet import escape_cell

#: One sentence in this many has no predicted reaction, so that the model's misses can be found.
_PLAIN_EVERY = 3
#: A shorter scrap cannot be judged alone.
_MIN_WORD_COUNT = 3
_TEXT_COLUMN_WIDTH = 100
#: What a workbook cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\ufffe\uffff]")


class Sentence(NamedTuple):
    item: str
    text: str


def draw_sentences(store: Store, size: int, seed: int) -> list[Sentence]:
    """Equally many for each predicted reaction and a third with none, as far as the lake has
    them, in shuffled order. The draw depends on the seed and on the reviews, not on their order.
    """
    strata = _strata(store, size, seed)
    plain = iter(strata.pop("", []))
    reacting = _in_turns([iter(sentences) for sentences in strata.values()])
    chosen: dict[str, Sentence] = {}
    while len(chosen) < size:
        order = (reacting, plain) if len(chosen) % _PLAIN_EVERY else (plain, reacting)
        sentence = next(order[0], None) or next(order[1], None)
        if sentence is None:
            break
        chosen.setdefault(sentence.text, sentence)
    if not chosen:
        raise InputError(
            f"The lake {store.location} has no scored English sentences. Import some reviews first."
        )
    return random.Random(seed).sample(list(chosen.values()), len(chosen))


def sheet_rows(sentences: Sequence[Sentence], raters: Sequence[str]) -> list[dict[str, str]]:
    """A block of rows for each rater. With no raters, one block with the name left blank."""
    return [
        {"item": item, "rater": rater, "text": text, "label": ""}
        for rater in dict.fromkeys(raters or [""])
        for item, text in sentences
    ]


def sheet_csv(rows: Sequence[dict[str, str]]) -> str:
    sheet = io.StringIO()
    # All in quotes, so that no spreadsheet starts a new cell, and so a formula, at a semicolon.
    writer = csv.writer(sheet, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows(_cells(rows))
    return sheet.getvalue()


def write_sheet(path: Path, rows: Sequence[dict[str, str]]) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{path} is not a name for a sheet. End it in .csv or .xlsx.")
    if path.exists() and path.stat().st_size and not is_blank_sheet(path):
        raise InputError(f"{path} exists, and is not a blank sheet. Choose another --out.")
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".csv":
        path.write_text(sheet_csv(rows), "utf-8-sig")  # Excel needs the mark to read UTF-8
        return
    from openpyxl import Workbook

    workbook = Workbook(write_only=True)
    worksheet = workbook.create_sheet()
    worksheet.column_dimensions["C"].width = _TEXT_COLUMN_WIDTH
    for cells in _cells(rows):
        worksheet.append(cells)
    workbook.save(path)


def _cells(rows: Sequence[dict[str, str]]) -> Iterator[list[str]]:
    yield list(rows[0])
    for row in rows:
        yield [escape_cell(_UNPRINTABLE.sub(" ", cell)) for cell in row.values()]


def _strata(store: Store, size: int, seed: int) -> dict[str, list[Sentence]]:
    """Up to `size` shuffled sentences for each reaction, and under "" some with no reaction."""
    columns = ["review_id", "reaction", "start", "end"]
    reacting = query(
        f"""SELECT reaction, min_by({{review_id: review_id, start: start, stop: "end"}},
                md5(concat_ws(' ', {seed:d}, review_id, start, reaction)), {size:d}) AS sentences
            FROM found GROUP BY reaction ORDER BY md5(concat({seed:d}, reaction))""",
        found=store.scan(SENTENCE_REACTIONS, columns),
    ).to_pylist()
    plain_ids = query(
        f"""SELECT review_id FROM scores WHERE sentiment IS NOT NULL
            ORDER BY md5(concat({seed:d}, review_id)) LIMIT {size:d}""",
        scores=store.scan(REVIEW_SCORES, ["review_id", "sentiment"]),
    )["review_id"].to_pylist()
    spans = {
        row["reaction"]: [tuple(span.values()) for span in row["sentences"]] for row in reacting
    }
    reacting_ids = [review_id for stratum in spans.values() for review_id, _, _ in stratum]
    texts = review_texts(store, [*plain_ids, *reacting_ids])

    taken = defaultdict(list)
    is_plain_review = pc.field("review_id").isin(pa.array(plain_ids, pa.string()))
    for row in store.read(SENTENCE_REACTIONS, columns, is_plain_review).to_pylist():
        taken[row["review_id"]].append((row["start"], row["end"]))
    spans[""] = [
        (review_id, start, end)
        for review_id in plain_ids
        for start, end in sentence_spans(texts.get(review_id, ""))
        if not any(start < stop and begin < end for begin, stop in taken[review_id])
    ]
    random.Random(seed).shuffle(spans[""])
    return {
        # The item starts with a letter, or a spreadsheet might take it for a number.
        name: [
            Sentence(f"s-{review_id}-{start}", " ".join(words))
            for review_id, start, end in stratum
            if len(words := texts.get(review_id, "")[start:end].split()) >= _MIN_WORD_COUNT
        ]
        for name, stratum in spans.items()
    }


def _in_turns(strata: list[Iterator[Sentence]]) -> Iterator[Sentence]:
    while turn := [sentence for stratum in strata if (sentence := next(stratum, None))]:
        yield from turn
