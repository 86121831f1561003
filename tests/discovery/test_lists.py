import pytest

from bookemo.errors import InputError
from tests.discovery.shelves import titles

EXPORT = """Book Id,Title,Author,My Rating,Publisher,Exclusive Shelf,My Review,Private Notes
1,"Crypt (Night, #1)",Bram Stoker,5,A Press,read,Chilling.,lent to a friend at work
2,Fangs,Mary Shelley,0,A Press,to-read,,
3,Widow,Another Writer,5,A Press,read,,
"""


@pytest.mark.parametrize(
    "content",
    [
        "crypt\n\nFangs by Shelley\n",
        '\ufeff# ours\r\n- Crypt\r\n2. "Fangs", Mary Shelley\r\n',
        "Crypt\tBram Stoker\nFangs\tMary Shelley",
        "Title\nCrypt\nFangs by Mary Shelley\n",
        "Our stock\n\nTITLE;Author;Where\nCrypt;Stoker, Bram;up by the door\nFangs;;in a box\n",
    ],
)
def test_a_list_is_read_however_it_was_typed(shelf, tmp_path, content):
    (path := tmp_path / "ours.txt").write_text(content, "utf-8")
    assert titles(shelf.find(more="fear", among=path)) == ["Crypt", "Fangs"]


def test_a_namesake_in_an_export_is_left_out_and_counted(shelf, tmp_path):
    (path := tmp_path / "export.csv").write_text(EXPORT)
    notes = []
    assert titles(shelf.find(more="sad", among=path, on_note=notes.append)) == ["Fangs", "Crypt"]
    assert notes[0].startswith("1 of the 3 entries")
    assert notes[0].endswith('"Widow".')


def test_an_export_gives_stars_and_the_books_to_leave_out(shelf, tmp_path):
    (path := tmp_path / "export.csv").write_text(EXPORT.replace("Another Writer,5", "T. Hardy,1"))
    found = titles(shelf.recommend(export=path))
    assert (found[0], found[-1]) == ("Ghoul Gags", "Tea Time")
    assert not {"Crypt", "Fangs", "Widow"} & set(found)


def test_a_list_of_other_books_is_refused(shelf, tmp_path):
    (path := tmp_path / "ours.txt").write_text("Kim\nEmma\n")
    with pytest.raises(InputError, match="None of the 2 entries"):
        shelf.find(more="sad", among=path)
