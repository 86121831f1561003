"""The tables of the lake."""

from dataclasses import replace

from bookemo.tables.columns import COLUMNS, INTEGER, REAL, TEXT, TEXTS, Column
from bookemo.tables.reactions import EKMAN_COLUMNS, LEXICON_COLUMNS, REACTIONS
from bookemo.tables.table import Table

#: What a source can say of a book, beyond naming it.
BOOK_DETAILS = (
    "genres", "description", "series", "series_position", "first_published_year",
    "published_year", "publisher", "pages", "site_rating", "site_rating_count",
    "site_review_count",
)  # fmt: skip
#: Ids that mean the same in every source.
BOOK_IDS = ("isbn13", "goodreads_work_id", "goodreads_book_id", "asin", "open_library_work_id")

BOOKS = Table(
    "books",
    "work, with its editions merged",
    ("book_id", "title", "authors", *BOOK_IDS, *BOOK_DETAILS, "is_genre_predicted"),
    key=("book_id",),
)
BOOK_KEYS = Table(
    "book_keys",
    "way of naming a book; a title can name several",
    ("key", "book_id", "matched_by"),
    key=("key", "book_id"),
)
REVIEWS = Table(
    "reviews",
    "review with any text",
    (
        "review_id", "book_id", "reader_id", "source_review_id", "source_book_id", "stars", "text",
        "spoiler_spans", "quote_spans", "written_at", "revised_at", "like_count", "is_spoiler",
        "is_advance_copy", "sampling", "first_seen_at", "run_id", "mention_id", "copy_key",
        "text_hash", "row_hash",
    ),
    key=("review_id",),
    required=("book_id", "text", "run_id"),
    is_sharded=True,
    is_raw=True,
)  # fmt: skip
RATINGS = Table(
    "ratings",
    "rating: stars given without text",
    (
        "rating_id", "book_id", "reader_id", COLUMNS["stars"].meaning_here("Stars out of five."),
        "written_at", "revised_at", "first_seen_at", "run_id", "mention_id", "row_hash",
    ),
    key=("rating_id",),
    required=("book_id", "stars", "run_id"),
    is_sharded=True,
    is_raw=True,
)  # fmt: skip
READERS = Table("readers", "reviewer", ("reader_id", "review_count"), key=("reader_id",))
REVIEW_SCORES = Table(
    "review_scores",
    "review; scores are null where it has no English text",
    (
        "review_id", "book_id", "language", "polarity", "subjectivity", "polarity_class",
        *LEXICON_COLUMNS, "lexicon_class", "sentence_count", "sentiment", "sentiment_class",
        "predicted_stars", *REACTIONS, *EKMAN_COLUMNS,
    ),
    key=("review_id",),
    required=("book_id",),
    is_sharded=True,
)  # fmt: skip
SENTENCE_REACTIONS = Table(
    "sentence_reactions",
    "reaction found in a sentence",
    (
        "review_id", "book_id", "reaction", "score", "start", "end",
        COLUMNS["is_spoiler"].meaning_here(
            "Whether the review is flagged, or the sentence is marked up as a spoiler "
            "or comes after a spoiler warning."
        ),
    ),
    key=("review_id", "start", "reaction"),
    is_sharded=True,
)  # fmt: skip
CUSTOM_SCORES = Table(
    "custom_scores",
    "review and model from `bookemo train`",
    (
        "review_id",
        "book_id",
        "name",
        "label",
        COLUMNS["score"].meaning_here("The chance of yes, or with other labels that of `label`."),
        "text_hash",
    ),
    key=("review_id", "name"),
    is_sharded=True,
)
BOOK_PROFILES = Table(
    "book_profiles",
    "book with reviews",
    (
        "book_id", "title", "review_count", "scored_count", "out_of", "mood", "cluster",
        "mean_stars", "mean_polarity", "mean_subjectivity", "mean_sentiment",
        "mean_predicted_stars",
        *(
            Column(name, INTEGER, f"The sum of the reviews' `{name}`.", low=0)
            for name in LEXICON_COLUMNS
        ),
        *(
            Column(name, REAL, f"The share of votes with `{name}`.", 0, 1)
            for name in EKMAN_COLUMNS
        ),
    ),
    key=("book_id",),
    required=("review_count",),
)  # fmt: skip
BOOK_REACTIONS = Table(
    "book_reactions",
    "book and reaction, for the books that have scored reviews",
    (
        "book_id", "reaction", "reader_count", "out_of", "share", "share_low", "share_high",
        "expected_share", "lift",
    ),
    key=("book_id", "reaction"),
)  # fmt: skip
SIMILAR_BOOKS = Table(
    "similar_books",
    "book and one of the books most like it",
    ("book_id", "similar_book_id", "rank", Column("score", REAL, "How alike they are.", -1, 1)),
    key=("book_id", "rank"),
)
PROFILE_HISTORY = Table(
    "profile_history",
    "run and book whose readers or reactions it changed",
    (
        "run_id", "started_at", "book_id", "review_count", "out_of", "mood", "mean_stars",
        "mean_sentiment",
        *(Column(name, REAL, f"The `share` of `{name}`.", 0, 1) for name in REACTIONS),
        Column("tally_hash", INTEGER, "Changes when the book's counts do."),
    ),
    key=("run_id", "book_id"),
    is_raw=True,
)  # fmt: skip
QUARANTINE = Table(
    "quarantine",
    "rejected row, with its mapped fields only",
    (
        "file", "line", "reason", "detail", "source", "review_id", "source_review_id", "reader_id",
        "mention_id", COLUMNS["title"].meaning_here("The book's title, if the row gave one."),
        "stars", "text", "written_at", "run_id",
    ),
    required=("reason",),
    is_raw=True,
)  # fmt: skip
RUNS = Table(
    "runs",
    "run and step; the step `run` stands for the whole",
    (
        "run_id", "command", "step", "status", "started_at", "seconds", "rows_in", "rows_kept",
        "rows_rejected", "rows_duplicate",
        COLUMNS["detail"].meaning_here("Further counts, or the error, as JSON."),
        "code_version", "model_version", "lexicon_version",
    ),
    key=("run_id", "step"),
    is_raw=True,
)  # fmt: skip

