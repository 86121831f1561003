"""From what a user asks to plain answers. Each kind of question imports only what it needs."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from bookemo.discovery.arrays import Flags
from bookemo.discovery.library import Library
from bookemo.discovery.search import find_books, of_genres, rank_genres, wishes_of
from bookemo.errors import InputError
from bookemo.lake.store import Store

Some = str | Iterable[str]
File = str | PathLike[str] | None
Answers = list[dict[str, Any]]


class Question:
    def __init__(
        self, store: Store, genres: Some, among: File, top: int, on_note: Callable[[str], object]
    ) -> None:
        if top < 1:
            raise InputError(f"--top {top}: ask for at least 1.")
        self._library = Library(store, on_note)
        self._genres, self._among, self._top = _listed(genres), _path(among), top
        self._is_narrowed = bool(self._genres or self._among)

    @cached_property
    def _allowed(self) -> Flags:
        allowed = of_genres(self._library, self._genres)
        if self._among:
            from bookemo.discovery.lists import books_among

            allowed &= books_among(self._library, self._among)
        return allowed

    def similar(self, book: str, by: str) -> Answers:
        from bookemo.discovery.similar import similar_books

        return _plain(similar_books(self._library, str(book), by, self._allowed, self._top))

    def find(self, more: Some, less: Some, like: Some, rank: str) -> Answers:
        wishes, liked = wishes_of(self._library, _listed(more), _listed(less)), _listed(like)
        if (ranked := rank.lower().removesuffix("s")) == "genre" and not liked:
            return _plain(rank_genres(self._library, wishes, self._allowed, self._top))
        if ranked != "book":
            raise InputError(f"--rank {rank}: choose books, or genres without --like.")
        if not (wishes or liked or self._is_narrowed):
            raise InputError("Say what to find, as in --more funny --less sad, or --like BOOK.")
        return _plain(find_books(self._library, wishes, liked, self._allowed, self._top))

    def recommend(
        self, like: Some, dislike: Some, reader: str | None, export: File, *, like_minded: bool
    ) -> Answers:
        from bookemo.discovery.like_minded import like_minded_readers
        from bookemo.discovery.recommend import Recommender
        from bookemo.discovery.taste import taste_of

        library = self._library
        if (reader or like_minded) and library.store.is_frozen and not len(library.reader_ids):
            raise InputError(
                f"The snapshot {library.store.location} names no readers, as after --no-readers, "
                "and --reader and --like-minded need them. Use the lake that it came from."
            )
        taste = taste_of(
            library,
            like=_listed(like),
            dislike=_listed(dislike),
            reader=reader,
            export=_path(export),
        )
        if not like_minded:
            return _plain(Recommender(library).recommend(taste, self._allowed, self._top))
        if self._is_narrowed:
            raise InputError("--genre and --among choose books. Leave them out with --like-minded.")
        return _plain(like_minded_readers(library, taste, top=self._top))


def _listed(some: Some) -> list[str]:
    return [some] if isinstance(some, str) else [str(one) for one in some]


def _path(file: File) -> Path | None:
    return None if file is None else Path(file).expanduser()


def _plain(answers: Iterable[Any]) -> Answers:
    return [asdict(answer) for answer in answers]
