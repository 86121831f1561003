import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from bookemo.profiles.votes import vote_of

KEY = st.none() | st.integers(0, 6)


@given(st.lists(st.tuples(st.integers(0, 2), KEY, KEY), min_size=1, max_size=30))
def test_votes_are_the_groups_that_readers_and_copies_link(rows):
    expected = list(range(len(rows)))
    for _ in rows:
        for a, (book, *keys) in enumerate(rows):
            for b, (other_book, *others) in enumerate(rows):
                is_linked = any(k is not None and k == o for k, o in zip(keys, others, strict=True))
                if book == other_book and is_linked:
                    expected[a] = min(expected[a], expected[b])
    books, *keys = zip(*rows, strict=True)
    columns = [pa.chunked_array([key], pa.int64()) for key in keys]
    assert vote_of(np.array(books), *columns).tolist() == expected
