"""Small hand-typed tables, and columns whose names have two meanings."""

import pytest

from bookemo.errors import InputError
from bookemo.sources.mapping import parse_mapping
from tests.sources.imports import imported, refusal, saved

EXPORT = (
    "Book Id,Title,Author,ISBN,My Rating,Date Read,Date Added,Exclusive Shelf,My Review,"
    "Private Notes\n"
    '6969,Emma,Jane Austen,"=""0141439580""",4,2024/01/22,2023/12/25,read,Witty,Hidden note\n'
    '1,Kim,Rudyard Kipling,"=""""",0,,2024/02/13,to-read,,Hidden note\n'
    ",,,,3,,2024/02/14,read,Of no book,Hidden note\n"
)


@pytest.mark.parametrize(
    "content, expected",
    [
        ("title,review\nEmma,Witty", {"title": "Emma"}),
        ("book_id,review_text\n7,Witty", {"source_book_id": "7", "goodreads_book_id": None}),
        (
            "id,book,user,rating,review,date\n1,Emma,Hidden,4,Witty,2024-05-06",
            {"title": "Emma", "stars": 4, "source_review_id": "1"},
        ),
        ("title,author,review\nEmma,Jane Austen,Witty", {"authors": ("Jane Austen",)}),
        ("book,title,review\n12,Emma,Witty", {"title": "Emma", "source_book_id": "12"}),
        ("id,title,review\n1,Emma,Witty\n1,Emma,Warm\n2,Kim,Long", {"source_book_id": "1"}),
        ("id,review\n1,Witty\n1,Warm\n1,Long", {"source_book_id": "1"}),
        ("book_id,title,review\n7,Wow,Witty\n7,Meh,Long", {"title": None}),
        ("title,comments,thoughts\nEmma,12,Witty", {"title": "Emma"}),
        ("title,review,text\nEmma,,Witty", {"title": "Emma"}),
        ("title,user,description\nEmma,Hidden,Witty", {"description": None}),
        ("book,name,rating,summary\nEmma,Hidden,4,Witty", {"stars": 4}),
        ("title,summary,review\nEmma,A headline,Witty", {"description": None}),
        ("title,Rating (out of 10),review\nEmma,4,Witty", {"stars": 2}),
        ("isbn,review\n9780000000001,Witty", {"source_book_id": "9780000000001", "isbn13": None}),
        ("isbn,review\n141439580.0,Witty", {"isbn13": "9780141439587"}),
        ("title,review\nNull,Witty", {"title": "Null"}),
        ("title,review\n1984,Witty", {"title": "1984"}),
        # The reviewer's name or link.
        ("title,name,review\nEmma,Hidden,Witty", {"title": "Emma"}),
        ("title,review,author\nEmma,Witty,Hidden", {"authors": None}),
        ("book_id,author,review\n7,Hidden,Witty", {"authors": None}),
        ("book,author,review\nEmma,Hidden A,Witty\nEmma,Hidden B,Ok\nEmma,Hidden C,No", {}),
        ("book,author,review\nEmma,https://example.org/Hidden,Witty", {"authors": None}),
        ("book,book_author,author,review\nEmma,Austen,Hidden,Witty", {"authors": ("Austen",)}),
        ("title,url,review\nEmma,https://example.org/user/Hidden,Witty", {"title": "Emma"}),
        ("id,title,review\nhttps://example.org/user/Hidden,Emma,Witty", {"title": "Emma"}),
        ("title,author_id,name,review\nEmma,3,Hidden,Witty", {"title": "Emma"}),
        (
            "link,review\nhttps://goodreads.com/book/show/6969.Emma,Witty\n"
            "https://goodreads.com/user/show/1-Hidden,Of no book",
            {"goodreads_book_id": "6969"},
        ),
    ],
)
def test_a_small_table(tmp_path, content, expected):
    result = imported(saved(tmp_path, content))
    assert result.column("text")[0] == "Witty"
    assert {name: result.column(name)[0] for name in expected} == expected
    assert "Hidden" not in result.stored


