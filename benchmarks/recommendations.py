"""Leave-one-out hit@10 of `recommend`, beside popularity, the paper's cosine, genres and EASE.

    bookemo import DATA/readers --lake LAKE
    python -m benchmarks.recommendations LAKE [--split validation]

Each trial copies the lake without the held-out reviews and rebuilds its profiles and indexes, so
nothing of them reaches any method.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa

from bookemo.discovery.arrays import Flags, Floats, Integers, positions
from bookemo.discovery.index import publish_similar
from bookemo.discovery.library import Library
from bookemo.discovery.recommend import Recommender
from bookemo.discovery.similar import MEASURES
from bookemo.discovery.taste import Taste
from bookemo.errors import InputError
from bookemo.lake.store import Store
from bookemo.lake.writer import writing
from bookemo.profiles.aggregate import publish_profiles
from bookemo.sources.ids import make_hash
from bookemo.sources.shards import write_shard
from bookemo.tables.catalog import BOOK_KEYS, BOOKS, RATINGS, REVIEW_SCORES, REVIEWS

TOP, LEAST_RATINGS, LIKED, FOLDS = 10, 5, 4, 10
#: From 30 to 300, EASE's hits differ by under 0.01.
EASE_PENALTY = 100
COLD_FOLDS = {"validation": range(4), "test": range(4, FOLDS)}


class Trials:
    """Which of the lake's ratings are held out. They are entries of `Library.stars`."""

    def __init__(self, store: Store) -> None:
        self.library = Library(store)
        self.stars = stars = self.library.stars
        is_active = np.diff(stars.starts)[stars.rows] >= LEAST_RATINGS
        self.is_target = is_active & (stars.values >= LIKED)
        self.folds = np.array([make_hash(b) % FOLDS for b in self.library.book_ids.to_pylist()])

    def one_each(self, is_gone: Flags, seed: int = 0) -> Integers:
        order = np.random.default_rng(seed).permutation(len(is_gone))
        order = order[(self.is_target & ~is_gone)[order]]
        return order[np.unique(self.stars.rows[order], return_index=True)[1]]

    def warm(self, split: str) -> tuple[Integers, Flags]:
        """One liked book of each reader. The validation split never sees the test split's."""
        is_gone = np.zeros(len(self.is_target), bool)
        for _ in range(2 if split == "validation" else 1):
            held = self.one_each(is_gone)
            is_gone[held] = True
        return held, is_gone

    def cold(self, fold: int) -> tuple[Integers, Flags]:
        """A tenth of the books lose all their ratings and reviews."""
        is_gone = self.folds[self.stars.columns] == fold
        return self.one_each(~is_gone), is_gone

    @contextmanager
    def without(self, is_gone: Flags) -> Iterator[Library]:
        source, count = self.library.store, len(self.library)
        gone = (self.stars.rows.astype(np.int64) * count + self.stars.columns)[is_gone]
        with tempfile.TemporaryDirectory() as folder:
            with writing(store := Store(folder), "benchmark"):
                for table in (BOOKS, BOOK_KEYS):
                    store.write(table, source.read(table))
                for table in (REVIEWS, RATINGS):
                    for shard in source.shards(table):
                        rows = source.read_file(table, shard)
                        pairs = positions(rows["reader_id"], self.library.reader_ids).astype(int)
                        pairs = pairs * count + positions(rows["book_id"], self.library.book_ids)
                        kept = pa.array(~np.isin(pairs, gone))
                        write_shard(store, table, shard, rows.filter(kept))
                        if table is REVIEWS:
                            scores = source.read_file(REVIEW_SCORES, shard).filter(kept)
                            notes = {"reviews": store.footer(table, shard).content}  # type: ignore[union-attr]
                            store.write(REVIEW_SCORES, scores, shard, notes=notes)
                publish_profiles(store, "benchmark", datetime.now(UTC))
                publish_similar(store)
            yield Library(store)

    def tastes(self, library: Library, held: Integers) -> Iterator[tuple[Taste, int]]:
        reader_ids = self.library.reader_ids.take(self.stars.rows[held])
        rows = positions(reader_ids, library.reader_ids).tolist()
        for row, book in zip(rows, self.stars.columns[held].tolist(), strict=True):
            if row >= 0:
                books, stars = library.stars.row(row)
                yield Taste(dict(zip(books.tolist(), stars.tolist(), strict=True)), row), book


