"""Ask Open Library and Google Books about one book, and believe only what is the same book."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from urllib.parse import urlencode

from bookemo.sources.genres import genre_key
from bookemo.sources.records import Mention
from bookemo.sources.titles import split_series, title_key
from bookemo.sources.web.errors import NotFoundError
from bookemo.sources.web.matching import is_derivative, same_author, same_title
from bookemo.sources.web.replies import Node, read_json
from bookemo.sources.web.site import Site
from bookemo.sources.web.word_lists import load_words

_SEARCH_ROWS = 5
_SEARCH_FIELDS = "key,title,author_name,first_publish_year,number_of_pages_median,subject"
_WORK_KEY = re.compile(r"/works/OL[0-9]+W")


def ask_open_library(site: Site, book: Mention) -> Iterator[Mention]:
    """Details, surest first. A request is made only when the caller asks for more."""
    work_key = None
    if book.isbn13:
        edition = _ask(site, f"/isbn/{book.isbn13}.json")
        isbns = [row.isbn() for name in ("isbn_13", "isbn_10") for row in edition[name].rows()]
        if _is_same_edition(book, isbns, edition["title"]):
            yield Mention(
                title=edition["title"].text(),
                description=_read_description(edition),
                genres=_read_genres(edition["subjects"]),
                published_year=edition["publish_date"].year(),
                publisher=next(iter(edition["publishers"].texts()), None),
                pages=edition["number_of_pages"].count() or None,
            )
            work_key = next((work["key"].text() for work in edition["works"].rows()), None)
            yield _ask_work(site, work_key)
    if book.title and book.authors:
        words = f"{split_series(book.title).title} {book.authors[0]}"
        query = urlencode({"q": words, "fields": _SEARCH_FIELDS, "limit": _SEARCH_ROWS})
        hits = _ask(site, f"/search.json?{query}")["docs"].rows()
        exact = title_key(book.title)
        for hit in sorted(hits, key=lambda hit: title_key(hit["title"].text() or "") != exact):
            if _is_same_work(book, hit["title"].text(), hit["author_name"].texts()):
                yield Mention(
                    genres=_read_genres(hit["subject"]),
                    first_published_year=hit["first_publish_year"].count(),
                    pages=hit["number_of_pages_median"].count() or None,
                )
                if hit["key"].text() != work_key:
                    yield _ask_work(site, hit["key"].text())
                return


def ask_google_books(site: Site, book: Mention, key: str) -> Iterator[Mention]:
    if book.isbn13:
        words = f"isbn:{book.isbn13}"
    else:
        title, author = split_series(book.title or "").title, book.authors[0]
        words = 'intitle:"{}" inauthor:"{}"'.format(*(s.replace('"', " ") for s in (title, author)))
    # In a header, the key is in no address that a library or a proxy might log.
    reply = site.ask(
        f"/books/v1/volumes?{urlencode({'q': words})}", read_json, headers={"X-Goog-Api-Key": key}
    )
    for item in reply["items"].rows():
        volume = item["volumeInfo"]
        isbns = [row["identifier"].isbn() for row in volume["industryIdentifiers"].rows()]
        title = ": ".join(filter(None, (volume["title"].text(), volume["subtitle"].text())))
        is_edition = _is_same_edition(book, isbns, volume["title"])
        if is_edition or _is_same_work(book, title, volume["authors"].texts()):
            yield Mention(
                title=volume["title"].text(),
                authors=tuple(volume["authors"].texts()),
                description=volume["description"].text(),
                genres=_read_genres(volume["categories"]),
                pages=volume["pageCount"].count() or None,
                # Its date is the edition's, so it is never taken for the first publication.
                published_year=volume["publishedDate"].year() if is_edition else None,
                publisher=volume["publisher"].text() if is_edition else None,
            )
            return


def _ask(site: Site, path: str) -> Node:
    with suppress(NotFoundError):
        return site.ask(path, read_json)
    return Node(None)


def _ask_work(site: Site, key: str | None) -> Mention:
    work = _ask(site, f"{key}.json") if key and _WORK_KEY.fullmatch(key) else Node(None)
    return Mention(
        description=_read_description(work),
        genres=_read_genres(work["subjects"]),
        first_published_year=work["first_publish_date"].year(),
    )


def _is_same_edition(book: Mention, isbns: list[str | None], title: Node) -> bool:
    # Publishers reuse ISBNs and files mistype them, so the title must agree too.
    is_titled_alike = not book.title or same_title(book.title, title.text() or "")
    return book.isbn13 is not None and book.isbn13 in isbns and is_titled_alike


def _is_same_work(book: Mention, title: str | None, authors: list[str]) -> bool:
    if not (title and book.title and same_title(book.title, title)):
        return False
    is_by_author = any(same_author(ours, theirs) for ours in book.authors for theirs in authors)
    wanted = " ".join((*book.authors, book.title))
    return is_by_author and not is_derivative(title, " ".join(authors), wanted=wanted)


def _read_description(record: Node) -> str | None:
    return record["description"].text() or record["description"]["value"].text()


@cache
def _genres_by_heading() -> dict[str, str]:
    entries = (line.partition("=") for line in load_words("genres"))
    return {
        genre_key(heading): genre.strip()
        for genre, _, others in entries
        for heading in (genre, *others.split(";"))
        if heading
    }


def _read_genres(subjects: Node) -> tuple[str, ...]:
    headings = (part for subject in subjects.texts() for part in re.split(r"[,/]|--", subject))
    genres = (_genres_by_heading().get(genre_key(heading)) for heading in headings)
    return tuple(dict.fromkeys(filter(None, genres)))
