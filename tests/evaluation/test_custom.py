import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from bookemo.errors import InputError, LakeError
from bookemo.evaluation.corpus import Corpus
from bookemo.evaluation.custom import model_path, remove_model, save_model, update_custom_scores
from bookemo.evaluation.examples import Examples
from bookemo.evaluation.label_files import read_labelled_texts
from bookemo.evaluation.stored import StoredModel
from bookemo.evaluation.training import train
from bookemo.sources.shards import write_shard
from bookemo.tables.catalog import CUSTOM_SCORES, REVIEWS
from tests.lakes import build_lake

PLAIN = "It takes place in a harbour and follows two sisters. It is told in letters. "
TEXTS = {
    "hungry": PLAIN * 3 + "The whole book made me hungry for soup.",
    "plain": PLAIN * 3,
    "spanish": "Es una novela preciosa sobre dos hermanas que viven en un puerto del norte.",
}


@pytest.fixture
def trained(labelled):
    def fit(method="words", **labels):
        problem = Examples.from_judgements(read_labelled_texts([labelled(**labels)])).problem()
        return train(problem, seed=0, method_names=[method]).model

    return fit


@pytest.fixture
def land(tmp_path, write_csv):
    def run(texts, source="shop"):
        rows = [(name, "Moby Dick", text) for name, text in texts.items()]
        path = write_csv(rows, ("review_id", "title", "text"), f"{source}.csv")
        return build_lake(tmp_path / "lake", path)

    return run


@pytest.fixture
def store(land, trained):
    store = land(TEXTS)
    save_model(store, "hungry", trained(hungry="Yes", plain="No"))
    assert update_custom_scores(store) == 3
    return store


def rows(store, name="hungry"):
    """As a plain reader sees them, by the source's own review id."""
    scores, reviews = (
        pd.read_parquet(f"{store.location}/{t}") for t in ("custom_scores", "reviews")
    )
    found = scores[scores["name"] == name].merge(reviews, on="review_id", how="left")
    return found.set_index("source_review_id")


def test_one_sentence_decides_a_review_and_other_languages_are_null(store):
    found = rows(store)
    assert found.loc[["hungry", "plain"], "label"].tolist() == ["Yes", "No"]
    assert found.loc["hungry", "score"] > 0.5 > found.loc["plain", "score"]
    assert found.loc["spanish", ["label", "score"]].isna().all()


def test_a_night_scores_only_new_and_edited_reviews(store, land):
    assert update_custom_scores(store) == 0
    land({**TEXTS, "plain": "It left me hungry and craving pie.", "new": PLAIN})
    assert update_custom_scores(store) == 2
    assert rows(store).loc[["hungry", "plain", "new"], "label"].tolist() == ["Yes", "Yes", "No"]


def test_training_again_replaces_only_that_models_rows(store, trained):
    save_model(store, "tone", trained("words-and-bookemo", positive="pos", negative="neg"))
    assert update_custom_scores(store) == 3
    save_model(store, "hungry", trained(hungry="soup", plain="none"))
    assert update_custom_scores(store) == 3
    assert rows(store).loc["hungry", "label"] == "soup"
    assert set(rows(store, "tone")["label"].dropna()) <= {"pos", "neg"}


def test_rows_go_with_their_review_their_shard_and_their_model(store, land):
    land({"other": PLAIN}, source="club")
    update_custom_scores(store)
    club, shop = store.shards(REVIEWS)
    store.storage.delete(store.path(REVIEWS, club))
    write_shard(store, REVIEWS, shop, store.read_file(REVIEWS, shop).slice(0, 1))
    assert update_custom_scores(store) == 0
    assert store.read(CUSTOM_SCORES)["review_id"] == store.read(REVIEWS)["review_id"]
    remove_model(store, "hungry")
    update_custom_scores(store)
    assert pd.read_parquet(f"{store.location}/custom_scores").empty


def test_a_quiet_night_does_not_load_scikit_learn(store):
    script = (
        "import sys; from bookemo.lake.store import Store;"
        "from bookemo.evaluation.custom import update_custom_scores as scores;"
        "from bookemo.evaluation.genres import predict_missing_genres as genres;"
        "store = Store(sys.argv[1]); print(scores(store), genres(store), 'sklearn' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, store.location], text=True)
    assert output.split() == ["0", "0", "False"]


@pytest.mark.parametrize("method", ["words-and-bookemo", "naive-bayes-3gram", "linear-svc-chi2"])
def test_a_model_scores_the_same_once_stored_and_in_any_batch(trained, remarks, method):
    model = trained(method, hungry="food", plain="plot", positive="praise")
    texts = [remarks[kind][0] for kind in ("hungry", "plain", "positive")]
    loaded = StoredModel.from_bytes(model.to_bytes(), "a model")
    answers, scores = model.apply(Corpus(texts))
    assert [model.labels[answer] for answer in answers] == ["food", "plot", "praise"]
    assert [loaded.apply(Corpus([text]))[1][0] for text in texts] == pytest.approx(scores)
    assert max(scores) < 0.999


def test_a_pickle_in_a_model_is_refused_unopened(tmp_path):
    class Toucher:
        def __reduce__(self):
            return (tmp_path / "opened").touch, ()

    file = io.BytesIO()
    np.savez(file, header=np.array([Toucher()]))
    with pytest.raises(LakeError, match="is not a model"):
        StoredModel.from_bytes(file.getvalue(), "a model")
    assert not (tmp_path / "opened").exists()


@pytest.mark.parametrize("name", ["../reader", "a/b", "", "two words", "x" * 65, "cosy\n"])
def test_a_name_cannot_be_a_path(name):
    with pytest.raises(InputError, match="cannot be a model's name"):
        model_path(name)
