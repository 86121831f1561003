import pytest

from bookemo.errors import InputError
from bookemo.scoring.lexicon import own_lexicon, read_lexicon
from bookemo.tables.reactions import EMOTIONS
from tests.sources.imports import saved


@pytest.mark.parametrize(
    "content",
    [
        "glad,happy\nlet down,sad",
        " 'glad': 'happy',\r\n 'let down': 'sad',\r\n",
        '{"glad": "happy", "let down": "sad"}',
        "\ufeffMy words: a list\n\nWord;Emotion\nGlad;Happy  # often\n;\nlet  down;SAD\n",
        "emotion,word\nhappy,glad\nsad,let down\n",
        "glad\thappy\t1\nglad\tsad\t0\nlet down\tsad\t1\n",
    ],
)
def test_a_lexicon_as_people_write_it(tmp_path, content):
    assert read_lexicon(saved(tmp_path, content)) == (("glad", "happy"), ("let down", "sad"))


def test_a_word_with_two_emotions_on_one_line(tmp_path):
    assert read_lexicon(saved(tmp_path, "torn,sad,angry")) == (("torn", "angry"), ("torn", "sad"))


@pytest.mark.parametrize(
    "content, message",
    [
        ("glad,hapy\nblue,sad\n", "line 1"),
        ("glad,happy\nblue\n", "line 2"),
        ("word,emotion\n", "no entries"),
        ("blasé,bored".encode("cp1252"), "Save it as UTF-8.$"),
    ],
)
def test_a_faulty_lexicon_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_lexicon(saved(tmp_path, content))


def test_our_own_covers_every_emotion():
    assert len(own_lexicon()) >= 1_500
    assert {emotion for _, emotion in own_lexicon()} == set(EMOTIONS)


def test_the_papers_file(data):
    path = data / "lexicons" / "emotions.txt"
    pairs = (line.split("'") for line in path.read_text("utf-8").lower().splitlines() if line)
    assert set(read_lexicon(path)) == {
        (parts[1].strip(), "_".join(parts[3].split())) for parts in pairs
    }
