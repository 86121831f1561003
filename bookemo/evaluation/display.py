"""Results as tables for a terminal. Whatever a user or a reviewer wrote is shown as plain text."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from bookemo.evaluation.agreement import Agreement
    from bookemo.evaluation.comparison import Result
    from bookemo.evaluation.metrics import Estimate

_EXCERPT_LENGTH = 200
_LISTED_ITEM_COUNT = 20
#: A wider confusion matrix no longer fits a terminal.
_MAX_MATRIX_LABELS = 10


def results_table(results: Sequence["Result"]) -> Table:
    return _table(
        f"{results[0].example_count:,} held-out examples; per cent, with 95% intervals",
        ["method", "accuracy", "precision", "recall", "F1", "texts/s"],
        ([r.method, *_figures(r), f"{r.texts_per_second:,.0f}"] for r in results),
    )


def by_label_table(results: Sequence["Result"]) -> Table:
    return _table(
        "Each label as a yes-or-no question; per cent, with 95% intervals",
        ["label (yes)", "method", "accuracy", "precision", "recall", "F1"],
        (
            [
                ""
                if at and results[at - 1].details["reaction"] == result.details["reaction"]
                else f"{result.details['reaction']} ({result.details['yes_count']})",
                result.method,
                *_figures(result),
            ]
            for at, result in enumerate(results)
        ),
        text_columns=2,
    )


def mistakes(result: "Result") -> Iterator[RenderableType]:
    details = result.details
    labels, confusion = details["labels"], details["confusion"]
    subject = result.method + (f" on {details['reaction']}" if "reaction" in details else "")
    if len(labels) <= _MAX_MATRIX_LABELS:
        rows = (
            [label, *(f"{n:,}" for n in row)] for label, row in zip(labels, confusion, strict=True)
        )
        yield _table(f"Confusion matrix of {subject}", ["label \\ predicted", *labels], rows)
    else:
        cells = [
            (n, a, b) for a, row in enumerate(confusion) for b, n in enumerate(row) if a != b and n
        ]
        rows = (
            [labels[a], labels[b], n]
            for n, a, b in sorted(cells, reverse=True)[:_LISTED_ITEM_COUNT]
        )
        yield _table(
            f"Commonest confusions of {subject}",
            ["label", "predicted", "texts"],
            rows,
            text_columns=2,
        )
    if errors := details["worst_errors"]:
        rows = ([e["label"], e["predicted"], _excerpt(e["text"])] for e in errors)
        yield _table(
            f"Worst errors of {subject}", ["label", "predicted", "text"], rows, text_columns=3
        )


def rules(result: "Result") -> Iterator[RenderableType]:
    if lines := result.details["rules"]:
        yield Text(f"Rules of {result.method}, by the words in a description", style="bold")
        yield Text("\n".join(map(plain, lines)))


def agreement_tables(agreement: "Agreement") -> Iterator[RenderableType]:
    overall = {
        "cohen_kappa": agreement.cohen_kappa,
        "krippendorff_alpha": agreement.krippendorff_alpha,
    }
    rows: list[dict[str, Any]] = [{"label": "(all labels)", "count": "", **overall}]
    if agreement.any_label:
        rows.append({"label": "(any label, or none)", "count": "", **agreement.any_label})
    yield _table(
        f"Agreement of {agreement.rater_count} raters on {agreement.item_count:,} items",
        ["label", "times given", "Cohen's kappa", "Krippendorff's alpha"],
        (row.values() for row in rows + agreement.by_label),
    )
    yield _table(
        "Each rater's mean kappa with the others",
        ["rater", "items", "Cohen's kappa"],
        (row.values() for row in agreement.by_rater),
    )
    settled_count = sum(item["label"] is not None for item in agreement.majority)
    is_cut = agreement.item_count > _LISTED_ITEM_COUNT
    yield _table(
        f"{settled_count:,} items have a majority label" + ("; --json lists them all" * is_cut),
        ["item", "majority label", "raters"],
        (row.values() for row in agreement.majority[:_LISTED_ITEM_COUNT]),
        text_columns=2,
    )


def richness_table(reviews: Sequence[dict[str, Any]]) -> Table:
    return _table(
        "Reviews richest in absorption",
        ["review", "book", "clearest sentence", "absorbed sentences", "richness"],
        (
            [
                review["review_id"],
                review["title"] or review["book_id"],
                review["quote"] or "(a spoiler)",
                f"{review['absorbed_count']} of {review['sentence_count']}",
                review["richness"],
            ]
            for review in reviews
        ),
        text_columns=3,
    )


def plain(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _excerpt(text: str) -> str:
    return shorten(text, _EXCERPT_LENGTH, placeholder=" …")


def _figures(result: "Result") -> list[str]:
    return list(map(_interval, (result.accuracy, result.precision, result.recall, result.f1)))


def _interval(estimate: "Estimate") -> str:
    return f"{100 * estimate.value:.1f} {100 * estimate.low:.0f}-{100 * estimate.high:.0f}"


def _cell(value: object) -> Text:
    return Text(
        plain(f"{value:.2f}" if isinstance(value, float) else "-" if value is None else str(value))
    )


def _table(
    title: str, headers: Sequence[str], rows: Iterable[Iterable[object]], *, text_columns: int = 1
) -> Table:
    table = Table(
        title=Text(plain(title), style="bold"), title_justify="left", box=box.SIMPLE_HEAD,
        min_width=len(title), pad_edge=False, collapse_padding=True,
    )  # fmt: skip
    for at, header in enumerate(headers):
        is_text = at < text_columns
        table.add_column(
            _cell(header),
            justify="left" if is_text else "right",
            overflow="fold",
            no_wrap=not is_text,
        )
    for row in rows:
        table.add_row(*map(_cell, row))
    return table
