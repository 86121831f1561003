import pytest

from bookemo.lake.runs import Run, recording
from bookemo.quality.drift import find_drift


def night(store, rows=100, english=95, unrated=5, rejected=0):
    run = Run("refresh", store.location)
    with recording(store, run):
        details = {"reviews_added": rows, "unrated": unrated}
        run.count("land", kept=rows, rejected=rejected, details=details)
        run.count("language", kept=rows, details={"english": english})
        return find_drift(store, run)


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"rows": 0, "english": 0, "unrated": 0}, "the volume is 0 rows; usually 100"),
        ({"english": 40}, "English reviews is 40%; usually 95%"),
        ({"unrated": 100}, "unrated reviews is 100%; usually 5%"),
        ({"rejected": 100}, "rejected rows is 50%; usually 0%"),
    ],
)
def test_a_night_unlike_the_others_is_a_warning(store, change, warning):
    assert [night(store) for _ in range(4)] == [[]] * 4
    (found,) = night(store, **change)
    assert warning in found
