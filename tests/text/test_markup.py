import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bookemo.text.markup import to_plain

PIECES = [
    "<b>", "</b>", "<br>", "<blockquote>", "</blockquote>", "<spoiler>", "</spoiler>", "<", ">",
    "(view spoiler)[", "(hide spoiler)]", "&amp;", "&", "\\", '"', " ", "\r\n", "word", "é", "😀",
    '<label class="spoiler">', "</label>", "[[ASIN:1 ", "]]", "&#xD800;", "&#99999999999;",
]  # fmt: skip


@pytest.mark.parametrize(
    ("marked_up", "plain"),
    [
        ("One.<br /><BR>Two <i>fine</i>.", "One.\n\nTwo fine."),
        ("<p>One</p><p>Two</p>", "One\nTwo"),
        ("Tom &amp; Huck &#34;ran&quot; &#146;til dawn", 'Tom & Huck "ran" ’til dawn'),
        ("&lt;b&gt; stays text", "<b> stays text"),
        ('So \\\\"wise\\" of her', 'So "wise" of her'),
        ("See [[ASIN:0451524934 the reissue]].", "See the reissue."),
        ("<3 it <sigh> 1 < 2 > 0, R&D&notes", "<3 it <sigh> 1 < 2 > 0, R&D&notes"),
        ("<a bit long, I thought>", "<a bit long, I thought>"),
        ("Fine<script>alert(1)</script>.", "Fine."),
        ('<img src="cover.png">', ""),
    ],
)
def test_markup_is_resolved_and_wording_kept(marked_up, plain):
    assert to_plain(marked_up).text == plain


@pytest.mark.parametrize(
    "marked_up",
    [
        "Sad: <spoiler>he dies</spoiler>!",
        ' Sad: <label class="spoiler"><input type="checkbox"><span>he dies</span></label>!',
        "Sad: (view spoiler)[he dies(hide spoiler)]!",
        "Sad: [SPOILER]he dies[/spoiler]!",
        'Sad: <span class="spoiler">he <span>dies</span></span>!',
        "Sad: <spoiler>he dies",
    ],
)
def test_spoilers_become_spans(marked_up):
    text, spoilers, _ = to_plain(marked_up)
    assert [text[start:end] for start, end in spoilers] == ["he dies"]


def test_block_quotations_become_spans():
    text, _, quotes = to_plain("Mine.<blockquote>Hers.</blockquote>Mine again.")
    assert [text[start:end].strip() for start, end in quotes] == ["Hers."]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_spans_lie_in_order_inside_valid_text(marked_up):
    text, *kinds = to_plain(marked_up)
    assert text == text.strip() == text.encode().decode()
    for spans in kinds:
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        assert edges == sorted(edges)


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\\[(")))
def test_escaped_text_comes_back(text):
    assert to_plain(html.escape(text)).text == text.strip()
