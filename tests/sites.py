"""A loopback stand-in for Goodreads, its paging endpoint, Open Library and Google Books.

    with Sites() as sites:
        sites.add_book(11, "Emma", "Jane Austen", reviews=5)
        sites.break_path("/book/show/11", "500", times=2)
        settings = Settings(**sites.settings())  # or sites.environment() for a command

Every page and review is synthetic.
"""

import gzip
import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

PAGE_KEY = "da2-syntheticpagekey"
GOOGLE_KEY = "synthetic-google-key"
REVIEWS_ON_PAGE = 30
LIST_PAGE_SIZE = 3
ROBOTS = "User-agent: *\nDisallow: /search\nDisallow: /book/reviews/\nDisallow: /*reviewFilters\n"
CHALLENGE = "<html><head><title></title></head><body><div id='challenge-container'></div></body>"
SIGN_IN = "<html><head><title>Sign in</title></head><body><h1>Welcome back</h1></body></html>"
OPINIONS = [
    "I loved this book and could not put it down.",
    "The middle dragged and I was bored for a hundred pages.",
    "The ending made me cry.<br /><br />I will read it again.",
    "It was funny, and I laughed out loud on the train.",
    "I found the plot confusing and the hero annoying.",
]


@dataclass
class Book:
    id: int
    title: str
    author: str
    work_id: int
    isbn13: str | None = None
    description: str | None = None
    ratings: int = 1000
    reviews: list = field(default_factory=list)  # oldest first, which is also most liked first
    loads_reviews_later: bool = False

    def add_reviews(self, count):
        for number in range(len(self.reviews), len(self.reviews) + count):
            reader = self.work_id * 1000 + number
            self.reviews.append(
                {
                    "id": f"kca://review/{self.work_id}-{number}",
                    "text": f"{OPINIONS[number % 5]} Note {number} on {self.title}.",
                    "rating": (5, 2, 5, 4, 0)[number % 5],
                    "createdAt": 1_700_000_000_000 + number * 3_600_000,
                    "lastRevisionAt": None,
                    "spoilerStatus": False,
                    "likeCount": 1,
                    "creator": {"legacyId": reader, "name": f"reader-{reader}"},
                }
            )

    def page_data(self):
        work = {
            "id": f"kca://work/{self.work_id}",
            "legacyId": self.work_id,
            "details": {"publicationTime": -4_891_363_200_000},  # 1 January 1815
            "stats": {
                "averageRating": 4.1,
                "ratingsCount": self.ratings,
                "textReviewsCount": len(self.reviews),
            },
        }
        root = {f'getBookByLegacyId({{"legacyId":"{self.id}"}})': {"__ref": "Book:this"}}
        state = {
            "ROOT_QUERY": root,
            "Book:other": {"legacyId": 999_999, "title": "Another edition"},
            "Book:this": {
                "legacyId": self.id,
                "title": self.title,
                "description": self.description,
                "primaryContributorEdge": {"node": {"name": self.author}, "role": "Author"},
                "secondaryContributorEdges": [{"node": {"name": "editor-1"}, "role": "Editor"}],
                "bookGenres": [{"genre": {"name": "Classics"}}],
                "bookSeries": [],
                "details": {"isbn13": self.isbn13, "numPages": 320, "publicationTime": 10**12},
                "work": {"__ref": "Work:this"},
            },
            "Work:this": work,
        }
        shown = [] if self.loads_reviews_later else self.reviews[:REVIEWS_ON_PAGE]
        for review in shown:
            user = f"User:{review['creator']['legacyId']}"
            state[user] = review["creator"]
            state[f"Review:{review['id']}"] = {**review, "creator": {"__ref": user}}
        if shown:
            edges = [{"node": {"__ref": f"Review:{review['id']}"}} for review in shown]
            root["getReviews"] = {"totalCount": len(self.reviews), "edges": edges}
        return state

    def page(self):
        names = "".join(
            f'<a class="Reviewer" href="/user/show/{creator["legacyId"]}">{creator["name"]}</a>'
            for creator in (review["creator"] for review in self.reviews[:REVIEWS_ON_PAGE])
        )
        return render_page(self.page_data(), f"<h1>{escape(self.title)}</h1>{names}")


def render_page(state, markup=""):
    data = json.dumps({"props": {"pageProps": {"apolloState": state, "apiKey": PAGE_KEY}}})
    data = data.replace("<", "\\u003c")
    script = f'<script id="__NEXT_DATA__" type="application/json">{data}</script>'
    return f"<!DOCTYPE html><html><body>{markup}{script}</body></html>"


@dataclass
class Request:
    path: str  # with its query
    headers: dict  # names in lower case
    body: dict | None


