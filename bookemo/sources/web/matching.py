"""Choose, among the site's search results, the book that a line of the list means."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rapidfuzz import fuzz

from bookemo.errors import BookemoError
from bookemo.sources.titles import author_key, title_key
from bookemo.sources.web.errors import LayoutError
from bookemo.sources.web.replies import read_json
from bookemo.sources.web.word_lists import find_words

# Namesakes with a tenth of a book's ratings are rarely what a bare title means; closer than that,
# the user has to say.
DOMINANCE = 10
# Guides are often titled "Emma by Jane Austen" and have a handful of ratings. A real book with
# "by" in its title must have more than they do.
MIN_RATINGS_WITH_BY = 100
MIN_SURNAME_LIKENESS = 90  # passes Dostoevsky for Dostoyevsky, but not Austin for Austen

_BY = re.compile(r",? by ", re.IGNORECASE)
_SUBTITLE = re.compile(r"[:;：]| [-–—] |, or\b| \(")
_ISSUE_OR_RANGE = re.compile(r"#\d+\s*$|(?:#|\bbooks )\d+\s*[-–]\s*\d", re.IGNORECASE)
_WORD = re.compile(r"[^\s()]+")
_MAX_NAME_WORDS = 5


class NoMatchError(BookemoError):
    """A line that matches no book, or several."""


@dataclass(frozen=True)
class Candidate:
    book_id: str
    work_id: str | None
    title: str
    bare_title: str
    author: str
    ratings: int

    def __str__(self) -> str:
        return f"{self.title!r} by {self.author!r} (id {self.book_id}, {self.ratings:,} ratings)"


Search = Callable[[str], list[Candidate]]


def parse_candidates(text: str) -> list[Candidate]:
    reply = read_json(text)
    candidates = [
        Candidate(
            book_id,
            row["workId"].id(),
            title,
            row["bookTitleBare"].text() or title,
            row["author"]["name"].text() or "",
            row["ratingsCount"].count() or 0,
        )
        for row in reply.rows()
        if (book_id := row["bookId"].id())
        and (title := row["title"].text() or row["bookTitleBare"].text())
    ]
    if not candidates and reply.value != []:
        raise LayoutError("the layout of search results has changed: no bookId and title", text)
    return candidates


def names_title(typed: str, title: str) -> bool:
    """Whether `typed` is `title`, with or without its subtitle."""
    return title_key(typed) in (title_key(title), title_key(_SUBTITLE.split(title)[0]))


def same_title(first: str, second: str) -> bool:
    """Equal, or equal once one of them loses its subtitle. Two subtitles make two books."""
    return names_title(first, second) or names_title(second, first)


def same_author(first: str, second: str) -> bool:
    """Like surnames, and the same first initial where both names have one."""
    (surname, _, initial), (other_surname, _, other_initial) = (
        author_key(name).partition(" ") for name in (first, second)
    )
    is_alike = bool(surname) and fuzz.ratio(surname, other_surname) >= MIN_SURNAME_LIKENESS
    return is_alike and (initial == other_initial or not (initial and other_initial))


def is_derivative(title: str, author: str, *, wanted: str) -> bool:
    """Whether it is a guide, comic or box set, unless `wanted` asks for one."""
    if _ISSUE_OR_RANGE.search(title) and not _ISSUE_OR_RANGE.search(wanted):
        return True
    marks = find_words("derivatives", f"{title} {author}")
    return not set(marks) <= set(find_words("derivatives", wanted))


def choose_by_isbn(isbn: str, search: Search) -> Candidate:
    works = _by_work(search(isbn))
    if len(works) == 1:
        return works[0]
    raise _ambiguous(works) if works else NoMatchError("Goodreads has no book with this ISBN")


def choose_by_title(line: str, search: Search) -> Candidate:
    """`line` is a title, alone or with its author."""
    has_by = bool(_BY.search(line))
    queries = [line]
    if has_by:
        last = list(_BY.finditer(line))[-1]
        title, author = line[: last.start()], line[last.end() :]
        queries = [f"{title} {author}", line, title]  # with "by", guides crowd out the book
    seen: list[Candidate] = []
    for query in queries:
        seen += search(query)
        books = [row for row in seen if not is_derivative(row.title, row.author, wanted=line)]
        if matches := _match_with_author(line, books, names_title):
            return _settle(matches, line)
    # A typed subtitle is dropped last, and only where the author agrees: it may name a sequel.
    matches = [
        row
        for row in books
        if names_title(line, row.bare_title) and (not has_by or row.ratings >= MIN_RATINGS_WITH_BY)
    ] or _match_with_author(line, books, same_title)
    if matches:
        return _settle(matches, line)
    nearest = f". Search found {_name(_by_work(seen))}" if seen else ""
    raise NoMatchError(f"no book matches{nearest}. Correct the line, or give an id or address")


def _match_with_author(
    line: str, books: list[Candidate], fits: Callable[[str, str], bool]
) -> list[Candidate]:
    """Try each cut of the line into a title and a name, in either order."""
    readings = [(line[: by.start()], line[by.end() :]) for by in _BY.finditer(line)]
    # "A and B", or "A B, C D": the site names only the first author.
    readings += [(title, re.split(r",| and | & ", names)[0]) for title, names in readings]
    if not readings:
        starts = [word.start() for word in _WORD.finditer(line)][1:]
        cuts = [(line[:at].strip(" ,:-–—("), line[at:].strip(" )")) for at in starts]
        readings = cuts[-_MAX_NAME_WORDS:] + [cut[::-1] for cut in cuts[:_MAX_NAME_WORDS]]
    return [
        book
        for book in books
        if any(
            fits(title, book.bare_title) and same_author(name, book.author)
            for title, name in readings
        )
    ]


def _by_work(rows: Iterable[Candidate]) -> list[Candidate]:
    """One edition of each work, most rated first."""
    works: dict[str, Candidate] = {}
    for row in sorted(rows, key=lambda row: -row.ratings):
        works.setdefault(row.work_id or f"edition {row.book_id}", row)
    return list(works.values())


def _settle(matches: list[Candidate], line: str) -> Candidate:
    best, *others = works = _by_work(matches)
    # The same author's "Dune: A Sequel" is no rival to "Dune".
    rivals = [
        other
        for other in others
        if other.ratings * DOMINANCE >= best.ratings
        and not (same_author(other.author, best.author) and _is_longer(other, best, line))
    ]
    if rivals:
        raise _ambiguous(works)
    return best


def _is_longer(other: Candidate, best: Candidate, line: str) -> bool:
    typed = title_key(line)
    return title_key(best.bare_title) in typed and title_key(other.bare_title) not in typed


def _ambiguous(works: list[Candidate]) -> NoMatchError:
    return NoMatchError(f"several books match: {_name(works)}. Add the author, or give an id")


def _name(works: list[Candidate]) -> str:
    return "; ".join(map(str, works[:5]))
