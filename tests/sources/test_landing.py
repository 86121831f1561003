import tempfile
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bookemo.lake.store import Store
from bookemo.sources.inbox import Inbox
from bookemo.sources.reading import Reading
from bookemo.tables.catalog import BOOK_KEYS, BOOKS, PUBLIC_TABLES, QUARANTINE, RATINGS, REVIEWS
from tests.lakes import build_lake, column, land_files, review, write_csv

pytestmark = pytest.mark.usefixtures("small_shards")


def land(store, rows, name="in.csv", **options):
    path = write_csv(Path(store.location).parent / name, rows)
    landed, reading = land_files(store, path, **options)
    assert not reading.refusals
    assert landed.rows_in == len(rows)
    assert landed.rows_in == landed.kept + landed.duplicates + landed.quarantined + landed.forgotten
    return landed


def test_an_edit_replaces_its_old_self_in_its_own_shard(store):
    land(store, [review(number) for number in range(7)])
    before, stamps = store.read(REVIEWS), store.storage.stamps("reviews")
    assert land(store, [review(4, text="Second thoughts.")]).reviews_edited == 1
    after = store.read(REVIEWS)
    assert after["text"][4].as_py() == "Second thoughts."
    assert after.select(["review_id", "first_seen_at"]) == before.select(
        ["review_id", "first_seen_at"]
    )
    assert len(stamps.items() - store.storage.stamps("reviews").items()) == 1


def test_an_older_version_does_not_replace_a_newer(store):
    land(store, [review(1, text="Newer.", date_updated="2024-05-01")])
    land(store, [review(1, text="Older.", date_updated="2023-05-01")])
    assert column(store, REVIEWS, "text") == ["Newer."]


def test_files_numbered_from_zero_never_overwrite_each_other(store, tmp_path):
    for name in ("a/one.csv", "a/two.csv"):
        write_csv(tmp_path / name, [{"id": 0, "title": "Emma", "text": name}])
    land_files(store, tmp_path / "a")
    land(store, [{"id": 0, "title": "Emma", "text": "b"}], "b/reviews.csv")
    land(store, [{"id": 0, "title": "Kim", "text": "c"}], "c/reviews.csv")
    assert store.count(REVIEWS) == 4


def test_exact_repeats_without_ids_all_stay_and_only_once(store):
    rows = [{"title": "Emma", "text": "Great book"}] * 3
    assert land(store, rows).reviews_added == 3
    assert land(store, [*rows, rows[0]]).reviews_added == 1
    assert len(set(column(store, REVIEWS, "review_id"))) == 4


def test_two_reviews_under_one_id_lose_no_text(store):
    land(store, [review(1, text="First."), review(1, text="Second."), review(2), review(2)])
    assert column(store, REVIEWS, "text")[0] == "Second."
    assert store.read(QUARANTINE, ["line", "reason", "text"]).to_pylist() == [
        {"line": 2, "reason": "id_conflict", "text": "First."}
    ]


def test_a_rating_becomes_a_review_but_never_the_reverse(store):
    for text, counts in (("", (0, 1)), ("Now with words.", (1, 0)), ("", (1, 0))):
        land(store, [review(1, text=text)])
        assert (store.count(REVIEWS), store.count(RATINGS)) == counts


def test_a_quarantined_row_is_kept_once_until_it_is_mended(store):
    for _ in range(2):
        land(store, [review(1), review(2, title="")])
        assert column(store, QUARANTINE, "reason") == ["no_book"]
    land(store, [review(3)])
    assert store.count(QUARANTINE) == 1
    land(store, [review(2)])
    assert (store.count(QUARANTINE), store.count(REVIEWS)) == (0, 3)


def test_books_merge_when_later_data_joins_them_and_the_retired_id_resolves(store):
    land(store, [{"goodreads_book_id": n, "text": f"Edition {n}."} for n in (11, 12)])
    first, retired = column(store, BOOKS, "book_id")
    editions = [{"goodreads_book_id": n, "work_id": 5, "title": "Emma"} for n in (11, 12)]
    land(store, editions, "books.csv")
    assert column(store, REVIEWS, "book_id") == [first, first]
    assert column(store, BOOKS, "title") == ["Emma"]
    assert (retired, first) in zip(
        *store.read(BOOK_KEYS, ["key", "book_id"]).to_pydict().values(), strict=True
    )


def test_ids_are_the_same_in_any_lake_but_for_readers(tmp_path):
    one, two = Store(tmp_path / "one"), Store(tmp_path / "two")
    for store in (one, two):
        land(store, [review(1), review(2, review_id="")])
    for name, is_same in (("review_id", True), ("book_id", True), ("reader_id", False)):
        assert (column(one, REVIEWS, name) == column(two, REVIEWS, name)) == is_same


@pytest.mark.parametrize("name", ["1984.csv", "null.csv", "巴黎.csv", "a=b c%20.csv"])
def test_plain_readers_agree_on_every_table(tmp_path, name):
    path = write_csv(tmp_path / name, [review(number) for number in range(4)])
    store = build_lake(tmp_path / "lake", path)
    for table in PUBLIC_TABLES:
        folder = f"{store.location}/{table.name}"
        frames = (
            pd.read_parquet(folder),
            duckdb.sql(f"FROM read_parquet('{folder}/**/*.parquet')").df(),
            pl.read_parquet(folder).to_pandas(),
        )
        columns = table.schema.names + ["source", "shard"] * table.is_sharded
        for frame in frames:
            assert (len(frame), set(frame.columns)) == (store.count(table), set(columns))
            if table is REVIEWS:
                assert list(frame["source"]) == column(store, REVIEWS, "source")


def test_an_inbox_file_is_new_until_imported_and_again_if_it_changes(store, tmp_path):
    def new_names():
        inbox = Inbox(store, tmp_path / "inbox")
        paths = [file.path for file in inbox.new_files(Reading())]
        inbox.mark_imported(paths)
        return [path.name for path in paths]

    path = write_csv(tmp_path / "inbox" / "a.csv", [review(1)])
    assert [new_names(), new_names()] == [["a.csv"], []]
    path = path.rename(path.with_name("b.csv"))
    assert new_names() == []
    write_csv(path, [review(1), review(2)])
    assert new_names() == ["b.csv"]


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.dictionaries(st.integers(0, 9), st.sampled_from(["Good.", "Bad.", "Odd."]), min_size=1),
        min_size=1,
        max_size=3,
    )
)
def test_any_imports_leave_each_review_once_as_last_given(imports):
    with tempfile.TemporaryDirectory() as folder:
        store, expected = Store(f"{folder}/lake"), {}
        for texts in imports:
            land(store, [review(number, text=text) for number, text in texts.items()])
            expected |= {f"R{number}": text for number, text in texts.items()}
        held = store.read(REVIEWS, ["source_review_id", "text"]).to_pydict()
        assert list(zip(*held.values(), strict=True)) == list(expected.items())