def pairwise(library: Library, by: str) -> Floats:
    matrix = np.zeros((len(library), len(library)))
    for book in range(len(library)):
        with suppress(InputError):
            matrix[book] = np.nan_to_num(MEASURES[by](library, book)[0])
    return matrix


def ease(library: Library) -> Floats:
    """As published: on who has rated what, whatever the stars."""
    gram = library.stars.with_values(np.ones_like(library.stars.values)).gram()
    inverse = np.linalg.inv(gram + EASE_PENALTY * np.eye(len(gram)))
    return -inverse / inverse.diagonal()


def baselines(library: Library, *, is_warm: bool) -> dict[str, Floats]:
    """What each book that a reader has adds to each other's score."""
    matrices = {"genres": pairwise(library, "genres")}
    if is_warm:
        readers = np.bincount(library.stars.columns, minlength=len(library))
        matrices |= {
            "popularity": np.tile(readers.astype(float), (len(library), 1)),
            "the paper's cosine": pairwise(library, "lexicon"),
            "EASE": ease(library),
        }
    return matrices


def hits(
    library: Library,
    tastes: list[tuple[Taste, int]],
    matrices: dict[str, Floats],
    among: Flags | None = None,
) -> dict[str, list[bool]]:
    recommender, found = Recommender(library), defaultdict(list)
    for taste, book in tastes:
        allowed = np.ones(len(library), bool) if among is None else among.copy()
        allowed[list(taste.stars)] = False
        scores = {name: matrix[list(taste.stars)].sum(axis=0) for name, matrix in matrices.items()}
        scores["bookemo"] = recommender.scores(taste, allowed)
        for name, values in scores.items():
            found[name].append(book in library.best(values, allowed, TOP))
    return found


def report(title: str, found: dict[str, list[bool]], rival: str) -> None:
    lead = np.array(found["bookemo"], float) - np.array(found[rival], float)
    margin = 1.96 * lead.std() / np.sqrt(len(lead))
    print(f"{title}, {len(lead):,} trials")
    for name, values in found.items():
        print(f"  {name:20} {np.mean(values):.3f}")
    print(f"  lead over {rival:10} {lead.mean():+.3f} ± {margin:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lake", help="a lake of a few thousand books at most")
    parser.add_argument("--split", choices=list(COLD_FOLDS), default="test")
    arguments = parser.parse_args()
    trials = Trials(Store.open(arguments.lake))
    held, is_gone = trials.warm(arguments.split)
    with trials.without(is_gone) as library:
        found = hits(library, list(trials.tastes(library, held)), baselines(library, is_warm=True))
    report("A liked book, among all that the reader lacks", found, "EASE")

    folds = COLD_FOLDS[arguments.split]
    is_unrated = trials.cold(folds[0])[1]
    with trials.without(is_gone | is_unrated) as library:
        tastes = list(trials.tastes(library, held[~is_unrated[held]]))
        found = hits(library, tastes, {"EASE": ease(library)})
    report("The same, while unrated books compete for the ten places", found, "EASE")

    pooled: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for fold in folds:
        held, is_gone = trials.cold(fold)
        with trials.without(is_gone) as library:
            tastes, genres = list(trials.tastes(library, held)), baselines(library, is_warm=False)
            for title, among in (("all books", None), ("the unrated", trials.folds == fold)):
                for name, values in hits(library, tastes, genres, among).items():
                    pooled[title][name] += values
    for title, found in pooled.items():
        report(f"A liked book that nobody has rated, among {title}", found, "genres")


if __name__ == "__main__":
    main()
