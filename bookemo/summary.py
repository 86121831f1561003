"""A run in a few lines, for the terminal, the Prefect UI and the webhook."""

from bookemo.lake.runs import Run
from bookemo.scoring.steps import STEPS

_LANDED = {
    "reviews_added": "new reviews",
    "reviews_edited": "changed reviews",
    "ratings": "ratings",
    "book_rows": "books",
    "duplicates": "already known",
    "quarantined": "set aside in quarantine",
    "forgotten": "dropped as forgotten",
}
_SCRAPED = {
    "books_not_due": "not due",
    "books_deferred": "left for the next run",
    "books_failed": "failed",
}


def headlines(run: Run) -> list[str]:
    lines = []
    if scraped := run.steps.get("scrape"):
        others = [
            f"{n:,} {words}" for key, words in _SCRAPED.items() if (n := scraped.details[key])
        ]
        fetched = f"Fetched {scraped.rows_kept:,} books in {scraped.details['requests']:,} requests"
        lines.append(", ".join([fetched, *others]) + ".")
    if landed := run.steps.get("land"):
        parts = [f"{n:,} {words}" for key, words in _LANDED.items() if (n := landed.details[key])]
        lines.append(f"Read {landed.rows_in:,} rows" + (f": {', '.join(parts)}." if parts else "."))
    scored = {step: c.rows_in for step, c in run.steps.items() if step in STEPS}
    if (most := max(scored.values(), default=0)) and min(scored.values()) < most:
        steps = ", ".join(step for step, count in scored.items() if count == most)
        lines.append(f"Scored {most:,} texts again ({steps}).")
    elif scored:
        english = f", {run.steps['language'].details['english']:,} in English" if most else ""
        lines.append(f"Scored {most:,} texts{english}.")
    if (checked := run.steps.get("check")) and checked.rows_in:
        met, failed = checked.details["passed"], checked.details["failed"]
        lines.append(f"Checked {checked.rows_in:,} rows: {met:,} expectations met, {failed:,} not.")
    if profiled := run.steps.get("profiles"):
        lines.append(
            f"{profiled.details['books']:,} book profiles, {profiled.rows_kept:,} changed."
        )
    return lines
