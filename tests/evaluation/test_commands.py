import csv
import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from bookemo.api import Lake
from bookemo.cli import app
from bookemo.errors import InputError, LakeError
from bookemo.evaluation.methods import choose_methods
from bookemo.lake.store import Store
from bookemo.tables.catalog import REVIEW_SCORES, SENTENCE_REACTIONS
from bookemo.tables.reactions import ABSORPTION_PRESENT
from tests.lakes import build_lake

QUICK = ("--method", "bookemo", "--method", "textblob", "--method", "words")


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def as_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def by_method(*arguments):
    return {result["method"]: result for result in as_json("evaluate", *arguments)}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return build_lake(tmp_path_factory.mktemp("demo") / "lake").location


@pytest.fixture
def predictions(lake):
    """The model's reactions for each item that a sheet could hold."""
    found = Store(lake).read(SENTENCE_REACTIONS).to_pandas()
    items = "s-" + found["review_id"] + "-" + found["start"].astype(str)
    return found["reaction"].groupby(items).agg(list).to_dict()


def test_every_method_runs_on_polarity_labels(labelled, tmp_path):
    words = tmp_path / "words.tsv"
    words.write_text("wonderful\tpositive\t0.5\ta\nterrible\tnegative\t-0.5\ta\n")
    results = by_method(labelled(positive="Positive", negative="neg"), "--sentiwordnet", words)
    assert results.keys() == {method.name for method in choose_methods()}
    assert results["textblob"]["confusion"] == [[18, 0], [0, 18]]
    assert results["vote-chi2"]["accuracy_low"] < results["vote-chi2"]["accuracy"] == 1
    assert results["majority"]["accuracy"] <= 0.5
    assert len(results["majority"]["worst_errors"]) == 5


def test_trained_methods_are_left_out_of_other_labels_with_the_reason(labelled):
    result = run("evaluate", labelled(hungry="food", plain="plot"), *QUICK, "--json")
    assert [found["method"] for found in json.loads(result.stdout)] == ["words"]
    assert "Left out textblob: made for polarity or stars" in result.stderr


def test_ekman_labels_reach_the_model_and_the_word_list(labelled):
    path = labelled(positive="Happiness", negative="anger", plain="neutral")
    results = by_method(path, "--method", "bookemo", "--method", "lexicon", "--method", "textblob")
    assert results.keys() == {"bookemo", "lexicon"}
    assert results["bookemo"]["labels"] == ["anger", "Happiness", "neutral"]
    assert results["bookemo"]["accuracy"] > 0.5


def test_the_order_and_separator_of_a_file_change_no_figure(remarks, write_csv):
    texts = [text for kind in remarks.values() for text in kind]
    rows = [(text, "ab"[len(text) % 2]) for text in texts]
    files = write_csv(rows), write_csv(rows[::-1], ("Text", "LABEL"), "b.csv", delimiter=";")
    first, second = (by_method(file, "--method", "words")["words"] for file in files)
    assert (first["confusion"], first["f1_low"]) == (second["confusion"], second["f1_low"])


def test_a_test_file_is_cleared_of_training_texts(labelled):
    training = labelled(positive="pos", negative="neg")
    test = labelled("test.csv", positive="pos", plain="negative")
    assert by_method(training, "--test", test, *QUICK)["words"]["example_count"] == 18


def test_yes_and_no_can_be_held_to_a_reaction(labelled):
    (result,) = as_json(
        "evaluate", labelled(positive=1, plain=0), "--reaction", "delight", "--method", "bookemo"
    )
    (_, _), (missed, found) = result["confusion"]
    assert result["recall"] == found / (found + missed) > 0


def test_errors_are_printed_as_inert_text(remarks, write_csv):
    rows = [(text, kind) for kind in ("positive", "negative") for text in remarks[kind]]
    path = write_csv([*rows, ("[red]Wonderful[/red] \x1b[2J", "negative")])
    output = run("evaluate", path, "--method", "textblob").stdout
    assert "Confusion matrix of textblob" in output
    assert "[red]Wonderful[/red]" in output and "\x1b" not in output


def test_with_no_file_the_lakes_stars_are_the_labels(lake):
    assert by_method("--lake", lake, *QUICK)["bookemo"]["labels"] == ["negative", "positive"]
    exact = by_method("--lake", lake, "--stars", "exact", "--limit", 100, *QUICK)["bookemo"]
    assert {"3", "4", "5"} <= set(exact["labels"]) and exact["example_count"] <= 100


def test_genres_are_compared_and_the_rules_printed(remarks, write_csv):
    rows = [(text, kind) for kind in ("hungry", "plain") for text in remarks[kind]]
    path = write_csv(rows, ("description", "genres"))
    assert by_method(path, "--genres")["genre-linear"]["accuracy"] == 1
    assert ": hungry (" in run("evaluate", path, "--genres").stdout
    with pytest.raises(InputError, match="too few books"):
        run("evaluate", write_csv([("-", "a"), ("-", "b")], ("description", "genres")), "--genres")


