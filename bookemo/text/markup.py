"""Turn a review's markup into plain text, remembering where its spoilers and quotations are."""

import html
import re
from functools import lru_cache
from typing import NamedTuple

Span = tuple[int, int]

_BLOCKS = frozenset(
    {"p", "div", "blockquote", "li", "ul", "ol", "pre", "hr", "tr", "table"}
    | {f"h{level}" for level in range(1, 7)}
)
_INLINE = frozenset({
    "a", "b", "i", "u", "s", "em", "strong", "strike", "del", "ins", "sub", "sup", "small", "big",
    "span", "label", "input", "img", "font", "center", "code", "td", "th", "tbody", "spoiler",
})  # fmt: skip
_HIDDEN = frozenset({"script", "style"})

# Only known tags count: reviews also say "<sigh>", "<3" and "a < b", which an HTML parser would
# swallow. Every repetition stops at the next "<" or "[", so matching is linear.
_MARK = re.compile(
    r"[<(\[](?:"  # one leading class lets the engine skip ahead
    rf"(?<=<)(?P<end>/?)(?P<tag>br|{'|'.join(sorted(_BLOCKS | _INLINE | _HIDDEN))})"
    r"(?P<attributes>\s*+/?|\s[^<>=]*+=[^<>]*+)>"
    r"|(?P<opens>(?<=\()view spoiler\)\s?\[|(?<=\[)spoilers?\])"
    r"|(?P<closes>(?<=\()hide spoiler\)\]?|(?<=\[)/spoilers?\])"
    r"|(?<=\[)\[(?:ASIN|(?P<video>VIDEOID)):\w++ ?(?P<link>[^\[\]]*+)\]\])",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{1,32};")
_ESCAPED_QUOTE = re.compile(r'\\(?<!\\\\)\\*+"')
# The commonest markup, which marks no span and so needs no parsing.
_REPLACED = (("\r\n", "\n"), ("\r", "\n"), ("\x00", ""), ("<br />", "\n"), ("<br>", "\n"))


class PlainText(NamedTuple):
    text: str
    spoiler_spans: list[Span]
    quote_spans: list[Span]


class _Region:
    """Spans of one kind, which may nest. One that is never closed runs to the end of the text."""

    def __init__(self) -> None:
        self.spans: list[Span] = []
        self._opener: str | None = None
        self._start = self._depth = 0

    def open(self, opener: str, position: int, *, is_mark: bool = True) -> None:
        if self._opener == opener:
            self._depth += 1
        elif self._opener is None and is_mark:
            self._opener, self._start, self._depth = opener, position, 1

    def close(self, opener: str, position: int) -> None:
        if self._opener == opener:
            self._depth -= 1
            if not self._depth:
                self.spans.append((self._start, position))
                self._opener = None

    def within(self, first: int, last: int) -> list[Span]:
        """The spans as offsets into the text from `first` to `last`."""
        spans = self.spans if self._opener is None else [*self.spans, (self._start, last)]
        moved = ((max(start, first) - first, min(end, last) - first) for start, end in spans)
        return [(start, end) for start, end in moved if start < end]


class _Renderer:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._is_hidden = False
        self._spoilers, self._quotes = _Region(), _Region()

    def write(self, piece: str) -> None:
        if piece and not self._is_hidden:
            piece = _unescaped(piece)
            self._pieces.append(piece)
            self._length += len(piece)

    def mark(self, mark: re.Match[str]) -> None:
        if mark["tag"]:
            self._tag(mark["tag"].lower(), mark["attributes"], is_end=bool(mark["end"]))
        elif mark["opens"]:
            self._spoilers.open("text", self._length)
        elif mark["closes"]:
            self._spoilers.close("text", self._length)
        else:
            self.write("[video]" if mark["video"] else mark["link"])

    def _tag(self, tag: str, attributes: str, *, is_end: bool) -> None:
        if tag == "br" or (tag in _BLOCKS and self._pieces and self._pieces[-1][-1:] != "\n"):
            self.write("\n")
        if tag in _HIDDEN:
            self._is_hidden = not is_end
        elif is_end:
            self._spoilers.close(tag, self._length)
            self._quotes.close(tag, self._length)
        elif tag == "blockquote":
            self._quotes.open(tag, self._length)
        elif tag not in ("input", "img", "br", "hr"):
            is_spoiler = tag == "spoiler" or (tag != "a" and "spoiler" in attributes.lower())
            self._spoilers.open(tag, self._length, is_mark=is_spoiler)

    def finish(self) -> PlainText:
        text = "".join(self._pieces)
        first, last = len(text) - len(text.lstrip()), len(text.rstrip())
        return PlainText(
            text[first:last], self._spoilers.within(first, last), self._quotes.within(first, last)
        )


def to_plain(marked_up: str) -> PlainText:
    """Resolve HTML, entities, escaped quotes and spoiler brackets. The wording is untouched."""
    source = marked_up
    for old, new in _REPLACED:
        if old[0] in source:
            source = source.replace(old, new)
    if "\\" in source:
        source = _ESCAPED_QUOTE.sub('"', source)
    if "<" not in source and "[" not in source:
        return PlainText(_unescaped(source).strip(), [], [])
    renderer, position = _Renderer(), 0
    for mark in _MARK.finditer(source):
        renderer.write(source[position : mark.start()])
        renderer.mark(mark)
        position = mark.end()
    renderer.write(source[position:])
    return renderer.finish()


def _unescaped(text: str) -> str:
    # Only whole entities: HTML's rules would also turn "R&D&notes" into "R&D¬es".
    return _ENTITY.sub(lambda entity: _character(entity[0]), text) if "&" in text else text


_character = lru_cache(maxsize=1024)(html.unescape)
