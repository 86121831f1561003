"""When and where the nightly flow runs, for `bookemo serve` and for prefect.yaml."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path
from zoneinfo import available_timezones

from prefect.client.schemas.schedules import CronSchedule
from prefect.server.schemas.schedules import CronSchedule as ServerSchedule

from bookemo.errors import InputError
from bookemo.settings import Settings, load_settings

# Only paths: Prefect stores these variables and shows them in the UI.
_CARRIED = ("BOOKEMO_SETTINGS", "BOOKEMO_LAKE", "BOOKEMO_BOOKS", "BOOKEMO_INBOX")


def nightly_schedule(settings: Settings) -> CronSchedule:
    zones = {zone.lower(): zone for zone in available_timezones()}
    if not (zone := zones.get(settings.timezone.lower())):
        raise InputError(
            f'"{settings.timezone}" is not a time zone. Set timezone to a name such as '
            "Europe/London or UTC."
        )
    # Prefect would take a sixth field for seconds, and accepts days that never come.
    if len(settings.cron.split()) == 5:
        with suppress(ValueError):
            if asyncio.run(ServerSchedule(cron=settings.cron, timezone=zone).get_dates(n=1)):
                return CronSchedule(cron=settings.cron, timezone=zone)
    raise InputError(
        f'"{settings.cron}" is not a schedule. Set cron to a minute, hour, day, month and '
        'weekday, such as "0 2 * * *" for 02:00 every night.'
    )


def describe_deployment() -> dict[str, object]:
    """The build step of prefect.yaml, run in the folder that `prefect deploy` is run in."""
    schedule = nightly_schedule(load_settings())
    carried = {name: value for name in _CARRIED if (value := os.environ.get(name))}
    return {
        "cron": schedule.cron,
        "timezone": schedule.timezone,
        "folder": str(Path.cwd()),
        # A worker's process loads Prefect before bookemo can switch its telemetry off.
        "env": carried | {"DO_NOT_TRACK": "1"},
    }
