"""What a run leaves on its page in the Prefect UI."""

import re

from prefect.artifacts import create_markdown_artifact, create_table_artifact

from bookemo.lake.runs import Run
from bookemo.quality.checker import Checker
from bookemo.summary import headlines

_LINES_SHOWN = 50
_MARKUP = re.compile(r"[<>&\[\]`*_\\|~#]|^[-+]|(?<=\d)[.)](?= )")
_INSIDE_ADDRESS = re.compile(r"(?<=:)(?=//)|(?<=www)(?=\.)|(?<=.)(?=@)", re.IGNORECASE)


def publish_artifacts(run: Run, checker: Checker) -> None:
    sections = {
        "Summary": headlines(run),
        "Not done": run.errors,
        "Warnings": run.warnings,
        "Profiles that moved most": run.moved,
        "Notes": run.notes,
    }
    markdown = "\n\n".join(
        f"## {title}\n" + "\n".join(f"- {as_text(line)}" for line in lines[:_LINES_SHOWN])
        for title, lines in sections.items()
        if lines
    )
    create_markdown_artifact(markdown, "run-summary", f"Run {run.run_id}")
    steps = [
        {
            "step": step,
            "rows in": counts.rows_in,
            "kept": counts.rows_kept,
            "rejected": counts.rows_rejected,
            "duplicates": counts.rows_duplicate,
            "seconds": round(counts.seconds, 2),
        }
        for step, counts in run.steps.items()
    ]
    create_table_artifact(steps, "step-counts", "Rows in and out of each step")
    checks = [
        {
            "table": table,
            "rows checked": rows,
            "bad rows": checker.bad_rows[table],
            "expectations met": checker.passed[table],
            "not met": "; ".join(f for f in checker.failed if f.startswith(f"{table}:")),
        }
        for table, rows in checker.rows.items()
    ]
    checks = checks or [{"table": "No rows changed, so there were none to check."}]
    create_table_artifact(checks, "check-results", "Great Expectations, on changed rows")


def as_text(line: str) -> str:
    """The UI renders Markdown and inline HTML, and lines hold titles and file names."""
    escaped = _MARKUP.sub(_entity, " ".join(line.split()))
    # It also makes links of addresses, even escaped ones, unless a comment splits them.
    return _INSIDE_ADDRESS.sub("<!---->", escaped)


def _entity(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"
