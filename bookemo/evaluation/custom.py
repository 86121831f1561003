"""Keep trained models in the lake, and `custom_scores` in step with them and with the reviews."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_hexdigest

from bookemo.errors import InputError
from bookemo.lake.store import PLACEHOLDER, Shard, Store, fingerprint
from bookemo.scoring.shards import lake_lexicon, reviews_footer
from bookemo.scoring.steps import MODEL
from bookemo.tables.catalog import CUSTOM_SCORES, REVIEW_SCORES, REVIEWS

if TYPE_CHECKING:
    from bookemo.evaluation.stored import StoredModel

_FOLDER = "_state/models"
# Lower case only, since some file systems would take two spellings for one file.
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
#: Reviews scored at once, which bounds memory.
_BATCH_SIZE = 2000


def model_path(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot be a model's name. Use up to 64 lower-case letters, digits, "
            "hyphens and underscores, such as `cosy` or `made_me_hungry`."
        )
    return f"{_FOLDER}/{name}.npz"


def model_names(store: Store) -> list[str]:
    files = (path.removeprefix(f"{_FOLDER}/") for path in store.storage.stamps(_FOLDER))
    return [file[:-4] for file in files if file.endswith(".npz") and _NAME.fullmatch(file[:-4])]


def save_model(store: Store, name: str, model: "StoredModel") -> None:
    store.storage.write(model_path(name), model.to_bytes())


def remove_model(store: Store, name: str) -> None:
    if name not in (names := model_names(store)):
        held = ", ".join(names) or "none"
        raise InputError(f"The lake {store.location} has no model {name!r}. Its models: {held}.")
    store.storage.delete(model_path(name))


def update_custom_scores(store: Store) -> int:
    """Bring the table up to date, under the writer's lock. Returns the rows newly scored."""
    files = {name: store.storage.read(model_path(name)) or b"" for name in model_names(store)}
    shards = store.shards(REVIEWS) if files else []
    if gone := set(store.shards(CUSTOM_SCORES)) - set(shards):
        store.write(CUSTOM_SCORES, CUSTOM_SCORES.schema.empty_table(), PLACEHOLDER)
        for shard in gone:
            store.storage.delete(store.path(CUSTOM_SCORES, shard))
        if store.shards(CUSTOM_SCORES):
            store.storage.delete(store.path(CUSTOM_SCORES, PLACEHOLDER))
    if not shards:
        return 0

    @cache
    def load(name: str) -> "StoredModel":
        from bookemo.evaluation.stored import StoredModel

        return StoredModel.from_bytes(files[name], store.storage.full_path(model_path(name)))

    # A trained model may read the scores of bookemo's own, so an upgrade of that counts too.
    shipped = MODEL.version(lake_lexicon(store))
    versions = {name: fingerprint(xxh3_64_hexdigest(f), shipped) for name, f in files.items()}
    return sum(_update_shard(store, shard, versions, load) for shard in shards)


def _update_shard(
    store: Store, shard: Shard, versions: dict[str, str], load: Callable[[str], "StoredModel"]
) -> int:
    footers = [reviews_footer(store, shard), store.footer(REVIEW_SCORES, shard)]
    inputs = fingerprint([footer and footer.content for footer in footers], versions)
    before = store.footer(CUSTOM_SCORES, shard)
    if before and before.inputs == inputs:
        return 0

    scores = store.read_file(REVIEW_SCORES, shard)
    reviews = store.read_file(REVIEWS, shard, ["review_id", "book_id", "text_hash", "text"])
    # A review that has not been analysed yet gets its rows in the run that analyses it.
    reviews = reviews.filter(pc.is_in(reviews["review_id"], scores["review_id"].combine_chunks()))
    earlier = store.read_file(CUSTOM_SCORES, shard)
    parts, scored_count = [], 0
    for name, version in versions.items():
        is_same_model = bool(before and before.notes.get(name) == version)
        known = earlier.filter((pc.field("name") == name) & pc.scalar(is_same_model))
        known = known.select(["text_hash", "label", "score"])
        new = reviews.filter(pc.is_null(_positions(reviews, known, "text_hash")))
        if len(new):
            known = pa.concat_tables([known, *_score(load(name), new, scores, known.schema)])
        verdicts = known.take(_positions(reviews, known, "text_hash"))
        rows = reviews.append_column("name", pa.repeat(name, len(reviews)))
        rows = rows.append_column("label", verdicts["label"])
        parts.append(CUSTOM_SCORES.conform(rows.append_column("score", verdicts["score"])))
        scored_count += len(new)
    store.write(CUSTOM_SCORES, pa.concat_tables(parts), shard, inputs=inputs, notes=versions)
    return scored_count


def _score(
    model: "StoredModel", reviews: pa.Table, scores: pa.Table, schema: pa.Schema
) -> Iterator[pa.Table]:
    """Label and score are null for a review in a language that the model was not trained on."""
    from bookemo.evaluation.corpus import Corpus

    scores = scores.take(_positions(reviews, scores, "review_id"))
    for start in range(0, len(reviews), _BATCH_SIZE):
        batch, own_scores = reviews.slice(start, _BATCH_SIZE), scores.slice(start, _BATCH_SIZE)
        answers, chances = model.apply(Corpus(batch["text"].to_pylist(), own_scores))
        languages = own_scores["language"].to_pylist()
        is_foreign = pa.array([code not in (*model.languages, None) for code in languages])
        labels = pc.if_else(is_foreign, None, pa.array(model.labels).take(answers))
        yield pa.table(
            [batch["text_hash"], labels, pc.if_else(is_foreign, None, chances)], schema=schema
        )


def _positions(rows: pa.Table, within: pa.Table, key: str) -> pa.ChunkedArray:
    return pc.index_in(rows[key], within[key].combine_chunks())
