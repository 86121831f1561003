import csv
from itertools import product

import pytest

SUBJECTS = ["The story", "This novel", "The ending", "Her prose", "The opening", "Every chapter"]
REMARKS = {
    "positive": ["was wonderful and I loved it", "is excellent, a happy read", "was great fun"],
    "negative": ["was terrible and I hated it", "is awful, a boring read", "was a bad waste"],
    "hungry": ["made me hungry for soup", "left me hungry and craving pie", "had me craving soup"],
    "plain": ["takes place in a harbour", "follows two sisters north", "is told in letters"],
}


@pytest.fixture(scope="session")
def remarks():
    """18 distinct synthetic sentences of each kind."""
    return {
        kind: [f"{subject} {remark}." for subject, remark in product(SUBJECTS, endings)]
        for kind, endings in REMARKS.items()
    }


@pytest.fixture
def write_csv(tmp_path):
    def write(rows, header=("text", "label"), name="labels.csv", **dialect):
        path = tmp_path / name
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, **dialect).writerows([header, *rows])
        return path

    return write


@pytest.fixture
def labelled(remarks, write_csv):
    """A file in which each kind of remark has the label given."""

    def write(name="labels.csv", **labels):
        rows = [(text, label) for kind, label in labels.items() for text in remarks[kind]]
        return write_csv(rows, name=name)

    return write