class Sites:
    """All sites share one server: Goodreads at the root and the others under a prefix each."""

    def __init__(self):
        self.books = {}
        self.listings = {}  # "/list/show/1" or "/shelf/show/name": book ids
        self.replies = {"/robots.txt": ROBOTS}  # path: body, or (status, body[, headers])
        self.requests = []
        self._faults = {}
        self._stopping = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.sites = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.paging_url = f"{self.url}/graphql"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def settings(self):
        return {
            "goodreads_url": self.url,
            "open_library_url": f"{self.url}/open-library",
            "google_books_url": f"{self.url}/google",
            "request_delay": 0,
        }

    def environment(self):
        return {f"BOOKEMO_{name.upper()}": str(value) for name, value in self.settings().items()}

    def add_book(self, id, title, author, *, reviews=0, work_id=None, **details):
        book = self.books[id] = Book(id, title, author, work_id or id + 5000, **details)
        book.add_reviews(reviews)
        return book

    def break_path(self, path, fault, *, times=1_000, after=0):
        """`fault` is a status, a reply as in `replies`, or a name in `_Handler.misbehave`."""
        self._faults[path] = [None] * after + [fault] * times

    def mend(self):
        self._faults.clear()

    def paths(self, prefix=""):
        return [request.path for request in self.requests if request.path.startswith(prefix)]

    def answer(self, request):
        address = urlsplit(request.path)
        path, query = address.path, {k: v[0] for k, v in parse_qs(address.query).items()}
        if path in self.replies:
            return self.replies[path]
        if (match := re.match(r"/book/show/(\d+)", path)) and int(match[1]) in self.books:
            return self.books[int(match[1])].page()
        if path in self.listings:
            return self._list(self.listings[path], int(query.get("page", 1)))
        if path == "/book/auto_complete":
            return self._search(query["q"])
        if path == "/graphql":
            return self._page_reviews(request)
        return 404, "<html><body><h1>No such page</h1></body></html>"

    def _search(self, words):
        def matches(book):
            known = re.findall(r"\w+", f"{book.title} {book.author} {book.isbn13}".lower())
            return set(re.findall(r"\w+", words.lower())) <= set(known)

        return [
            {
                "bookId": str(book.id),
                "workId": str(book.work_id),
                "title": book.title,
                "bookTitleBare": book.title.split(" (")[0],
                "author": {"name": book.author},
                "ratingsCount": book.ratings,
            }
            for book in filter(matches, self.books.values())
        ][:5]

    def _list(self, book_ids, page):
        start = min(page - 1, (len(book_ids) - 1) // LIST_PAGE_SIZE) * LIST_PAGE_SIZE
        links = "".join(
            f'<a class="bookTitle" href="/book/show/{id}-a-book">A book</a>'
            for id in book_ids[start : start + LIST_PAGE_SIZE]
        )
        return f'<html><body><a href="/book/show/404-advertised">Buy</a>{links}</body></html>'

    def _page_reviews(self, request):
        if request.headers.get("x-api-key") != PAGE_KEY:
            return 401, {"errors": [{"errorType": "UnauthorizedException"}]}
        filters, pagination = (request.body["variables"][k] for k in ("filters", "pagination"))
        work_id = int(filters["resourceId"].rpartition("/")[2])
        reviews = next(book.reviews for book in self.books.values() if book.work_id == work_id)
        end = int(pagination.get("after", len(reviews)))
        start = max(end - pagination["limit"], 0)
        connection = {
            "totalCount": len(reviews),
            "pageInfo": {"nextPageToken": str(start or "")},
            "edges": [{"node": None}] + [{"node": review} for review in reviews[start:end][::-1]],
        }
        return {"data": {"getReviews": connection}}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sites = self.server.sites
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, json.loads(body) if body else None)
        sites.requests.append(request)
        faults = sites._faults.get(urlsplit(self.path).path)
        fault = faults.pop(0) if faults else None
        reply = sites.answer(request)
        with suppress(ConnectionError):  # the client gives up on some faults
            if isinstance(fault, str):
                self.misbehave(fault, reply)
            else:
                reply = fault or reply
                self.send(*(reply if isinstance(reply, tuple) else (200, reply)))

    do_POST = do_GET

    def misbehave(self, fault, page):
        match fault:
            case "202":
                self.send(202, CHALLENGE, {"x-amzn-waf-action": "challenge"})
            case "sign-in":
                self.send(200, SIGN_IN)
            case "shell":
                self.send(200, render_page({"ROOT_QUERY": {}}))
            case "redesign":
                self.send(200, page.replace("apolloState", "relayStore"))
            case "cut":
                self.send(200, page[: len(page) // 2], {"Content-Length": len(page.encode())})
            case "bomb":
                self.send(200, gzip.compress(b" " * 30_000_000, 1), {"Content-Encoding": "gzip"})
            case "stall":
                self.server.sites._stopping.wait(60)
            case "drip" | "drip-headers":
                self.wfile.write(b"HTTP/1.0 200 OK\r\n" + (b"\r\n" if fault == "drip" else b"A: "))
                while not self.server.sites._stopping.wait(0.02):
                    self.wfile.write(b"a")
            case status:
                self.send(int(status), "")

    def send(self, status, body, headers=None):
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
