"""The paper's recipe as a plain one-process script: the yardstick for bookemo's speed.

python -m benchmarks.recipe CSV_OR_FOLDER OUT.csv [--no-language]
"""

import csv
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from langdetect import DetectorFactory, LangDetectException, detect
from nltk.stem.snowball import EnglishStemmer
from textblob import TextBlob

PACKAGE = Path(__file__).parent.parent / "bookemo"


def clean(text: str, stop_words: set[str]) -> list[str]:
    text = re.sub(r"<[^>]*>|https?://\S+|\S+@\S+", " ", text.lower())
    text = re.sub(r'\*[^*]*\*|\([^)]*\)|"[^"]*"', " ", text)
    text = re.sub(r"(\w)\1{2,}", r"\1", re.sub(r"[^\w\s]", " ", text))
    return [word for word in text.split() if word not in stop_words]


def is_english(text: str) -> bool:
    try:
        return bool(detect(text) == "en")
    except LangDetectException:
        return False


def main(source: Path, out: Path, *, detects_language: bool) -> None:
    DetectorFactory.seed = 0
    stop_words = set((PACKAGE / "text" / "stop_words.txt").read_text().split())
    stem = EnglishStemmer().stem
    with (PACKAGE / "scoring" / "lexicon.csv").open() as file:
        lexicon = {stem(row["word"]): row["emotion"] for row in csv.DictReader(file)}
    stems: dict[str, str] = {}  # any script's author would remember them
    books: dict[str, Counter[str]] = defaultdict(Counter)
    with out.open("w", newline="") as results:
        writer = csv.writer(results)
        for path in sorted(source.glob("*.csv")) if source.is_dir() else [source]:
            with path.open(newline="", encoding="utf-8") as file:
                for row in csv.DictReader(file):
                    if detects_language and not is_english(row["review_body"]):
                        continue
                    words = clean(row["review_body"], stop_words)
                    polarity, subjectivity = TextBlob(" ".join(words)).sentiment
                    stems.update({word: stem(word) for word in words if word not in stems})
                    emotions = Counter(lexicon[stems[w]] for w in words if stems[w] in lexicon)
                    books[row["product_title"]] += emotions
                    writer.writerow([row["review_id"], polarity, subjectivity, dict(emotions)])
        writer.writerows([title, dict(emotions)] for title, emotions in books.items())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), detects_language="--no-language" not in sys.argv)
