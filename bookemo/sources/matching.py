"""Decide which mentions are the same work.

The result depends only on the mentions and the overrides, so books merge, and part again, as the
evidence changes. Surer keys go first, and two Goodreads works never become one.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Literal, NamedTuple

from bookemo.sources.ids import make_id


class Naming(NamedTuple):
    """The part of a mention that says which book it is."""

    mention_id: str
    source: str
    source_book_id: str | None
    goodreads_work_id: str | None
    goodreads_book_id: str | None
    open_library_work_id: str | None
    isbn13: str | None
    asin: str | None
    title_key: str | None
    author_key: str | None
    series_position: str | None

    def keys(self) -> list[str]:
        """The keys that `book_keys` lists, the surest first."""
        both = self.title_key and self.author_key and f"{self.title_key}|{self.author_key}"
        values = (
            ("goodreads-work", self.goodreads_work_id),
            *self.edition_ids(),
            ("title", both),
            ("id", self.source_book_id and f"{self.source}:{self.source_book_id}"),
            ("title", self.title_key),
        )
        return [f"{kind}:{value}" for kind, value in values if value]

    def edition_ids(self) -> list[tuple[str, str]]:
        values = (
            ("goodreads", self.goodreads_book_id),
            ("isbn", self.isbn13),
            ("asin", self.asin),
            ("openlibrary", self.open_library_work_id),
        )
        return [(kind, value) for kind, value in values if value]


class Override(NamedTuple):
    #: `join` makes one book of all that have the keys; `split` also keeps it from every other.
    action: Literal["join", "split"]
    keys: Sequence[str]


class Match(NamedTuple):
    book_id: str
    matched_by: str
    #: The id that the book would have had if this mention had come first.
    own_book_id: str


class _Works:
    """Disjoint sets of mentions, each known by its first."""

    def __init__(self, mentions: Sequence[Naming]) -> None:
        self.mentions = mentions
        self.matched_by = ["first"] * len(mentions)
        self.work = [mention.goodreads_work_id for mention in mentions]
        self.has_author = [bool(mention.author_key) for mention in mentions]
        self.apart: set[int] = set()
        self._parent = list(range(len(mentions)))

    def first(self, at: int) -> int:
        while self._parent[at] != at:
            self._parent[at] = self._parent[self._parent[at]]
            at = self._parent[at]
        return at

    def firsts(self, members: Iterable[int]) -> list[int]:
        return sorted({self.first(member) for member in members})

    def groups(self, keys: Callable[[Naming], Iterable[Hashable]]) -> list[list[int]]:
        """The mentions that share each key."""
        members = defaultdict(list)
        for at, mention in enumerate(self.mentions):
            if at not in self.apart:
                for key in keys(mention):
                    members[key].append(at)
        return [group for group in members.values() if len(group) > 1]

    def join(self, members: Iterable[int], matched_by: str) -> None:
        """Make one book of them; if they hold several works, of those that hold none."""
        firsts = self.firsts(members)
        if matched_by != "override" and len({self.work[at] for at in firsts} - {None}) > 1:
            firsts = [at for at in firsts if self.work[at] is None]
        for at in firsts[1:]:
            self._parent[at], self.matched_by[at] = firsts[0], matched_by
            self.work[firsts[0]] = self.work[firsts[0]] or self.work[at]
            self.has_author[firsts[0]] |= self.has_author[at]

    def distinct(self, members: Iterable[int], field: str) -> set[str]:
        return {getattr(self.mentions[at], field) for at in members} - {None}


def match_books(mentions: Sequence[Naming], overrides: Sequence[Override] = ()) -> list[Match]:
    works = _Works(mentions)
    named = _named(mentions, overrides)
    works.apart = {
        at for override, members in named if override.action == "split" for at in members
    }
    for group in works.groups(lambda mention: filter(None, [mention.goodreads_work_id])):
        works.join(group, "work_id")
    editions = works.groups(Naming.edition_ids)
    for group in editions:
        works.join(group, "edition_id")
    other_titles = _other_titles(mentions, editions)
    for group in works.groups(_local_id):
        # Files of one folder share a source, yet each may number its books from 1.
        if all(len(works.distinct(group, field)) <= 1 for field in ("title_key", "author_key")):
            works.join(group, "edition_id")
    for group in works.groups(_title_and_author):
        misnamed = _misnamed(mentions, group, other_titles)
        works.apart |= misnamed
        for volume in _volumes(works, [at for at in group if at not in misnamed]):
            works.join(volume, "title_author")
    for group in works.groups(lambda mention: filter(None, [mention.title_key])):
        for volume in _volumes(works, group):
            _join_by_title(works, volume)
    for _, members in named:
        works.join(members, "override")
    return _with_ids(works)


def _named(
    mentions: Sequence[Naming], overrides: Sequence[Override]
) -> list[tuple[Override, list[int]]]:
    members: dict[str, list[int]] = {key: [] for override in overrides for key in override.keys}
    for at, mention in enumerate(mentions if members else ()):
        for key in members.keys() & mention.keys():
            members[key].append(at)
    return [(each, [at for key in each.keys for at in members[key]]) for each in overrides]


def _other_titles(mentions: Sequence[Naming], editions: list[list[int]]) -> dict[int, str]:
    """For a mention with no Goodreads id, the title that Goodreads gives its edition."""
    titles: dict[int, str] = {}
    for group in editions:
        own = (mentions[at].title_key for at in group if mentions[at].goodreads_book_id)
        if title := next(filter(None, own), None):
            titles |= {at: title for at in group if not mentions[at].goodreads_book_id}
    return titles


def _misnamed(mentions: Sequence[Naming], group: list[int], others: dict[int, str]) -> set[int]:
    """Those whose shared title hides different books, as a series' name on each volume does."""
    shared = mentions[group[0]].title_key or ""
    titles = {others[at] for at in group if at in others}
    if any(mentions[at].goodreads_book_id for at in group):
        titles.add(shared)
    longest = max(titles, key=len, default="")
    if all(f"{longest} ".startswith(f"{title} ") for title in titles):
        return set()  # they differ only by a subtitle
    return {at for at in group if others.get(at, shared) != shared}


