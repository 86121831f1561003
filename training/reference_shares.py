"""Rewrite the shares that stand in for other books in a small lake. Run it after a new model.

python -m training.reference_shares LAKE...
"""

import argparse
import csv

import numpy as np

from bookemo.lake.store import Store
from bookemo.profiles.lake_tally import read_tally
from bookemo.profiles.shares import BOOK_WEIGHT, LEAST_EXPECTED, REFERENCE_FILE
from bookemo.profiles.tally import LENGTH, LENGTHS, VOTES
from bookemo.tables.reactions import REACTIONS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lakes", nargs="+", help="Lakes of real reviews of many books.")
    # For each length class, the votes, then those with each reaction.
    counts = np.zeros((len(LENGTHS), 1 + len(REACTIONS)))
    for lake in parser.parse_args().lakes:
        tally = read_tally(Store.open(lake))
        weights = np.minimum(1, BOOK_WEIGHT / tally.votes[tally.books])
        np.add.at(counts, tally.strata[:, LENGTH], tally.strata[:, VOTES:] * weights[:, None])
    if not counts[:, 0].all():
        parser.error("the lakes must have reviews of every length")
    shares = (counts[:, 1:] / counts[:, :1]).clip(LEAST_EXPECTED).round(4)
    with REFERENCE_FILE.open("w", encoding="utf-8", newline="") as file:
        rows = ([name, *row] for name, row in zip(REACTIONS, shares.T.tolist(), strict=True))
        csv.writer(file, lineterminator="\n").writerows([["reaction", *LENGTHS], *rows])
    print(f"Wrote {REFERENCE_FILE} from {counts[:, 0].sum():,.0f} weighted votes.")


if __name__ == "__main__":
    main()
