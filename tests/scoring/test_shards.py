import pytest

from bookemo.lake.writer import writing
from bookemo.scoring import model
from bookemo.scoring.shards import choose_lexicon
from bookemo.scoring.steps import STEPS
from bookemo.scoring.texts import score_texts
from bookemo.tables.catalog import REVIEW_SCORES, REVIEWS, SENTENCE_REACTIONS
from tests.lakes import analyse, build_lake, column, file_bytes, land_files, review, write_csv

NOTHING = dict.fromkeys(STEPS, 0)
FUNNY = "I laughed out loud, it is hilarious."


@pytest.fixture
def rows():
    return [review(number) for number in range(7)]


@pytest.fixture
def lake(tmp_path, small_shards, rows):
    return build_lake(tmp_path / "lake", write_csv(tmp_path / "in.csv", rows))


def test_the_same_input_scores_nothing_and_changes_no_file(lake, tmp_path):
    before = file_bytes(lake)
    land_files(lake, tmp_path / "in.csv")
    assert analyse(lake) == NOTHING
    assert file_bytes(lake) == before


def test_only_new_and_edited_texts_are_scored_and_rightly(lake, tmp_path, rows):
    rows[1]["text"], rows[4]["rating"] = "What a dull slog.", 1
    land_files(lake, write_csv(tmp_path / "in.csv", [*rows, review(7, text="Muy bueno")]))
    assert analyse(lake) == dict.fromkeys(STEPS, 2)
    ids = ["review_id", "book_id"]
    expected = score_texts(column(lake, REVIEWS, "text")).drop_columns(ids)
    assert lake.read(REVIEW_SCORES).drop_columns(ids).equals(expected)


def test_another_lexicon_rescores_only_the_emotions(lake, tmp_path):
    (tmp_path / "words.txt").write_text("chapter,bored\n")
    with writing(lake, "a test"):
        choose_lexicon(lake, tmp_path / "words.txt")
    assert analyse(lake) == NOTHING | {"emotions": 7}
    assert column(lake, REVIEW_SCORES, "lexicon_bored") == [1] * 7


def test_another_model_reruns_only_the_model(lake, monkeypatch):
    monkeypatch.setattr(model, "model_version", lambda: "next")
    assert analyse(lake) == NOTHING | {"reactions": 7}


@pytest.mark.parametrize(
    ("text", "flag", "expected"),
    [
        (f"😀 It is long. {FUNNY}", "no", [False]),
        (FUNNY, "yes", [True]),
        (f"{FUNNY} <spoiler>{FUNNY}</spoiler> {FUNNY}", "no", [False, True, False]),
        (f"{FUNNY} Spoilers follow. {FUNNY}", "no", [False, True]),
    ],
)
def test_sentences_point_into_the_text_and_know_spoilers(tmp_path, text, flag, expected):
    path = write_csv(tmp_path / "in.csv", [review(0, text=text, spoiler=flag)])
    lake = build_lake(tmp_path / "lake", path)
    (stored,) = column(lake, REVIEWS, "text")
    found = [r for r in lake.read(SENTENCE_REACTIONS).to_pylist() if "amusement" in r["reaction"]]
    assert {stored[row["start"] : row["end"]] for row in found} == {FUNNY}
    assert [row["is_spoiler"] for row in found] == expected
