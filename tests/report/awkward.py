"""Synthetic books and reviews that a report could trip over."""

MARKUP_TITLE = '</script><img src=x onerror="document.title=1"> & {{7*7}} \\ , // x'
LONG_TITLE = "Unbroken" * 30
#: Reviews' markup is resolved on import, so this is how angle brackets reach the lake.
MARKUP_REVIEW = "I loved this wonderful book &lt;img src=x onerror=alert(1)&gt; so very much."
SPOILED = ("gardener", "lighthouse", "twin")


def book(title, genres=""):
    return {"title": title, "authors": "Jane Austen", "genres": genres, "description": title}


def review(number, title, text, **columns):
    return {
        "review_id": f"r{number}", "book_id": "", "title": title, "reader_id": f"reader-{number}",
        "stars": 5, "is_spoiler": "false", "text": text,
    } | columns  # fmt: skip


AWKWARD_BOOKS = [
    book(MARKUP_TITLE, "<i>Odd</i>|__proto__"),
    book(LONG_TITLE),
    book("Émile's Unread Book", "Philosophy"),
]
AWKWARD_REVIEWS = [
    review(1, MARKUP_TITLE, MARKUP_REVIEW),
    review(2, "Persuasion", "I loved this wonderful book and its gardener.", is_spoiler="true"),
    review(3, "Persuasion", "<spoiler>I cried my eyes out when the lighthouse fell.</spoiler>"),
    review(4, "Persuasion", "Spoilers ahead! I laughed out loud when the twin turned up alive."),
    review(5, "Persuasion", "I absolutely loved this wonderful book, every marmalade page of it."),
    review(6, "", "I loved this wonderful book from start to finish.", book_id="77"),
    review(7, LONG_TITLE, "Ce livre est magnifique, je l'ai lu deux fois pendant les vacances."),
    review(8, "Persuasion", "", stars=""),
]  # fmt: skip
