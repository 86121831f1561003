"""`bookemo serve`."""

import os
import signal
import socket
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from bookemo.cli.options import BooksOption, InboxOption, LakeOption, LexiconOption
from bookemo.cli.output import print_error, print_line
from bookemo.errors import InputError

if TYPE_CHECKING:
    from bookemo.settings import Settings


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 4200,
    lake: LakeOption = None,
    books: BooksOption = None,
    inbox: InboxOption = None,
    lexicon: LexiconOption = None,
    cron: Annotated[
        str | None, typer.Option(metavar="LINE", help='When to run; else "0 2 * * *".')
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="NAME", help="The schedule's time zone; else UTC.")
    ] = None,
) -> None:
    """Start Prefect's server and UI on loopback, and run `refresh` every night."""
    from bookemo.settings import load_settings

    given = {"lake": lake, "books": books, "inbox": inbox, "lexicon": lexicon}
    settings = load_settings(**given, cron=cron, timezone=timezone)
    parameters = {name: str(getattr(settings, name)) for name, value in given.items() if value}
    parameters["lake"] = settings.lake
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _listen(port) as listener, suppress(KeyboardInterrupt):
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        _configure(address, settings)
        from bookemo.flows.scheduling import nightly_schedule

        schedule = nightly_schedule(settings)
        from bookemo.flows import serving

        serving.serve(listener, schedule, parameters, lambda: _announce(address, settings))
    print_line("Stopped.")


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise InputError(f"Port {port} cannot be used ({reason}). Choose another --port.") from None


def _configure(address: str, settings: "Settings") -> None:
    """Prefect reads these when it is imported, here and in each night's process."""
    os.environ["PREFECT_API_URL"] = f"{address}/api"
    os.environ["PREFECT_SERVER_UI_API_URL"] = "/api"  # right under any name and through a tunnel
    os.environ["PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT"] = "false"
    if password := os.environ.get("PREFECT_SERVER_API_AUTH_STRING"):
        os.environ["PREFECT_API_AUTH_STRING"] = password
    if settings.webhook_url:  # so that it also hears of a bookemo.toml that is broken later
        os.environ["BOOKEMO_WEBHOOK_URL"] = settings.webhook_url.get_secret_value()


def _announce(address: str, settings: "Settings") -> None:
    if not settings.books.exists():
        print_error(f"There is no list of books at {settings.books} yet. See --books.", "Warning")
    # Unlike print_line this flushes, and a service's log is no terminal.
    typer.echo(
        f"Prefect UI: {address}\n"
        f"Lake:       {settings.lake}\n"
        f"Books:      {settings.books}\n"
        f"Inbox:      {settings.inbox}\n"
        f"Schedule:   {settings.cron} ({settings.timezone})\n"
        f"Run now:    PREFECT_API_URL={address}/api prefect deployment run refresh/nightly\n"
        "Ctrl-C stops it."
    )
