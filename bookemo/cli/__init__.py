"""The `bookemo` command. Commands import what they need when they run, so `--help` is instant."""

import sys
from typing import Annotated

import typer

from bookemo import __version__
from bookemo.cli import books, discovery, pipeline, report, research, scoring, serving, status
from bookemo.cli.output import print_error
from bookemo.errors import BookemoError
from bookemo.scoring.startup import collect_garbage_rarely

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

for _name, _command in {
    "demo": pipeline.demo,
    "import": pipeline.import_files,
    "refresh": pipeline.refresh,
    "serve": serving.serve,
    "undo": pipeline.undo,
    "forget": pipeline.forget,
    "status": status.status,
    "score": scoring.score,
}.items():
    app.command(_name, rich_help_panel="Pipeline")(_command)

for _command in (research.evaluate, research.agreement, research.sample, research.train):
    app.command(rich_help_panel="Research")(_command)
for _command in (books.show, books.compare, books.export):
    app.command(rich_help_panel="Books")(_command)
for _command in (discovery.similar, discovery.find, discovery.recommend):
    app.command(rich_help_panel="Discovery")(_command)
app.command(rich_help_panel="Discovery")(report.report)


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
