"""The `bookemo` command. Commands import what they need when they run, so `--help` is instant."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from bookemo import __version__
from bookemo.cli import (
    books,
    discovery,
    labelling,
    pipeline,
    report,
    research,
    scoring,
    serving,
    status,
)
from bookemo.cli.output import print_error
from bookemo.errors import BookemoError
from bookemo.scoring.startup import collect_garbage_rarely

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Pipeline": [
        pipeline.demo, pipeline.import_files, pipeline.refresh, serving.serve, status.status,
        pipeline.undo, pipeline.forget, scoring.score,
    ],
    "Books": [
        books.show, books.compare, discovery.similar, discovery.find, discovery.recommend,
        report.report, books.export,
    ],
    "Research": [research.evaluate, labelling.agreement, labelling.sample, research.train],
}  # fmt: skip
for _panel, _commands in _COMMANDS.items():
    for _command in _commands:
        _name = "import" if _command is pipeline.import_files else None
        app.command(_name, rich_help_panel=_panel)(_command)


@app.callback(invoke_without_command=True)
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """What books make their readers feel."""
    if version:
        typer.echo(__version__)
        raise typer.Exit


def main() -> None:
    collect_garbage_rarely()
    try:
        app()
    except (BookemoError, OSError) as error:
        print_error(str(error))
        sys.exit(1)
