"""A run in a few lines, for the terminal, the Prefect UI and the webhook."""

from collections import Counter

from bookemo.lake.runs import Run
from bookemo.scoring.steps import STEPS

# "(s)" becomes "s" unless there is just one.
_LANDED = {
    "reviews_added": "new review(s)",
    "reviews_edited": "changed review(s)",
    "ratings": "rating(s)",
    "book_rows": "book(s)",
    "duplicates": "already known",
    "quarantined": "set aside in quarantine",
    "forgotten": "dropped as forgotten",
}
_TAKEN_BACK = {
    "reviews": "review(s)",
    "ratings": "rating(s)",
    "quarantine": "row(s) in quarantine",
    "authors": "author name(s)",
}
_SCRAPED = {
    "books_not_due": "not due",
    "books_deferred": "left for the next run",
    "books_failed": "failed",
}


def headlines(run: Run) -> list[str]:
    lines = []
    if scraped := run.steps.get("scrape"):
        books, requests = scraped.rows_kept, scraped.details["requests"]
        fetched = f"Fetched {_counted(books, 'book(s)')} in {_counted(requests, 'request(s)')}"
        lines.append(", ".join([fetched, *_parts(scraped.details, _SCRAPED)]) + ".")
    if landed := run.steps.get("land"):
        parts = ", ".join(_parts(landed.details, _LANDED))
        lines.append(f"Read {_counted(landed.rows_in, 'row(s)')}{': ' * bool(parts)}{parts}.")
    scored = {step: counts.rows_in for step, counts in run.steps.items() if step in STEPS}
    if len(set(scored.values())) > 1:
        steps = ", ".join(f"{step} {count:,}" for step, count in scored.items() if count)
        lines.append(f"Scored texts by step: {steps}.")
    elif scored:
        texts, english = scored["language"], run.steps["language"].details["english"]
        lines.append(
            f"Scored {_counted(texts, 'text(s)')}{f', {english:,} in English' * bool(texts)}."
        )
    if (checked := run.steps.get("check")) and checked.rows_in:
        met, failed = checked.details["passed"], checked.details["failed"]
        lines.append(f"Checks: {met:,} expectations met, {failed:,} not.")
    if profiled := run.steps.get("profiles"):
        profiles = _counted(profiled.details["books"], "book profile(s)")
        lines.append(f"{profiles}, {profiled.rows_kept:,} changed.")
    return lines


def taken_back(run_id: str, counts: Counter[str]) -> str:
    parts = _parts(counts, _TAKEN_BACK)
    if counts["books"]:
        parts.append(f"what it said of {_counted(counts['books'], 'book(s)')}")
    if not parts:
        return f"The run {run_id} had nothing left to take back."
    return f"Took back the run {run_id}: {', '.join(parts)}."


def _parts(counts: dict[str, int], words: dict[str, str]) -> list[str]:
    return [_counted(counts[key], words[key]) for key in words if counts[key]]


def _counted(count: int, words: str) -> str:
    return f"{count:,} {words.replace('(s)', 's' * (count != 1))}"
