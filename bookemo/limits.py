"""Limits on input, far above what real reviews need. Past them, input is refused at once."""

#: Characters in one review. Goodreads allows 20,000.
TEXT_LIMIT = 1_000_000
#: Bytes in one line, row or JSON record of a file.
RECORD_LIMIT = 32 * 2**20
#: Levels of JSON nesting. UCSD's books have 3.
NESTING_LIMIT = 100
#: How many times its size a file may unpack to. Reviews shrink to about a third.
UNPACKING_LIMIT = 200
#: Bytes that any file may unpack to, whatever its ratio.
UNPACKING_ALLOWANCE = 64 * 2**20
#: Columns of a table. The widest export has 31.
COLUMN_LIMIT = 1_000
#: The most that a count, such as of likes or ratings, may be.
COUNT_LIMIT = 2**31 - 1
#: Distinct books, or values of a column, that an import remembers having read. It keeps memory
#: flat; past it nothing is refused, and they are read again.
REMEMBERED_LIMIT = 200_000


def nests_deeper(document: object, limit: int) -> bool:
    """Whether parsed JSON has over `limit` levels of lists and objects."""
    level = [document] if isinstance(document, dict | list) else []
    for _ in range(limit):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    return bool(level)
