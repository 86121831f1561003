import pytest
from hypothesis import given
from hypothesis import strategies as st

from bookemo.errors import InputError
from bookemo.sources.web.book_list import MAX_LIST_BYTES, Kind, parse_line, read_book_list

ISBN = "9780141439587"


@pytest.mark.parametrize(
    ("typed", "kind", "value"),
    [
        ("1885", "id", "1885"),
        ("1885.Pride_and_Prejudice", "id", "1885"),
        ("2493-the-time-machine", "id", "2493"),
        ("3. 1885  # a favourite", "id", "1885"),
        ("https://www.goodreads.com/book/show/1885.Pride?from_search=true#reviews", "id", "1885"),
        ("goodreads.com/en/book/show/1885", "id", "1885"),
        ("- [Emma](https://www.goodreads.com/book/show/6969-emma)", "id", "6969"),
        ("www.goodreads.com/list/show/7.Best_Books?page=3", "list", "7"),
        ("https://www.goodreads.com/shelf/show/science-fiction/", "shelf", "science-fiction"),
        ("978-0-14-143958-7", "isbn", ISBN),
        ("ISBN-10: 0 14 143958 0", "isbn", ISBN),
        ('="0141439580"', "isbn", ISBN),
        (f"https://www.goodreads.com/book/isbn/{ISBN}", "isbn", ISBN),
        ('"1984"', "title", "1984"),
        ("1984 by George Orwell", "title", "1984 by George Orwell"),
        ("2001: A Space Odyssey", "title", "2001: A Space Odyssey"),
        ("11/22/63", "title", "11/22/63"),
        ("• “Emma” by Jane Austen\u00a0 ", "title", "Emma by Jane Austen"),
        ("12) 'Gulliver's Travels',", "title", "Gulliver's Travels"),
        ("1.Emma", "title", "Emma"),
        ("968.The_Da_Vinci_Code", "id", "968"),
        ("- [ ] Emma", "title", "Emma"),
        ("Emma\tJane Austen", "title", "Emma Jane Austen"),
        ("Saga #1", "title", "Saga #1"),
    ],
)
def test_lines_as_people_type_them(typed, kind, value):
    line = parse_line(typed)
    assert (line.kind, line.value) == (kind, value)


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("978-0-14-143958-8", "a digit is wrong"),
        ("https://www.goodreads.com/review/list/1?shelf=read", "not the address of"),
        ("https://shop.example/dp/0141439580", "not the address of"),
        ("word " * 200, "longer than 500"),
    ],
)
def test_unusable_lines_say_why(typed, reason):
    line = parse_line(typed)
    assert line.kind is Kind.UNUSABLE
    assert reason in line.value


def test_file_from_windows_keeps_its_line_numbers(tmp_path):
    path = tmp_path / "books.txt"
    path.write_bytes("\ufeff1885\r\n\r\n  # classics\r\n-----\r\nÉmile \r\n".encode())
    assert [(line.number, line.value) for line in read_book_list(path)] == [
        (1, "1885"),
        (5, "Émile"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "--books"), ("Emma".encode("utf-16"), "UTF-8"), (b"1" * (MAX_LIST_BYTES + 1), "5 MB")],
    ids=["missing", "utf-16", "huge"],
)
def test_unreadable_lists_are_refused(tmp_path, content, message):
    path = tmp_path / "books.txt"
    if content:
        path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_book_list(path)


@given(st.sampled_from(["", "book/show/", "shelf/show/", '"', "ISBN "]), st.text())
def test_only_harmless_values_reach_a_path(prefix, text):
    line = parse_line(prefix + text)
    assert line is None or line.text.isprintable()
    if line and line.kind in (Kind.ID, Kind.LIST, Kind.SHELF, Kind.ISBN):
        assert not set(line.value) & set("/?#. ")
