"""Draw a book's profile, or a comparison, in the terminal."""

from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from bookemo.cli.output import console, inert
from bookemo.profiles.words import book_name

Row = dict[str, Any]

_BAR_CELLS = 16
#: The longest quotation and title that are drawn whole.
_QUOTATION_LIMIT, _TITLE_LIMIT = 300, 200
#: Every real difference is drawn, and this many of the largest others.
_NOISE_SHOWN = 3
_VERDICTS = {
    "more": ("more", "green"),
    "fewer": ("fewer", "magenta"),
    "length": ("review length", "dim"),
    "noise": ("noise", "dim"),
}


def draw_book(view: Row) -> None:
    out = console()
    _heading(out, view)
    if view["selection"]:
        out.print(_text(f"Reviews {view['selection']}", "dim"))
    if not view["out_of"]:
        return
    if view["marks"]:
        _section(out, "What sets it apart", "share of readers, 95% interval, against the usual")
    elif not view["note"]:
        out.print("\nNo reaction is clearly more common here than with other books.")
    _reactions(out, view["marks"], is_mark=True)
    if view["commonest"]:
        _section(out, "Often mentioned", "share of readers, 95% interval")
        _reactions(out, view["commonest"], is_mark=False)
    _camp(out, "Those who loved it", view["fans"])
    _camp(out, "Those who didn't", view["critics"])


def draw_comparison(comparison: Row) -> None:
    out = console()
    book, *others = comparison["books"]
    _heading(out, book)
    if comparison["selection"]:
        out.print(_text(f"Reviews {comparison['selection']}", "dim"))
    for other in others:
        out.print()
        _heading(out, other, "against ")
        rows = [row for row in comparison["differences"] if row["book_id"] == other["book_id"]]
        real = [row for row in rows if row["verdict"] in ("more", "fewer")]
        rest = [row for row in rows if row not in real and row["difference"]]
        if rows:
            out.print(_differences(book, other, real + rest[:_NOISE_SHOWN]))
            noise = sum(row["is_noise"] for row in rows)
            summary = f"{_count(len(real), 'real difference')}; {noise} within noise"
            if by_length := len(rows) - len(real) - noise:
                summary += f"; {by_length} from review length or source"
            out.print(Text(f"  {summary}.", "dim"))
    if comparison["differences"]:
        out.print(Text("\nNoise: a gap that chance could give when many are compared.", "dim"))


def _text(text: str, style: str = "", limit: int = _QUOTATION_LIMIT) -> Text:
    line = inert(" ".join(text.split()))
    return Text(line if len(line) <= limit else f"{line[: limit - 1]}…", style)


def _name(book: Row, limit: int = _TITLE_LIMIT) -> Text:
    return _text(book_name(book["book_id"], book["title"]), "bold", limit)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _heading(out: Console, book: Row, prefix: str = "") -> None:
    by = Text(" by ") + _text(", ".join(book["authors"][:3])) if book["authors"] else Text()
    out.print(Text.assemble(prefix, _name(book), by))
    facts = [
        book["mood"] and Text(book["mood"], "bold cyan"),
        book["review_count"] and Text(_count(book["review_count"], "review")),
        book["out_of"] and Text(f"{_count(book['out_of'], 'reader')} counted"),
        book["mean_stars"] and Text(f"{book['mean_stars']:.1f} stars"),
    ]
    if any(facts):
        out.print(Text(" · ").join(filter(None, facts)))
    if book["note"]:
        out.print(_text(book["note"], "yellow"))


def _section(out: Console, title: str, aside: str) -> None:
    out.print(Text.assemble("\n", (title, "bold"), (f"  {aside}", "dim")))


def _bar(share: float) -> Text:
    cells = max(1, round(share * _BAR_CELLS))
    return Text.assemble(("█" * cells, "cyan"), ("·" * (_BAR_CELLS - cells), "dim"))


def _interval(row: Row) -> str:
    return f"{row['share_low'] * 100:.0f}–{row['share_high']:.0%}"


def _reactions(out: Console, rows: list[Row], *, is_mark: bool) -> None:
    for row in rows:
        usual = f"  {row['lift']:.1f}× usual" if is_mark else ""
        _line(out, row, Text.assemble((f"{_interval(row):>8}", "dim"), usual))


def _camp(out: Console, title: str, camp: Row) -> None:
    _section(out, title, _count(camp["out_of"], "reader") if camp["out_of"] else "none so far")
    for point in camp["points"]:
        _line(out, point, Text(f"  {point['reader_count']:,} of {camp['out_of']:,}", "dim"))


def _line(out: Console, row: Row, after: Text) -> None:
    share = f"{row['share']:>5.0%}"
    out.print(Text.assemble(f"  {row['words']:<31}", _bar(row["share"]), share, after))
    if row["quotation"]:
        quotation = Text.assemble("“", _text(row["quotation"]["text"]), "”", style="italic")
        out.print(Padding(quotation, (0, 0, 0, 6), expand=False))


def _differences(book: Row, other: Row, rows: list[Row]) -> Table:
    table = Table(box=None, padding=(0, 0, 0, 2), header_style="")
    table.add_column("readers who…")
    for side in (book, other):
        table.add_column(_name(side, 13), justify="right")
    table.add_column("difference (95%)", justify="right")
    table.add_column()
    shares = [
        {row["reaction"]: row["reader_count"] / row["out_of"] for row in side["reactions"]}
        for side in (book, other)
    ]
    for row in rows:
        gap, low, high = (round(row[f"difference{end}"] * 100) for end in ("", "_low", "_high"))
        table.add_row(
            row["words"],
            *(f"{side[row['reaction']]:.0%}" for side in shares),
            f"{gap:+} ({low:+} to {high:+})",
            Text(*_VERDICTS[row["verdict"]]),
        )
    return table
