"""Rebuild the model: fine-tune the teacher, label the sentences, distil, write the weights."""

import argparse
from pathlib import Path

import torch

from bookemo.scoring.model import WEIGHTS
from training.corpus import list_sentences, read_labels, read_reviews
from training.distil import distil
from training.lessons import prepare_lessons
from training.package import write_weights
from training.teacher import train_teacher


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, with reviews/ and labels/")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="default: bookemo's own weights")
    arguments = parser.parse_args()

    torch.manual_seed(0)
    reviews = read_reviews(arguments.data)
    sentences = list_sentences(reviews)
    labels = read_labels(arguments.data, sentences)
    lessons = prepare_lessons(train_teacher(labels, reviews), reviews, sentences, labels)
    write_weights(distil(lessons), lessons.vocabulary, reviews, labels, arguments.out)
    print(f"Wrote the model to {arguments.out}")


if __name__ == "__main__":
    main()