@pytest.mark.parametrize(
    "content, remedy",
    [
        ("review\nWitty", "--book TITLE"),
        ("name,rating\nHidden,4", "--book TITLE"),
        ("title,verdict\nEmma,Wonderful", "--map text=verdict"),
        ("title,stars,what I felt\nEmma,4,Warm and very witty", "--map 'text=what I felt'"),
        ("title,rating,description\nEmma,4,Witty", "--map text=description"),
        ("title,summary\nEmma,I loved it", "--map text=summary"),
        ("title,description\nEmma,Witty\nEmma,Long", "--map text=description"),
        ("name,description\nHidden,Witty", "--map text=description"),
        ("book,author,review\nEmma,Hidden A,Witty\nEmma,Hidden B,Long", "--map reader=author"),
        ("id,title,review\n1,Emma,Witty\n1,Kim,Long\n1,Kim,Odd", "--map reader=id"),
        ("title,reviews\nEmma,\"[{'user': 'Hidden', 'text': 'Witty'}]\"", "a row of its own"),
        ("title,review,review\nEmma,Witty,Long", "two columns"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_remedy(tmp_path, content, remedy):
    message = refusal(saved(tmp_path, content))
    assert remedy in message
    assert "Hidden" not in message


@pytest.mark.parametrize(
    "content, expected",
    [
        ("title,author\nEmma,Jane Austen", {"authors": ("Jane Austen",)}),
        ("name,author,pages\nEmma,Jane Austen,474", {"pages": 474}),
        ("title,description\nEmma,A matchmaker errs.", {"description": "A matchmaker errs."}),
        ("title,rating,description\nEmma,4.02,A matchmaker errs.", {"site_rating": 4.02}),
        ("title,author,pages\nEmma,Jane Austen,474\nTotal,,474", {"pages": 474}),
    ],
)
def test_a_list_of_books(tmp_path, content, expected):
    result = imported(saved(tmp_path, content))
    (book,) = result.books
    assert book.items() >= (expected | {"title": "Emma"}).items()
    assert not result.reviews


def test_ratings_by_name_are_not_books_named_after_readers(tmp_path):
    result = imported(saved(tmp_path, "name,isbn,rating\nHidden,0141439580,4"))
    assert result.column("stars") == [4]
    assert "Hidden" not in result.stored


def test_namesakes_keep_their_authors(tmp_path):
    content = "title,author,review\n" + "Poems,John Keats,A\nPoems,Emily Dickinson,B\n" * 2
    assert imported(saved(tmp_path, content)).column("author_key") == ["keats j", "dickinson e"] * 2


def test_map_settles_it(tmp_path):
    path = saved(tmp_path, "book,author,Verdict\nPoems,John Keats,A\nPoems,Emily Dickinson,B\n")
    result = imported(path, mapping=parse_mapping(["review=verdict", "author=author"]))
    assert result.column("author_key") == ["keats j", "dickinson e"]
    assert 'no column "nope"' in refusal(path, mapping={"text": "nope"})
    with pytest.raises(InputError, match="FIELD=COLUMN"):
        parse_mapping(["colour=red"])


def test_one_book_for_a_file(tmp_path):
    path = saved(tmp_path, "name,description\nHidden,Witty\n", "Jane_Eyre.csv")
    assert imported(path, book_per_file=True).column("title") == ["Jane Eyre"]
    assert imported(path, book="0141439580").column("isbn13") == ["9780141439587"]
    assert "several books" in refusal(saved(tmp_path, "title,review\nEmma,A\nKim,B"), book="Emma")


def test_words_for_nothing_can_be_a_review(tmp_path):
    content = "title,rating,review\nEmma,1,None\nEmma,2,N/A\nEmma,3,NA\nEmma,4,null\n"
    assert imported(saved(tmp_path, content)).column("text") == ["None", "N/A", "NA", None]


def test_an_export_keeps_private_notes_out_and_its_reader_when_saved_again(tmp_path):
    result = imported(saved(tmp_path, EXPORT))
    assert [book["title"] for book in result.books] == ["Emma", "Kim"]
    assert (result.column("isbn13"), result.rejected_lines) == (["9780141439587"], [4])
    assert "Hidden" not in result.stored
    again = imported(saved(tmp_path, EXPORT.replace("2023/12/25", "25.12.2023"), "other.csv"))
    assert again.column("review_id") == result.column("review_id")


def rated(folder, ratings):
    return saved(folder, "title,rating,review\n" + "".join(f"Emma,{r},Fine\n" for r in ratings))


@pytest.mark.parametrize("ratings", [[8, 3], [80, 65, 4], [3, 4, 5] * 40 + [6, 8]])
def test_a_wider_scale_is_refused_not_clipped(tmp_path, ratings):
    assert "--scale" in refusal(rated(tmp_path, ratings))


def test_a_named_scale(tmp_path):
    assert imported(rated(tmp_path, [8, 3, 10]), scale=10).column("stars") == [4, 1.5, 5]
    assert imported(rated(tmp_path, [80, 10]), scale=100).column("stars") == [4, 0.5]


def test_unreadable_values_become_null_and_are_counted(tmp_path):
    result = imported(rated(tmp_path, [4, 7, "good", 0, 5, 3]))
    assert result.column("stars") == [4, None, None, None, 5, 3]
    assert result.reading.unreadable == {"stars": 2}


@pytest.mark.parametrize(
    "others, order, month",
    [
        ([], None, None),
        (["25/12/2023"], None, 2),
        (["12/25/2023"], None, 1),
        (["25/12/2023", "12/25/2023"], None, None),
        ([], "dmy", 2),
    ],
)
@pytest.mark.parametrize("date", ["01/02/2024", "Reviewed on 1.2.24", "Thu 01-02-2024 10:30"])
def test_day_and_month_are_never_guessed(tmp_path, date, others, order, month):
    content = "title,date,review\n" + "".join(f"Emma,{day},Fine\n" for day in [date, *others])
    result = imported(saved(tmp_path, content), date_order=order)
    first, *rest = result.column("written_at")
    assert (first and first.month) == month
    assert [moment.day for moment in rest] == [25] * len(others)
    assert ("--date-order" in str(result.reading.unreadable)) == (month is None)
