"""Read the books of a Listopia list or a shelf."""

from bs4 import BeautifulSoup
from bs4.filter import SoupStrainer

from bookemo.sources.web.book_list import Kind, parse_line
from bookemo.sources.web.errors import LayoutError


def parse_listing(html: str) -> list[str]:
    """The page's book ids in order, without the covers and advertisements around the list."""
    soup = BeautifulSoup(html, "lxml", parse_only=SoupStrainer("a"))
    lines = (parse_line(str(link["href"])) for link in soup.select("a.bookTitle[href]"))
    return list(dict.fromkeys(line.value for line in lines if line and line.kind is Kind.ID))


def parse_first_listing(html: str) -> list[str]:
    if book_ids := parse_listing(html):
        return book_ids
    raise LayoutError("the list is empty, or the layout has changed: no link is a bookTitle", html)
