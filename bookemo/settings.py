"""Settings, from options, `BOOKEMO_*` variables and `bookemo.toml`, in that order."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from bookemo.errors import InputError

SETTINGS_FILE = Path("bookemo.toml")
#: Every setting with a comment takes under 5,000.
_SETTINGS_BYTES = 100_000


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="BOOKEMO_",
        env_ignore_empty=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
        validate_default=True,
    )

    lake: str = Field("data_lake", min_length=1, description="A folder, or `s3://bucket/prefix`.")
    lexicon: Path | None = Field(None, description="A lexicon to use in place of bookemo's.")
    overrides: Path | None = Field(None, description="A file that joins or splits books.")
    workers: int | None = Field(None, ge=1, description="Processes; by default one for each core.")
    dask_address: str | None = Field(None, description="A Dask scheduler to run the steps on.")

    books: Path = Field(Path("books.txt"), description="The books that `refresh` fetches.")
    inbox: Path = Field(Path("inbox"), description="A folder whose files `refresh` imports once.")
    report: Path | None = Field(
        None,
        description="The report's folder; `_report` in the lake, or `./report` for a lake on S3 "
        "or a snapshot.",
    )
    cron: str = Field("0 2 * * *", description="When `serve` runs the nightly flow.")
    timezone: str = Field("UTC", description="The time zone of `cron`.")
    webhook_url: SecretStr | None = Field(
        None, description="Gets a POST when a night fails, crashes or is skipped."
    )

    goodreads_url: str = Field("https://www.goodreads.com", description="The site to scrape.")
    open_library_url: str = Field("https://openlibrary.org", description="Fills in book details.")
    google_books_url: str = Field("https://www.googleapis.com", description="Likewise, with a key.")
    google_books_key: SecretStr | None = Field(None, description="A key for Google Books.")
    contact: str | None = Field(None, description="An email address to add to the User-Agent.")
    request_delay: float = Field(3, ge=0, description="Seconds between requests to one site.")
    request_timeout: float = Field(30, gt=0, le=3600, description="Seconds for a whole reply.")
    request_budget: int = Field(500, ge=0, description="Requests to Goodreads in one run.")
    enrich_budget: int = Field(100, ge=0, description="Requests for book details in one run.")
    refresh_days: float = Field(7, ge=0, description="Days after which a book is due again.")
    max_books_per_list: int = Field(500, ge=1, description="Books taken from a Listopia list.")
    paging_url: str | None = Field(None, description="The endpoint for reviews past the page's.")
    max_reviews_per_book: int = Field(300, ge=1, description="Where paging stops.")

    @field_validator("lake")
    @classmethod
    def _absolute_lake(cls, lake: str) -> str:
        # Prefect's worker runs each flow in a temporary folder, so no path may stay relative.
        return lake.rstrip("/") if "://" in lake else str(Path(lake).expanduser().absolute())

    @field_validator("lexicon", "overrides", "books", "inbox", "report")
    @classmethod
    def _absolute_path(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[Any, ...]:
        return init_settings, env_settings, _from_file

    @property
    def worker_count(self) -> int:
        from joblib import cpu_count  # unlike the standard library, it sees a container's quota

        return self.workers or int(cpu_count())


def _from_file() -> dict[str, Any]:
    path = Path(os.environ.get("BOOKEMO_SETTINGS") or SETTINGS_FILE)
    if path == SETTINGS_FILE and not path.exists():
        return {}
    try:
        if path.stat().st_size > _SETTINGS_BYTES:
            raise InputError(f"{path} is over {_SETTINGS_BYTES:,} bytes, which is the limit.")
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    settings: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, str) and any(letter < " " for letter in value.strip()):
            # In double quotes, the Windows path "C:\new" holds a line break.
            raise InputError(f"{path}: {name} has a backslash escape. Put it in single quotes.")
        if (key := name.lower().replace("-", "_")) in settings:
            raise InputError(f"{path} sets {key} twice. Keep one.")
        settings[key] = value
    return {key: value for key, value in settings.items() if value != ""}


def load_settings(**options: object) -> Settings:
    """The settings, with those options that were given (are not None) on top."""
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    try:
        return Settings(**given)
    except ValidationError as error:
        # pydantic's own message quotes the value, which may be a key.
        faults = "; ".join(
            f"{fault['loc'][0]}: "
            + ("no such setting" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        )
        raise InputError(
            f"Bad setting ({faults}). Check the options, BOOKEMO_* variables and {SETTINGS_FILE}."
        ) from None
