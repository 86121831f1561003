"""Keep `similar_books`, and the indexes behind the commands, in line with the lake."""

from bookemo.discovery.feelings import FEELINGS_STEP
from bookemo.discovery.neighbours import MATES_STEP, SIMILAR_STEP
from bookemo.discovery.stars import STARS_STEP
from bookemo.discovery.steps import Steps
from bookemo.discovery.terms import TERMS_STEP
from bookemo.discovery.tones import TONES_STEP
from bookemo.lake.store import Store
from bookemo.tables.catalog import SIMILAR_BOOKS

#: Each may read those before it.
STEPS = (TERMS_STEP, TONES_STEP, MATES_STEP, FEELINGS_STEP, STARS_STEP, SIMILAR_STEP)


def publish_similar(store: Store) -> int:
    """Rebuild what is stale, and count the rows of `similar_books`. Needs the writer's lock."""
    steps = Steps(store)
    for step in STEPS:
        steps.publish(step)
    footer = store.footer(SIMILAR_BOOKS)
    return footer.rows if footer else 0


def similar_is_current(store: Store) -> bool:
    """Whether `publish_similar` has nothing to do. Nothing is ever due in a frozen snapshot."""
    return store.is_frozen or all(map(Steps(store).is_current, STEPS))
