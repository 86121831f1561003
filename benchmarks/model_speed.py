"""Time the model beside MiniLM-L6 in int8 ONNX, each on one thread, from plain text to scores.

python -m benchmarks.model_speed DATA

MiniLM is downloaded from Hugging Face on the first run.
"""

import os
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.model_accuracy import parse_data_folder
from bookemo.scoring.model import WEIGHTS, Model
from training.corpus import read_amazon, split_sentences

TRANSFORMER = "Xenova/all-MiniLM-L6-v2"
ROUNDS = 3
REVIEWS_PER_BATCH = 2000
#: The transformer is too slow for the whole set, so it reads an even sample of it.
TRANSFORMER_REVIEWS = 600
TRANSFORMER_BATCH = 16


def run_bookemo(texts: list[str]) -> None:
    model = Model(WEIGHTS)  # loaded anew, so that no round gains from the one before
    for first in range(0, len(texts), REVIEWS_PER_BATCH):
        reviews = [split_sentences(text) for text in texts[first : first + REVIEWS_PER_BATCH]]
        model.read([sentence for review in reviews for sentence in review], list(map(len, reviews)))


def load_transformer() -> Callable[[list[str]], None]:
    """MiniLM at its best: the same sentences, sorted by length so that little is padded."""
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    import onnxruntime
    import tokenizers
    from huggingface_hub import hf_hub_download

    download = partial(hf_hub_download, TRANSFORMER)
    tokenizer = tokenizers.Tokenizer.from_file(download("tokenizer.json"))
    tokenizer.padding = None
    encode = tokenizer.compile().encode
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(download("onnx/model_quantized.onnx"), options)

    def run(texts: list[str]) -> None:
        sentences = (sentence for text in texts for sentence in split_sentences(text))
        encoded = sorted((list(encode(sentence).ids) for sentence in sentences), key=len)
        for first in range(0, len(encoded), TRANSFORMER_BATCH):
            batch = encoded[first : first + TRANSFORMER_BATCH]
            ids = np.array([row + [0] * (len(batch[-1]) - len(row)) for row in batch], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}
            session.run(None, inputs)

    return run


def characters_per_second(run: Callable[[list[str]], None], texts: list[str]) -> float:
    started = time.process_time()
    run(texts)
    return sum(map(len, texts)) / (time.process_time() - started)


def main() -> None:
    texts = list(read_amazon(parse_data_folder(__doc__))["text"])
    length = statistics.mean(map(len, texts))
    run_transformer, sample = load_transformer(), texts[:: len(texts) // TRANSFORMER_REVIEWS]
    print(f"{len(texts)} reviews of {length:.0f} characters on average; reviews per CPU-second:")
    ratios = []
    for _ in range(ROUNDS):
        ours = characters_per_second(run_bookemo, texts) / length
        theirs = characters_per_second(run_transformer, sample) / length
        ratios.append(ours / theirs)
        print(f"bookemo {ours:.0f}, MiniLM-L6 {theirs:.0f}: {ratios[-1]:.1f} times")
    print(f"Median: {statistics.median(ratios):.1f} times")


if __name__ == "__main__":
    main()
