import pytest

from bookemo.sources.web.matching import (
    Candidate,
    NoMatchError,
    choose_by_isbn,
    choose_by_title,
    parse_candidates,
)


def shelf(*books):
    rows = [
        Candidate(str(number), str(100 + number), title, title.split(" (")[0], author, ratings)
        for number, (title, author, ratings) in enumerate(books)
    ]
    return lambda words: rows


DRACULAS = shelf(
    ("Dracula by Bram Stoker", "publisher-1", 4),
    ("Dracula: A Study Guide", "Bram Stoker", 900_000),
    ("Dracula #1", "Bram Stoker", 900_000),
    ("Dracula (Gothic Tales, #1-3)", "Bram Stoker", 900_000),
    ("Dracula", "Bram Stoker", 500_000),
    ("Dracula", "adapter-1", 300),
    ("Dracula's Guest", "Bram Stoker", 9_000),
)


@pytest.mark.parametrize(
    "line",
    [
        "Dracula",
        "DRACULA BY BRAM STOKER",
        "Dracula, by Stoker",
        "dracula - B. Stoker",
        "Bram Stoker – Dracula",
        "Dracula (Bram Stoker)",
        "Dracula by Stoker, Bram",
        "Dracula Bram Stoker",
    ],
)
def test_chooses_the_book_itself(line):
    assert choose_by_title(line, DRACULAS).book_id == "4"


def test_a_guide_is_chosen_only_when_asked_for():
    assert choose_by_title("Dracula: A Study Guide", DRACULAS).book_id == "1"
    guides = shelf(("Emma by Jane Austen", "publisher-1", 4), ("Emma", "SparkNotes", 50))
    for line in ("Emma by Jane Austen", "Emma"):
        with pytest.raises(NoMatchError, match="publisher-1"):
            choose_by_title(line, guides)


@pytest.mark.parametrize(
    "line",
    [
        "Won by the Sword",
        "Won by the Sword by G. A. Henty",
        "won by the sword: a tale of the thirty years' war by GA Henty",
    ],
)
def test_by_may_be_part_of_the_title(line):
    search = shelf(("Won by the Sword: A Tale of the Thirty Years' War", "G.A. Henty", 400))
    assert choose_by_title(line, search).book_id == "0"


def test_ambiguity_names_the_candidates_and_an_author_settles_it():
    search = shelf(("Poems", "Emily Dickinson", 9_000), ("Poems", "Wilfred Owen", 4_000))
    with pytest.raises(NoMatchError, match=r"several books.*Dickinson.*id 0.*Owen.*id 1"):
        choose_by_title("Poems", search)
    assert choose_by_title("Poems by Wilfred Owen", search).book_id == "1"


@pytest.mark.parametrize("line", ["Dracula by Jane Austen", "Dracul", "Dracula by Dacre Stoker"])
def test_a_near_miss_is_not_taken(line):
    with pytest.raises(NoMatchError, match="no book"):
        choose_by_title(line, DRACULAS)


def test_a_subtitle_may_name_another_book():
    first, sequel = ("Kim", "Rudyard Kipling", 90_000), ("Kim: The Return", "Rudyard Kipling", 50)
    for line in ("Kim: The Return", "Kim: The Return by Kipling"):
        assert choose_by_title(line, shelf(first, sequel)).book_id == "1"
    with pytest.raises(NoMatchError):
        choose_by_title("Kim: The Return", shelf(first))


def test_an_isbn_must_name_one_work():
    assert choose_by_isbn("9780141439587", shelf(("Emma", "Jane Austen", 1))).book_id == "0"
    for search in (DRACULAS, shelf()):
        with pytest.raises(NoMatchError):
            choose_by_isbn("9780141439587", search)


@pytest.mark.parametrize(
    ("line", "reply", "book_id"),
    [
        ("A clockwork orange by Anthony Burgess", "clockwork", "41817486"),
        ("Dune", "dune", "44767458"),
        ("Children of Dune by Frank Herbert", "dune", "44492286"),
        ("Game of Thrones", "game", "13496"),
        ("A Game of Thrones by George R. R. Martin", "game", "13496"),
        ("The Hunger Games (The Hunger Games, #1)", "hunger", "2767052"),
    ],
)
def test_saved_searches(data, line, reply, book_id):
    text = next(data.glob(f"sites/goodreads/autocomplete/{reply}*")).read_text(encoding="utf-8")
    assert choose_by_title(line, lambda words: parse_candidates(text)[::-1]).book_id == book_id
