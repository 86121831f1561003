"""Read files as `import` does, as far as the staging, which is quicker than building a lake."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from bookemo.sources.mapping import ImportOptions
from bookemo.sources.reading import Reading, find_files, read_files
from bookemo.sources.staging import Staging


@dataclass
class Imported:
    #: Each with its book's fields.
    reviews: list
    books: list
    rejects: list
    reading: Reading

    def column(self, name):
        return [review.get(name) for review in self.reviews]

    @property
    def rejected_lines(self):
        return [row["line"] for row in self.rejects]

    @property
    def stored(self):
        return repr([self.reviews, self.books, self.rejects])


def attempt(path, **options):
    reading = Reading()
    with tempfile.TemporaryDirectory() as folder:
        staging = Staging(Path(folder), b"a key for tests")
        read_files(find_files([path], reading), ImportOptions(**options), staging, reading)
        rows = [row for part in staging.reviews() for row in part.to_pylist()]
    reviews = [staging.mentions[row["mention_id"]] | row for row in rows]
    return Imported(reviews, list(staging.mentions.values()), staging.rejects, reading)


def imported(path, **options):
    result = attempt(path, **options)
    assert result.reading.refusals == []
    return result


def refusal(path, **options):
    """The message, having checked that nothing of the file stayed behind."""
    result = attempt(path, **options)
    assert (result.reviews, result.books, result.rejects) == ([], [], [])
    (message,) = result.reading.refusals
    assert path.name in message
    return message


def saved(folder, content, name="reviews.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