def _local_id(mention: Naming) -> list[tuple[str, str]]:
    return [(mention.source, mention.source_book_id)] if mention.source_book_id else []


def _title_and_author(mention: Naming) -> list[tuple[str, str]]:
    title, author = mention.title_key, mention.author_key
    return [(title, author)] if title and author else []


def _volumes(works: _Works, group: list[int]) -> list[list[int]]:
    """Volumes of a series may share a title, as "Saga (Saga, #1)" and "Saga (Saga, #2)" do."""
    if len(works.distinct(group, "series_position")) <= 1:
        return [group]
    volumes = defaultdict(list)
    for at in group:
        volumes[works.mentions[at].series_position].append(at)
    return list(volumes.values())


def _join_by_title(works: _Works, group: list[int]) -> None:
    """A title alone joins only where one side has no author and there is one candidate."""
    by_source = defaultdict(set)
    for at in group:
        if (mention := works.mentions[at]).source_book_id:
            # Rows with and without an author come from different files, each with its own ids.
            by_source[mention.source, bool(mention.author_key)].add(works.first(at))
    told_apart = {at for firsts in by_source.values() if len(firsts) > 1 for at in firsts}
    firsts = works.firsts(group)
    loose = [
        at for at in firsts if not (works.has_author[at] or works.work[at] or at in told_apart)
    ]
    firm = sorted(set(firsts) - set(loose))
    is_one_book = (
        not told_apart
        and sum(works.has_author[at] for at in firm) <= 1
        and sum(works.work[at] is not None for at in firm) <= 1
    )
    works.join(firsts if is_one_book else loose, "title_alone")


def _with_ids(works: _Works) -> list[Match]:
    """A book takes its id from its first mention's surest key, so later mentions never move it."""
    own_ids: list[str] = []
    owners: dict[str, int] = {}
    for at, mention in enumerate(works.mentions):
        own_id = make_id("b", mention.keys()[0])
        if owners.setdefault(own_id, works.first(at)) != works.first(at):
            own_id = make_id("b", mention.mention_id)
        own_ids.append(own_id)
    return [
        Match(own_ids[works.first(at)], works.matched_by[at], own_id)
        for at, own_id in enumerate(own_ids)
    ]
