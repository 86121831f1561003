"""The research commands' tables, in which whatever a user or a reviewer wrote stays text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from bookemo.cli.output import inert

if TYPE_CHECKING:
    from bookemo.evaluation.agreement import Agreement
    from bookemo.evaluation.comparison import Result
    from bookemo.evaluation.metrics import Estimate

_EXCERPT_LENGTH = 200
_LISTED_ITEM_COUNT = 20
#: A wider confusion matrix no longer fits a terminal.
_MAX_MATRIX_LABELS = 10


def results_table(results: Sequence["Result"]) -> Group:
    details, count = results[0].details, results[0].example_count
    tested = f"{count:,} held-out examples"
    if "reaction" in details:
        tested = f"{details['reaction']}: yes in {details['yes_count']:,} of {count:,}"
    return _table(
        f"{tested}; per cent, with 95% intervals",
        ["method", "accuracy", "precision", "recall", "F1", "text/s"],
        ([r.method, *_figures(r), _speed(r.texts_per_second)] for r in results),
    )


def evaluation_tables(results: Sequence["Result"], *, details: bool) -> Iterator[RenderableType]:
    for reaction, group in groupby(results, lambda result: result.details.get("reaction")):
        ranked = list(group)
        yield results_table(ranked)
        if "rules" in ranked[0].details:
            yield from (rules for result in ranked for rules in _rules(result))
        elif details or not reaction:
            for result in ranked if details else ranked[:1]:
                yield from _mistakes(result)


def _mistakes(result: "Result") -> Iterator[RenderableType]:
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


def _rules(result: "Result") -> Iterator[RenderableType]:
    if lines := result.details["rules"]:
        title = Text(f"Rules of {result.method}, by the words in a description", style="bold")
        yield Group(title, Text(inert("\n".join(lines))))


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


def richness_lines(reviews: Sequence[dict[str, Any]]) -> Iterator[str]:
    for review in reviews:
        yield (
            f"{review['richness']:.2f}  {review['title'] or review['book_id']}, review "
            f"{review['review_id']}: {review['absorbed_count']} of {review['sentence_count']} "
            f"sentences, on {', '.join(review['dimensions'])}"
        )
        if review["has_text"]:
            yield f"      {_excerpt(review['quote'] or '(They may be spoilers.)')}"


def _excerpt(text: str) -> str:
    return shorten(text, _EXCERPT_LENGTH, placeholder=" …")


def _figures(result: "Result") -> list[str]:
    return list(map(_interval, (result.accuracy, result.precision, result.recall, result.f1)))


def _speed(rate: float) -> str:
    return ">1M" if rate > 1e6 else f"{rate / 1000:.0f}k" if rate >= 1e4 else f"{rate:,.0f}"


def _interval(estimate: "Estimate") -> str:
    value = f"{100 * estimate.value:.1f}".replace("100.0", "100")
    return f"{value} {100 * estimate.low:.0f}-{100 * estimate.high:.0f}"


def _cell(value: object) -> Text:
    return Text(
        inert(f"{value:.2f}" if isinstance(value, float) else "-" if value is None else str(value))
    )


def _table(
    title: str, headers: Sequence[str], rows: Iterable[Iterable[object]], *, text_columns: int = 1
) -> Group:
    table = Table(box=None, pad_edge=False)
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
    return Group(Text(inert(title), style="bold"), table, "")
