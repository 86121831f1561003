import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bookemo.discovery.naming import Names, find_book
from bookemo.errors import InputError
from bookemo.sources.records import Mention
from bookemo.tables.catalog import BOOKS
from tests.discovery.shelves import add_rows, lake_of

SHELF = [
    {"title": "Emma", "author": "Jane Austen", "isbn": "0141439580", "goodreads_id": "6969"},
    {"title": "Emma in Winter", "author": "Mary Shelley", "goodreads_id": "1984"},
    {"title": "1984", "author": "H. G. Wells", "asin": "B00ABCDEFG"},
    {"title": "Poems", "author": "Emily Dickinson"},
    {"title": "Poems", "author": "Emily Brontë"},
    {"title": "The Hound of the Baskervilles (Sherlock Holmes, #5)", "author": "A. Conan Doyle"},
    {"title": "Walden: Life in the Woods", "author": "Henry David Thoreau"},
    {"title": "Walden Revisited", "author": "Mark Twain"},
    {"title": "Stand by Me", "author": "Jack London", "book_id": "shelf-77"},
    {"title": "Tales (Tales, #1)", "author": "Edgar Allan Poe"},
    {"title": "Tales (Tales, #2)", "author": "Edgar Allan Poe"},
    {"title": "Collected Letters 1", "author": "Mark Twain"},
    {"title": "Les Misérables"},
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return lake_of(tmp_path_factory.mktemp("naming"), SHELF)


@pytest.fixture(scope="module")
def ids(store):
    return store.read(BOOKS)["book_id"].to_pylist()


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("  EMMA ", 0),
        ("emma by austen", 0),
        ("Emma - Austen, Jane", 0),
        ("emma jane austen", 0),
        ("0-14-143958-0", 0),
        ("ISBN 978-0141439587", 0),
        ("141439580", 0),
        ("6969", 0),
        ("6969.Emma", 0),
        ("https://www.goodreads.com/en/book/show/6969-emma?from=x", 0),
        ("goodreads:1984", 1),
        ("1984", 2),
        ("b00abcdefg", 2),
        ("https://www.amazon.com/x/dp/B00ABCDEFG", 2),
        ("poems by dickinson", 3),
        ("Poems, Emily Bronte", 4),
        ("hound of the baskervilles", 5),
        ("baskervilles", 5),
        ("the hound of the baskerviles", 5),
        ("hund of the baskervilles by Doyle", 5),
        ("walden", 6),
        ("stand by me", 8),
        ("stand by me by london", 8),
        ("shelf-77", 8),
        ("Tales (Tales #2)", 10),
        ("les miserables by Victor Hugo", 12),
    ],
)
def test_a_name_finds_its_book(store, ids, name, row):
    assert find_book(store, name) == ids[row]


def test_an_ambiguous_name_lists_authors_and_ids(store, ids):
    with pytest.raises(InputError, match="fits 2 books") as error:
        find_book(store, "poems")
    assert f"Poems by Emily Dickinson [{ids[3]}]" in str(error.value)
    assert find_book(store, ids[4]) == ids[4]


@pytest.mark.parametrize(
    ("name", "near"),
    [
        ("Emma by Mark Twain", "Emma by Jane Austen"),
        ("Collected Letters 2", "Collected Letters 1"),
        ("Walden: The Sequel", "Walden"),
    ],
)
def test_another_book_is_suggested_and_not_taken(store, name, near):
    with pytest.raises(InputError, match=f"(?s)No book.*{near}"):
        find_book(store, name)


def test_a_retired_id_finds_the_merged_book(tmp_path):
    store = lake_of(tmp_path, [{"title": "Kim", "goodreads_id": "5"}, {"isbn": "0141439580"}])
    kept, retired = store.read(BOOKS)["book_id"].to_pylist()
    add_rows(store, "editions", [{"goodreads_id": "5", "isbn": "0141439580"}])
    assert find_book(store, retired) == kept


def test_a_list_is_matched_without_guessing(store, ids):
    entries = [
        "Walden",
        "Winter",
        "Poems",
        Mention(title="Another Title", isbn13="9780141439587"),
        Mention(title="Emma: A Life", authors=("Mark Twain",)),
        Mention(title="Emma: An Annotated Text", authors=("Jane Austen",)),
    ]
    assert Names(store).match(entries) == [ids[6], None, None, ids[0], None, ids[0]]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.characters() | st.sampled_from(" ,:(by"), max_size=30))
def test_any_text_finds_a_book_or_is_refused(store, ids, name):
    try:
        assert find_book(store, name) in ids
    except InputError as error:
        assert "book" in str(error)
