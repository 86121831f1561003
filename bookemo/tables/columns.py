"""Every column. The Arrow schemas, the range checks and the data dictionary come from here."""

from dataclasses import dataclass, replace
from enum import StrEnum
from math import inf
from typing import Any

import pyarrow as pa

from bookemo.tables.reactions import CLASSES, EKMAN, EMOTIONS, REACTION_MEANINGS, REACTIONS


class Reason(StrEnum):
    """Why a row was rejected."""

    MALFORMED = "malformed_row"
    NO_BOOK = "no_book"
    EMPTY = "no_text_or_stars"
    TOO_LONG = "text_too_long"
    ID_CONFLICT = "id_conflict"
    FAILED_CHECK = "failed_check"


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    meaning: str
    low: float | None = None
    high: float | None = None
    allowed: tuple[str, ...] = ()

    def meaning_here(self, meaning: str) -> "Column":
        return replace(self, meaning=meaning)

    @property
    def bounds(self) -> tuple[float, float]:
        """For loops in which a call of `admits` for each value would show."""
        return (-inf if self.low is None else self.low, inf if self.high is None else self.high)

    def admits(self, value: Any) -> bool:
        return (self.low is None or value >= self.low) and (self.high is None or value <= self.high)


TEXT, FLAG, INTEGER, REAL = pa.string(), pa.bool_(), pa.int64(), pa.float64()
TIME, TEXTS = pa.timestamp("us", tz="UTC"), pa.list_(pa.string())
SPANS = pa.list_(pa.struct([("start", pa.int32()), ("end", pa.int32())]))


def _count(name: str, meaning: str) -> Column:
    return Column(name, INTEGER, meaning, low=0)


def _share(name: str, meaning: str) -> Column:
    return Column(name, REAL, meaning, 0, 1)


def _highest_of(names: tuple[str, ...]) -> str:
    listed = ", ".join(f"`{name}`" for name in names)
    return f"The highest of {listed}." if len(names) > 1 else f"The same as {listed}."


