from protego import Protego

from bookemo.tables.catalog import BOOKS, REVIEWS
from tests.sites import PAGE_KEY, ROBOTS


def test_seven_bad_nights_end_with_exactly_the_sites_reviews(sites, nights):
    sites.add_book(9, "Emma: A Study Guide", "Jane Austen", reviews=2, ratings=10**6)
    emma, dracula, kim = books = [
        sites.add_book(1, "Emma", "Jane Austen", reviews=140),
        sites.add_book(2, "Dracula", "Bram Stoker", reviews=12),
        sites.add_book(3, "Kim", "Rudyard Kipling", reviews=0),
    ]
    nights.list("Emma by Jane Austen", "https://www.goodreads.com/book/show/2-dracula", 3)
    forbidden = (302, "", {"Location": "/book/reviews/2"})
    #: Each night's faults (path, fault, how often), and words of the errors that must follow.
    week = [
        ([("/book/show/1", (429, "", {"Retry-After": "0"}), 1)], []),
        ([("/book/show/2", "202", 1)], ["firewall challenge"]),
        ([("/book/show/1", "500", 9), ("/book/show/2", "cut", 1)], ["HTTP 500"]),
        ([("/book/show/3", "stall", 1), ("/book/show/2", forbidden, 1)], ["robots.txt forbids"]),
        ([("/book/show/1", "shell", 1), ("/book/show/3", "shell", 9)], ["holds no book"]),
        ([(f"/book/show/{book.id}", "redesign", 9) for book in books], ["layout"] * 3),
        ([("/graphql", "500", 2)], []),
    ]
    for night, (faults, errors) in enumerate(week):
        sites.mend()
        for path, fault, times in faults:
            sites.break_path(path, fault, times=times)
        for book in books:
            book.add_reviews(3)
        for review in (emma.reviews[night], emma.reviews[-20], dracula.reviews[0], kim.reviews[-1]):
            review["text"] = f"Rewritten on night {night}, and I liked it more."

        report = nights.scrape(paging_url=sites.paging_url, refresh_days=0, request_timeout=1.5)

        assert len(report.errors) == len(errors), (night, report.errors)
        assert all(words in error for words, error in zip(errors, report.errors, strict=True))

    assert nights.review_texts() == sorted(
        (review["id"], review["text"].replace("<br />", "\n"))
        for book in books
        for review in book.reviews
    )
    titles = {row["book_id"]: row["title"] for row in nights.rows(BOOKS)}
    on_book = {row["source_review_id"]: titles[row["book_id"]] for row in nights.rows(REVIEWS)}
    assert on_book == {review["id"]: book.title for book in books for review in book.reviews}
    robots = Protego.parse(ROBOTS)
    assert all(robots.can_fetch(sites.url + path, "bookemo") for path in sites.paths())
    assert PAGE_KEY.encode() not in nights.stored_bytes()

    before = nights.store.storage.stamps(REVIEWS.folder)
    nights.scrape(paging_url=sites.paging_url, force=True)
    assert nights.store.storage.stamps(REVIEWS.folder) == before
