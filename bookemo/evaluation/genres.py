"""Fill in the genres that books lack, from their descriptions."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from bookemo.lake.store import Store, fingerprint
from bookemo.sources.books import publish_books
from bookemo.tables.catalog import BOOKS, PREDICTED_GENRES

#: With fewer, no test could show that a model has learnt anything.
MIN_LABELLED_BOOKS = 20
#: Raised when the same books would get other genres.
_STEP_VERSION = 1
_SEEN_STATE = "genres_seen"
_BATCH_SIZE = 5000
#: More than a model is trained on. Ids are hashes, so the first are a fair and steady sample.
_MAX_GIVEN_BOOKS = 10_000


def described_books(store: Store) -> tuple[dict[str, list[str]], pa.Table]:
    """The genres given for each description, and the described books that were given none."""
    books = store.read(BOOKS, ["book_id", "description", "genres", "is_genre_predicted"])
    books = books.filter(pc.utf8_length(pc.utf8_trim_whitespace(pc.field("description"))) > 0)
    has_genres = pc.fill_null(pc.greater(pc.list_value_length(books["genres"]), 0), False)
    is_given = pc.and_not(has_genres, pc.fill_null(books["is_genre_predicted"], False))
    given = books.filter(is_given).sort_by("book_id").slice(0, _MAX_GIVEN_BOOKS)
    genres = dict(zip(given["description"].to_pylist(), given["genres"].to_pylist(), strict=True))
    missing = books.filter(pc.invert(is_given)).select(["book_id", "description"])
    return genres, missing.sort_by("book_id")


def predict_missing_genres(store: Store) -> int:
    """Under the writer's lock. Returns the books given genres, or 0 if nothing had changed."""

    def seen() -> str:
        return fingerprint(_STEP_VERSION, store.contents(BOOKS, PREDICTED_GENRES))

    if store.read_state(_SEEN_STATE, None) == seen():
        return 0
    given, missing = described_books(store)
    can_predict = len(missing) > 0 and len(given) >= MIN_LABELLED_BOOKS
    predicted_count = 0
    if can_predict or store.footer(PREDICTED_GENRES):
        # `books` also changes with every new rating count, which is no reason to fit again.
        wanted = [
            fingerprint(b.to_pydict()) for b in missing.combine_chunks().to_batches(_BATCH_SIZE)
        ]
        inputs = fingerprint(_STEP_VERSION, can_predict and (given, wanted))
        if not store.is_current(PREDICTED_GENRES, inputs):
            rows = PREDICTED_GENRES.from_dicts(_predictions(given, missing) if can_predict else [])
            store.write(PREDICTED_GENRES, rows, inputs=inputs)
            predicted_count = len(rows)
        publish_books(store)
    store.write_state(_SEEN_STATE, seen())
    return predicted_count


def _predictions(given: dict[str, list[str]], missing: pa.Table) -> Iterator[dict[str, object]]:
    from bookemo.evaluation.genre_models import GenreExamples, best_genre_model

    model = best_genre_model(GenreExamples.gather(given, seed=0), seed=0)
    if model is None:
        return
    for batch in missing.to_batches(_BATCH_SIZE):
        predicted = model.predict(batch["description"].to_pylist())
        for book_id, genres in zip(batch["book_id"].to_pylist(), predicted, strict=True):
            if genres:
                yield {"book_id": book_id, "genres": genres}
