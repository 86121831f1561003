import json

from bookemo.lake.store import Store
from bookemo.tables.catalog import BOOKS, PROFILE_HISTORY, RATINGS, REVIEW_SCORES
from tests.lakes import review, write_csv
from tests.sites import Sites


def test_a_blocked_night_finishes_its_other_steps_fails_and_resumes(bookemo, tmp_path):
    store = Store(tmp_path / "data_lake")
    (tmp_path / "books.txt").write_text("11\n12\nNo Such Book by Nobody\n")
    write_csv(tmp_path / "inbox" / "drop.csv", [review(1)])
    with Sites() as sites:
        sites.add_book(11, "Emma", "Jane Austen", reviews=3)
        sites.add_book(12, "Kim", "Rudyard Kipling", reviews=4)
        sites.break_path("/book/show/12", "202")
        assert "challenge" in bookemo("refresh", status=1, **sites.environment())
        assert store.count(REVIEW_SCORES) == 4
        assert (tmp_path / "data_lake" / "_report" / "index.html").exists()
        assert "No refresh completed" in bookemo("status", "--max-age", "26h", status=1)

        sites.mend()
        printed = bookemo("refresh", **sites.environment())
        assert "4 new reviews" in printed
        assert "Warning" in printed
        assert "No Such Book" in printed
        assert sites.paths("/book/show/11") == ["/book/show/11"]
    assert (store.count(REVIEW_SCORES), store.count(PROFILE_HISTORY)) == (8, 3)
    status = json.loads(bookemo("status", "--max-age", "26h", "--json"))
    assert [bool(line["last_success"]) for line in status["list"]] == [True, True, False]


def test_the_saved_pages_older_copies_first(bookemo, data, tmp_path):
    paths = sorted((data / "sites" / "goodreads" / "book_page").iterdir())
    pages = {path: path.name.partition("_")[0] for path in paths}
    (tmp_path / "books.txt").write_text("\n".join(set(pages.values())))
    with Sites() as sites:
        for copies in (reversed(paths), paths):
            sites.replies |= {f"/book/show/{pages[path]}": path.read_bytes() for path in copies}
            bookemo("refresh", "--force", **sites.environment())
    store = Store(tmp_path / "data_lake")
    assert [store.count(table) for table in (BOOKS, REVIEW_SCORES, RATINGS)] == [20, 514, 2]
