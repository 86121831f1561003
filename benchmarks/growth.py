"""How each step's time grows when one text, ordinary or awkward, is ten times as long.

python -m benchmarks.growth
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import pyarrow as pa

from bookemo.limits import TEXT_LIMIT
from bookemo.scoring.lexicon import own_lexicon
from bookemo.scoring.sentence_rows import sentence_rows
from bookemo.scoring.startup import collect_garbage_rarely
from bookemo.scoring.steps import STEPS
from bookemo.tables.columns import SPANS
from bookemo.text.disclosures import discloses_advance_copy
from bookemo.text.markup import to_plain

OPENING = "I loved this book, and the ending made me cry for a long while. "
UNITS = (
    "The ship sails north, and I was not really bored. ", "word ", "a", "ab", "ooo", "aaabbb", ". ",
    ".", "\n", " ", '"a ', "“a ", "(a ", "*a ", "<a ", "<b>", "&a", "\\", "[[ASIN:1 ", "a@", "n't",
    "<spoiler>Sad.</spoiler> ", "<blockquote>It is.</blockquote>So it is. ", "no spoilers ",
    "avoid", "not ", "http://", "Das Buch ist mir zu lang gewesen. I loved the end of it. ", "😀",
)  # fmt: skip
#: Shorter times than this are mostly noise.
_MEASURABLE_SECONDS = 0.05


def step_seconds(marked_up: str) -> dict[str, float]:
    seconds: dict[str, float] = {}

    def timed(name: str, work: Callable[[], Any]) -> Any:
        started = time.process_time()
        result = work()
        seconds[name] = time.process_time() - started
        return result

    text, spoilers, quotes = timed("markup", partial(to_plain, marked_up))
    columns = {name: pa.array(["1"]) for name in ("review_id", "book_id")}
    columns |= {"text": pa.array([text]), "is_spoiler": pa.array([False])}
    columns |= {
        "quote_spans": pa.array([quotes], SPANS),
        "spoiler_spans": pa.array([spoilers], SPANS),
    }
    timed("disclosures", partial(discloses_advance_copy, columns["text"]))
    for step in STEPS.values():
        results = timed(step.name, partial(step.run, pa.table(columns), own_lexicon()))
        columns.update(zip(results.column_names, results.columns, strict=True))
        columns["language"] = pa.array(["en"])  # so that the later steps all see it
    timed("sentence rows", partial(sentence_rows, pa.table(columns)))
    return seconds


def main() -> None:
    collect_garbage_rarely()  # as the command does
    step_seconds(OPENING)
    for unit in UNITS:
        short, long = (
            step_seconds(f"{OPENING}{unit * (length // len(unit))} End.")
            for length in (TEXT_LIMIT // 10, TEXT_LIMIT)
        )
        growth = {s: long[s] / short[s] for s in long if long[s] >= _MEASURABLE_SECONDS}
        worst = max(growth, key=growth.__getitem__, default=None)
        steepest = f"; steepest is {worst}, {growth[worst]:.0f} times" if worst else ""
        print(f"{unit!r:62.62}{sum(long.values()):6.2f} s at the limit{steepest}")


if __name__ == "__main__":
    main()