_IDS = (
    Column("book_id", TEXT, "The work. A retired id resolves through `book_keys`."),
    Column("review_id", TEXT, "A hash of the source and its own id; the same in any lake."),
    Column("rating_id", TEXT, "Made like `review_id`."),
    Column("reader_id", TEXT, "A hash of the source's reader id, keyed by this lake's secret."),
    Column("mention_id", TEXT, "How the source named the book, before editions were merged."),
    Column("run_id", TEXT, "The run that wrote the row."),
    Column("source", TEXT, "Where it came from: a known format, `--source`, or a file's name."),
    Column("shard", TEXT, "The partition that holds the row, such as `s0007`."),
    Column("source_review_id", TEXT, "The source's own id of the review."),
    Column("source_book_id", TEXT, "The source's own id of the book."),
)
_BOOKS = (
    Column("title", TEXT, "The title as first given; null for a book known only by an id."),
    Column("authors", TEXTS, "The authors, the main one first."),
    Column("isbn13", TEXT, "The ISBN of one edition; `book_keys` has them all."),
    Column("goodreads_work_id", TEXT, "Goodreads' id of the work."),
    Column("goodreads_book_id", TEXT, "Goodreads' id of one edition."),
    Column("asin", TEXT, "Amazon's id of one edition."),
    Column("open_library_work_id", TEXT, "Open Library's id of the work."),
    Column("genres", TEXTS, "Genres as given, or else from the top ten shelves."),
    Column("is_genre_predicted", FLAG, "Whether `genres` was predicted from the description."),
    Column("description", TEXT, "The publisher's or the site's description, as plain text."),
    Column("series", TEXT, "The series that it belongs to."),
    Column("series_position", TEXT, "Its place in the series, such as `2` or `1-3`."),
    Column("first_published_year", INTEGER, "When the work first appeared.", -4000, 2200),
    Column("published_year", INTEGER, "When one edition appeared.", -4000, 2200),
    Column("publisher", TEXT, "The publisher of one edition."),
    Column("pages", INTEGER, "The pages of one edition.", 1, 200_000),
    Column("site_rating", REAL, "The site's mean stars, as last seen.", 0, 5),
    _count("site_rating_count", "The site's total of ratings, as last seen."),
    _count("site_review_count", "The site's total of reviews; the lake holds a sample of them."),
    Column("key", TEXT, "A way to name the book: `isbn:…`, `goodreads:…`, `title:…`, an old id."),
    Column(
        "matched_by",
        TEXT,
        "The kind of key that joined it to the book. `title_alone` is the least sure.",
        allowed=("first", "work_id", "edition_id", "title_author", "title_alone", "override"),
    ),
)
_REVIEWS = (
    Column("stars", REAL, "Stars out of five; null if unrated.", 0.01, 5),
    Column("text", TEXT, "The review as plain text: markup resolved, wording untouched."),
    Column("spoiler_spans", SPANS, "Offsets in `text` (code points) marked up as spoilers."),
    Column("quote_spans", SPANS, "Offsets in `text` marked up as block quotations."),
    Column("written_at", TIME, "When it was written."),
    Column("revised_at", TIME, "When the source says that it was last edited."),
    _count("like_count", "Likes or helpful votes."),
    Column("is_spoiler", FLAG, "Whether the whole review is flagged as a spoiler."),
    Column("is_advance_copy", FLAG, "Whether it discloses a free or advance copy."),
    Column(
        "sampling",
        TEXT,
        "How it was picked. `popular` reviews, from a book's page, are a biased sample.",
        allowed=("file", "popular", "newest"),
    ),
    Column("first_seen_at", TIME, "When it first landed."),
    Column("copy_key", INTEGER, "Equal for copies of one review, which count as one vote."),
    Column("text_hash", INTEGER, "Changes when the text has to be scored again."),
    Column("row_hash", INTEGER, "Changes when the source changes anything in the row."),
)
_SCORES = (
    Column("language", TEXT, "ISO 639-1; `en` if any part is English, null if it cannot be told."),
    _count("sentence_count", "The English sentences that the model read."),
    Column("polarity", REAL, "TextBlob's polarity of the cleaned words.", -1, 1),
    _share("subjectivity", "TextBlob's subjectivity of the cleaned words."),
    Column("polarity_class", TEXT, "The sign of `polarity`; neutral at 0.", allowed=CLASSES),
    *(
        Column(f"lexicon_{name}", pa.int32(), f'Lexicon words for "{name}".', low=0)
        for name in EMOTIONS
    ),
    Column(
        "lexicon_class",
        TEXT,
        "The class with most lexicon words; neutral on a tie.",
        allowed=CLASSES,
    ),
    Column("sentiment", REAL, "The model's verdict: positive above 0.", -1, 1),
    Column(
        "sentiment_class",
        TEXT,
        "The sign of `sentiment`: neutral only where that is exactly 0, not for a mixed review.",
        allowed=CLASSES,
    ),
    Column("predicted_stars", REAL, "The stars that the text suggests.", 1, 5),
    *(
        Column(name, pa.float32(), f"The reader {meaning}; 0.5 and above means yes.", 0, 1)
        for name, meaning in REACTION_MEANINGS.items()
    ),
    *(
        Column(f"ekman_{name}", pa.float32(), _highest_of(feelings), 0, 1)
        for name, feelings in EKMAN.items()
    ),
    Column("reaction", TEXT, "A reaction column's name.", allowed=REACTIONS),
    _share("score", "How sure the model is."),
    Column("start", pa.int32(), "Where the sentence starts in `reviews.text` (code points).", 0),
    Column("end", pa.int32(), "Where it ends, exclusive.", 0),
    Column("name", TEXT, "The name given to `bookemo train`."),
    Column("label", TEXT, "The label that the trained model gives."),
)
_PROFILES = (
    _count("review_count", "Reviews in the lake."),
    _count("scored_count", "Reviews with English text."),
    _count("reader_count", "Readers who express the reaction."),
    _count("out_of", "Votes: scored reviews, with each reader and each repeated text once."),
    Column("mean_stars", REAL, "The mean of the reviews' stars.", 0, 5),
    Column("mean_polarity", REAL, "The mean `polarity`.", -1, 1),
    _share("mean_subjectivity", "The mean `subjectivity`."),
    Column("mean_sentiment", REAL, "The mean `sentiment`.", -1, 1),
    Column("mean_predicted_stars", REAL, "The mean `predicted_stars`.", 1, 5),
    Column("mood", TEXT, "What sets the book apart, in a word; from 20 scored reviews up."),
    Column("cluster", TEXT, "The group of books with a like profile, named by its marks."),
    _share("share", "The share of readers, shrunk towards `expected_share` where they are few."),
    _share("share_low", "The lower end of the 95% interval of `share`."),
    _share("share_high", "The upper end of the 95% interval of `share`."),
    _share("expected_share", "What reviews of these lengths and sources usually show."),
    Column("lift", REAL, "`share` over `expected_share`: above 1 sets the book apart.", low=0),
    Column("similar_book_id", TEXT, "A book like it."),
    Column("rank", INTEGER, "1 for the most alike.", low=1),
)
_RUNS = (
    Column("file", TEXT, "The file or page that it came from."),
    Column("line", INTEGER, "Its line, or its row where the format has no lines."),
    Column("reason", TEXT, "Why it was rejected.", allowed=tuple(Reason)),
    Column("detail", TEXT, "What was wrong, in words."),
    Column("command", TEXT, "What started the run."),
    Column("step", TEXT, "The step."),
    Column("status", TEXT, "How it ended.", allowed=("started", "completed", "failed")),
    Column("started_at", TIME, "When the run started."),
    Column("seconds", REAL, "The step's time, summed over its shards.", low=0),
    _count("rows_in", "Rows given to the step; for a scoring step, texts that it had not scored."),
    _count("rows_kept", "Rows added or changed."),
    _count("rows_rejected", "Rows set aside in `quarantine`, or dropped as forgotten."),
    _count("rows_duplicate", "Rows that the lake already held, or that the input repeated."),
    Column("code_version", TEXT, "The version of bookemo."),
    Column("model_version", TEXT, "The version of the model."),
    Column("lexicon_version", TEXT, "A hash of the lexicon."),
)

COLUMNS: dict[str, Column] = {
    column.name: column for column in (*_IDS, *_BOOKS, *_REVIEWS, *_SCORES, *_PROFILES, *_RUNS)
}