PUBLIC_TABLES = (
    BOOKS, BOOK_KEYS, REVIEWS, RATINGS, READERS, REVIEW_SCORES, SENTENCE_REACTIONS, CUSTOM_SCORES,
    BOOK_PROFILES, BOOK_REACTIONS, SIMILAR_BOOKS, PROFILE_HISTORY, QUARANTINE, RUNS,
)  # fmt: skip

MENTIONS = Table(
    "_state/mentions",
    "version of what a source said of a book, oldest first; `books` is derived from it",
    (
        "mention_id", "source", "source_book_id", "title", "authors", *BOOK_IDS, *BOOK_DETAILS,
        Column("author_ids", TEXTS, "Goodreads' ids of the authors, where names come separately."),
        Column("title_key", TEXT, "The normalised title."),
        Column("author_key", TEXT, "The normalised first author."),
        "row_hash", "run_id",
    ),
    is_raw=True,
)  # fmt: skip
AUTHORS = Table(
    "_state/authors",
    "author that UCSD's books name by id",
    (
        Column("author_id", TEXT, "Goodreads' id of the author."),
        Column("author", TEXT, "The author's name."),
        "run_id",
    ),
    key=("author_id",),
    is_raw=True,
)
MENTION_BOOKS = Table("_steps/mention_books", "mention", ("mention_id", "book_id"))
PREDICTED_GENRES = Table("_steps/predicted_genres", "book", ("book_id", "genres"))

#: The earlier versions of edited rows, oldest first, which `undo` brings back.
SUPERSEDED = {
    table: replace(table, folder=f"_state/superseded_{table.name}") for table in (REVIEWS, RATINGS)
}
RAW_TABLES = (
    *(table for table in PUBLIC_TABLES if table.is_raw), MENTIONS, AUTHORS, *SUPERSEDED.values(),
)  # fmt: skip