def test_a_sheet_is_seeded_stratified_and_blind(lake, predictions):
    sheet = as_json("sample", "--lake", lake, "--size", 90)
    assert sheet == as_json("sample", "--lake", lake, "--size", 90)
    assert sheet != as_json("sample", "--lake", lake, "--size", 90, "--seed", 1)
    assert len({row["text"] for row in sheet}) == 90
    assert {(*row, row["label"]) for row in sheet} == {("item", "rater", "text", "label", "")}
    assert sum(row["item"] not in predictions for row in sheet) == 30
    drawn = {reaction for row in sheet for reaction in predictions.get(row["item"], [])}
    assert len(drawn) >= 0.9 * len(set().union(*predictions.values()))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_filled_in_sheet_feeds_agreement_and_evaluate(lake, predictions, tmp_path, suffix):
    path = tmp_path / f"sheet.{suffix}"
    draw = (
        "sample",
        "--lake",
        lake,
        "--size",
        60,
        "--rater",
        "one",
        "--rater",
        "two",
        "--out",
        path,
    )
    run(*draw, "--seed", 1)
    run(*draw)
    sheet = pd.read_csv(path) if suffix == "csv" else pd.read_excel(path)
    sheet["label"] = [", ".join(predictions.get(item, ["None"])) for item in sheet["item"]]
    if suffix == "csv":
        sheet.to_csv(path, sep=";", index=False, encoding="utf-8-sig")
    else:
        sheet.to_excel(path, index=False)

    agreement = as_json("agreement", path)
    assert (agreement["cohen_kappa"], agreement["krippendorff_alpha"]) == (1, 1)
    assert "2 raters on 60 items" in run("agreement", path).stdout
    # These raters copied the model, so it must be found right.
    results = as_json("evaluate", path, "--method", "bookemo")
    assert len({result["reaction"] for result in results}) > 10
    assert sum(result["f1"] for result in results) / len(results) > 0.9
    with pytest.raises(InputError, match="not a blank sheet"):
        run(*draw)


def test_a_sheet_holds_no_formula(tmp_path, write_csv):
    review = ("Emma", "=HYPERLINK(A1) is what I think of this book")
    store = build_lake(tmp_path / "lake", write_csv([review], ("title", "text")))
    output = run("sample", "--lake", store.location, "--rater", "@one").stdout
    (row,) = csv.DictReader(output.splitlines())
    assert (row["rater"], row["text"]) == ("'@one", f"'{review[1]}")


def test_reviews_are_ranked_by_their_share_of_absorbed_sentences(lake):
    found = Store(lake).read(SENTENCE_REACTIONS).to_pandas()
    absorbed = found[found["reaction"].isin(ABSORPTION_PRESENT)].groupby("review_id")["start"]
    lengths = Store(lake).read(REVIEW_SCORES).to_pandas().set_index("review_id")["sentence_count"]
    expected = (absorbed.nunique() / (lengths + 5)).nlargest(5)
    ranked = as_json("sample", "--lake", lake, "--richest", "--top", 5)
    assert [review["richness"] for review in ranked] == pytest.approx(expected.tolist())
    assert ranked[0]["review_id"] in run("sample", "--lake", lake, "--richest").stdout


def test_train_learns_one_label_of_a_sheet_and_fills_the_table(lake, labelled):
    path = labelled(hungry="hungry; delight", plain="none", positive="delight")
    train = ("train", "--lake", lake, "--name", "hungry")
    with pytest.raises(InputError, match="Choose the one to learn with --label"):
        run(*train, path)
    trained = as_json(*train, path, "--label", "Hungry")
    assert (trained["labels"], trained["f1"], trained["per"]) == (["no", "yes"], 1, "sentence")
    assert len(pd.read_parquet(f"{lake}/custom_scores")) == len(pd.read_parquet(f"{lake}/reviews"))
    run(*train, "--remove")
    assert pd.read_parquet(f"{lake}/custom_scores").empty


def test_train_warns_of_labels_that_cannot_be_learnt(tmp_path, write_csv):
    path = write_csv([(f"Text number {n}", "ab"[n % 2]) for n in range(40)])
    result = run("train", path, "--name", "noise", "--lake", tmp_path / "new", "--method", "words")
    assert "not clearly better than guessing" in result.stderr


def test_train_is_refused_while_another_writer_holds_the_lake(lake, labelled):
    path = labelled(hungry="yes", plain="no")
    with Store(lake).storage.lock("a refresh"), pytest.raises(LakeError, match="locked by"):
        run("train", path, "--lake", lake, "--name", "late", "--method", "words")


@pytest.fixture(scope="module")
def bare(lake, tmp_path_factory):
    """A snapshot with neither text nor readers."""
    folder = tmp_path_factory.mktemp("bare") / "snapshot"
    Lake(lake).export(folder, format="parquet", text=False, readers=False)
    return folder


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sample", "exported with --no-text"),
        ("evaluate", "exported with --no-text"),
        ("recommend --reader reader-1", "names no readers"),
        ("recommend --like Dracula --like-minded", "names no readers"),
    ],
)
def test_a_snapshot_says_what_was_withheld_from_it(bare, command, message):
    with pytest.raises(InputError, match=message):
        run(*command.split(), "--lake", bare)


def test_a_snapshot_without_text_ranks_the_richest_reviews_without_quotations(lake, bare):
    whole, withheld = (as_json("sample", "--richest", "--lake", one) for one in (lake, bare))
    assert [row["richness"] for row in withheld] == [row["richness"] for row in whole]
    assert {row["quote"] for row in withheld} == {None}
    assert len(run("sample", "--richest", "--lake", bare).stdout.splitlines()) == len(whole)


def test_training_into_a_snapshot_is_refused_before_the_labels_are_read(bare):
    with pytest.raises(LakeError, match="frozen snapshot"):
        run("train", "missing.csv", "--name", "cosy", "--lake", bare)


def test_too_few_books_for_genres_names_the_one_genre_that_has_enough(lake):
    with pytest.raises(InputError, match=r'among its 14 only "[Cc]lassics" has that many'):
        run("evaluate", "--genres", "--lake", lake)
