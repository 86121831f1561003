import gzip

import pytest

from tests.sources.imports import imported, refusal, saved

CLEAN = 'title,rating,review\nEmma,4,"Witty, warm"\n#1 Detective,2,Dull\nDracula,5,Creepy\n'
QUOTED = "".join(f'Emma,4,"Fine, number {n}"\n' for n in range(3))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.rstrip(),
        CLEAN.replace("\n", ",\n"),
        "Reviews\nsaved in May, by hand\n\n" + CLEAN.replace("Dull\n", "Dull\n,,\n\n"),
        CLEAN.replace("Dull\n", "Dull\ntitle,rating,review\n"),
        CLEAN.replace("title,rating,review", '" Book Title ",RATING,"Review\nText"'),
        CLEAN.replace(",", ", ").replace("  ", " "),
        CLEAN.replace('"', ""),
        *(CLEAN.replace('"', "").replace(",", mark).replace(f"{mark} ", ", ") for mark in ";\t`|"),
        gzip.compress(CLEAN.encode()),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, content):
    result = imported(saved(tmp_path, content))
    assert [(row["title"], row["stars"], row["text"].strip()) for row in result.reviews] == [
        ("Emma", 4, "Witty, warm"),
        ("#1 Detective", 2, "Dull"),
        ("Dracula", 5, "Creepy"),
    ]
    assert not result.rejects


@pytest.mark.parametrize("before", ["", QUOTED, QUOTED * 60])
@pytest.mark.parametrize(
    "later", ["Plain", '"Quoted, rightly"', 'It ends in a mark"', 'A 12" tome', "Plain, too"]
)
def test_a_stray_quotation_mark_costs_no_other_row(tmp_path, before, later):
    content = f'title,rating,review\n{before}Emma,3,"Stray\nDracula,5,Next\nIvanhoe,1,{later}\n'
    result = imported(saved(tmp_path, content))
    assert result.column("title")[-2:] == ["Dracula", "Ivanhoe"]
    assert result.column("text")[-2] == "Next"
    assert len(result.reviews) + len(result.rejects) == content.count("\n") - 1
    assert result.rejected_lines in ([], [before.count("\n") + 2])


@pytest.mark.parametrize(
    "content",
    [
        'title,review\nKim,"Fine, really"\nEmma,"Stray\nDracula,next\nIvanhoe,long"\n',
        'title,stars,review\nKim,1,"Fine, really"\nEmma,4,"Stray\nDracula,,Next\nIvanhoe,,Long"\n',
        'review,title\n"Fine, really",Kim\n"Stray,Emma\nNext,Dracula\nLong",Ivanhoe\n',
    ],
)
def test_two_stray_marks_do_not_merge_rows(tmp_path, content):
    result = imported(saved(tmp_path, content))
    assert result.column("title") == ["Kim", "Dracula", "Ivanhoe"]
    assert result.rejected_lines == [3]


@pytest.mark.parametrize(
    "shape",
    [
        'title,review\nEmma,"{}"\n',
        'id,review\n7,"{}"\n',
        'title,stars,review\nEmma,4,"{}"\n',
        'review,stars\n"{}",4\n',
        'review,title\n"{}",Emma\n',
    ],
)
@pytest.mark.parametrize(
    "text",
    [
        "Witty, warm, wise\nBut slow, long, dull",
        "Long\n1,000 pages",
        "Why:\n1, the plot",
        "Ok\nso,so",
    ],
)
def test_a_review_of_several_lines_with_commas_is_one_row(tmp_path, shape, text):
    assert imported(saved(tmp_path, shape.format(text)), book="Emma").column("text") == [text]


def test_a_file_without_quoting_keeps_its_marks_and_backticks(tmp_path):
    content = '`stars`comments\n1`4`"Wow" is all\n2`null`It`s "fine\n3`2`Dull\n'
    result = imported(saved(tmp_path, content), book="Emma")
    assert result.column("text") == ['"Wow" is all', 'It`s "fine', "Dull"]
    assert result.column("stars") == [4, None, 2]


def test_backslashed_quotes(tmp_path):
    content = 'title,review\nEmma,"She says \\"no\\", twice"\n'
    assert imported(saved(tmp_path, content)).column("text") == ['She says "no", twice']


def test_a_shifted_row_is_set_aside_by_its_true_line_without_its_cells(tmp_path):
    content = 'title,user,review\nEmma,r1,"Two\nlines"\nEat, Pray,Hidden Name,Good\nKim,r3,Fine\n'
    result = imported(saved(tmp_path, content))
    assert result.column("title") == ["Emma", "Kim"]
    assert result.rejected_lines == [4]
    assert "Hidden" not in result.stored


@pytest.mark.parametrize(
    "end", ['Kim,3,"It was', 'Kim,3,"It was\ngood, but\n', "Kim,3", 'Kim,3,"A\n']
)
def test_a_cut_off_file_is_not_a_short_one(tmp_path, end):
    assert "cut off in the row at line 5" in refusal(saved(tmp_path, CLEAN + end))


def test_a_cut_off_gzip(tmp_path):
    packed = gzip.compress((CLEAN + QUOTED * 50).encode())
    assert "cut off" in refusal(saved(tmp_path, packed[:-12], "reviews.csv.gz"))


def test_header_only_and_empty_files(tmp_path):
    assert imported(saved(tmp_path, "title,review\n")).reviews == []
    assert "is empty" in refusal(saved(tmp_path, ""))
    assert "is empty" in refusal(saved(tmp_path, "\n \n"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding):
    path = saved(tmp_path, "title,review\nEmma,A café book\n".encode(encoding))
    assert "--encoding" in refusal(path)
    assert imported(path, encoding=encoding).column("text") == ["A café book"]
