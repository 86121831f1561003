"""Time the parsing of saved book pages, beside building a soup of each whole page.

python -m benchmarks.page_parsing FOLDER_OF_SAVED_PAGES
"""

import argparse
import os
import statistics
import timeit
from collections.abc import Callable
from pathlib import Path

from bs4 import BeautifulSoup

from bookemo.sources.web.book_page import parse_book_page

TARGET_MS = 50
REPEATS = 5


def time_pages(parse: Callable[[str], object], pages: list[str]) -> list[float]:
    def time_page(page: str) -> float:
        return statistics.median(timeit.repeat(lambda: parse(page), number=1, repeat=REPEATS))

    return [1000 * time_page(page) for page in pages]


def main() -> None:
    data = os.environ.get("BOOKEMO_TEST_DATA")
    default = Path(data, "sites", "goodreads", "book_page") if data else None
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=default)
    folder = parser.parse_args().folder
    pages = [path.read_text(encoding="utf-8") for path in folder.glob("*.html")] if folder else []
    if not pages:
        parser.error("name a folder of saved book pages (*.html), or set BOOKEMO_TEST_DATA")
    ours = time_pages(parse_book_page, pages)
    whole = time_pages(lambda page: BeautifulSoup(page, "lxml"), pages)
    print(f"{len(pages)} pages, {statistics.median(map(len, pages)) / 1000:.0f} KB at the median")
    for name, times in (("parse_book_page", ours), ("soup of the whole page", whole)):
        print(f"{name:<24}median {statistics.median(times):6.1f} ms, slowest {max(times):6.1f} ms")
    print(f"ratio {sum(whole) / sum(ours):.1f}")
    if max(ours) >= TARGET_MS:
        raise SystemExit(f"The slowest page misses the target of {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
