from dataclasses import replace

import pyarrow as pa
import pytest

from bookemo.errors import CheckError
from bookemo.quality.checker import Checker
from bookemo.scoring.steps import POLARITY, STEPS
from bookemo.tables.catalog import BOOKS, QUARANTINE, REVIEW_SCORES, REVIEWS
from tests.lakes import analyse, build_lake, column, land_files, review, write_csv


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checks")
    path = write_csv(folder / "in.csv", [review(number) for number in range(30)])
    return build_lake(folder / "lake", path, is_checked=True)


def spoiled(rows, name, value, count=1):
    values = pa.array([value] * count + rows[name].to_pylist()[count:], rows[name].type)
    return rows.set_column(rows.column_names.index(name), name, values)


@pytest.mark.parametrize(
    ("table", "name", "value", "reason"),
    [
        (REVIEWS, "stars", 9, "stars to be between"),
        (REVIEWS, "book_id", "nowhere", "book_id is in the lake"),
        (REVIEWS, "review_id", None, "review_id to not be null"),
        (REVIEW_SCORES, "feeling_fear", 1.5, "highest of feeling_delight"),
        (REVIEW_SCORES, "subjectivity", float("nan"), "subjectivity to be between"),
        (REVIEW_SCORES, "sentiment", None, "sentiment is set for English alone"),
        (REVIEW_SCORES, "lexicon_class", "great", "lexicon_class to be in set"),
    ],
)
def test_a_bad_row_is_named_with_its_reason(lake, table, name, value, reason):
    faults = Checker(lake)(table, spoiled(lake.read(table), name, value))
    assert list(faults) == [0]
    assert reason in faults[0]


def test_a_missing_score_row_or_a_repeated_book_fails_the_whole(lake):
    ids = lake.read(REVIEWS, ["review_id"])["review_id"]
    with pytest.raises(CheckError, match="row count to equal 30"):
        Checker(lake)(REVIEW_SCORES, lake.read(REVIEW_SCORES).slice(1), ids)
    with pytest.raises(CheckError, match="book_id to be unique"):
        Checker(lake)(BOOKS, pa.concat_tables([lake.read(BOOKS)] * 2))


@pytest.mark.parametrize("count", [1, 30])
def test_bad_scores_are_never_published(store, tmp_path, monkeypatch, count):
    def faulty(rows, lexicon):
        return spoiled(POLARITY.compute(rows, lexicon), "polarity", 7.0, count)

    monkeypatch.setitem(STEPS, "polarity", replace(POLARITY, compute=faulty))
    land_files(store, write_csv(tmp_path / "in.csv", [review(n) for n in range(30)]))
    if count == 30:
        with pytest.raises(CheckError, match="in/s0000"):
            analyse(store, check=Checker(store))
        assert store.count(REVIEW_SCORES) == 0
    else:
        analyse(store, check=Checker(store))
        assert [p is None for p in column(store, REVIEW_SCORES, "polarity")] == [True] + [
            False
        ] * 29
        assert column(store, QUARANTINE, "review_id") == column(store, REVIEWS, "review_id")[:1]
