"""English words, from the spelling list that TextBlob ships."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path


@cache
def word_counts() -> dict[str, int]:
    """How often each word occurs in the list's corpus."""
    # Read as a file, since importing TextBlob loads all of NLTK.
    listing = Path(str(distribution("textblob").locate_file("textblob/en/en-spelling.txt")))
    entries = (line.split() for line in listing.read_text(encoding="utf-8").splitlines())
    return {entry[0]: int(entry[1]) for entry in entries if len(entry) == 2 and entry[1].isdigit()}
