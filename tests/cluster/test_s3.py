import errno
import json
import os
import sys

import duckdb
import pandas as pd
import polars as pl
import pyarrow.dataset as ds
import pytest
from pyarrow.fs import S3FileSystem
from typer.testing import CliRunner

from bookemo.cli import app
from bookemo.errors import InputError, LakeError, TransientError
from bookemo.lake.integrity import find_damage
from bookemo.lake.storage import open_storage
from bookemo.lake.store import Store
from bookemo.lake.writer import writing
from bookemo.tables.catalog import REVIEW_SCORES, REVIEWS, RUNS
from tests.cluster.relay import relaying
from tests.cluster.servers import BUCKET, free_ports
from tests.lakes import build_lake


@pytest.fixture(scope="module")
def built(endpoint):
    return build_lake(f"s3://{BUCKET}/a demo")


def scores_path(store):
    return store.path(REVIEW_SCORES, store.shards(REVIEW_SCORES)[0])


def test_files_are_written_listed_and_deleted(lake):
    storage = open_storage(lake + "/")
    open_storage(lake + "2").write("reviews/a", b"another lake's")
    for path in ("reviews/b", "reviews/source=é x/a", "reviews_old/a"):
        storage.write(path, memoryview(path.encode()))
    storage.write("empty", b"")
    assert list(storage.stamps("reviews")) == ["reviews/b", "reviews/source=é x/a"]
    assert len(storage.stamps()) == 4
    assert storage.read("reviews/b") == b"reviews/b"
    assert storage.exists("empty")
    storage.delete("reviews/b")
    storage.delete("reviews/b")
    assert (storage.read("reviews/b"), storage.exists("reviews/b")) == (None, False)


def test_a_stamp_changes_with_content_of_the_same_size(lake):
    storage = open_storage(lake)
    storage.write("a", b"one")
    before = storage.stamps()
    assert storage.stamps() == before
    storage.write("a", b"two")
    assert storage.stamps()["a"] != before["a"]


@pytest.mark.parametrize("note_bytes", [10, 200_000])
def test_the_footer_of_a_large_file_is_read(lake, note_bytes):
    store, notes = Store(lake), {"note": "x" * note_bytes}
    rows = RUNS.from_dicts([{"run_id": os.urandom(50).hex()} for _ in range(3000)])
    store.write(RUNS, rows, notes=notes)
    assert store.footer(RUNS).notes == notes
    assert store.count(RUNS) == 3000


def test_an_upload_that_is_cut_leaves_the_old_file(lake, endpoint, monkeypatch):
    storage = open_storage(lake)
    storage.write("a", b"old")
    with relaying(endpoint, monkeypatch, lambda *_: "cut request"), pytest.raises(TransientError):
        storage.write("a", b"new" * 100_000)
    assert storage.read("a") == b"old"


@pytest.mark.parametrize("fault", ["busy", "cut reply", "lost reply"])
def test_network_trouble_is_not_damage(built, endpoint, monkeypatch, fault):
    before = built.storage.stamps()
    spoil_scores = lambda method, path: fault if "/review_scores/" in path else None  # noqa: E731
    with relaying(endpoint, monkeypatch, spoil_scores), pytest.raises(TransientError):
        find_damage(built, deep=True)
    assert built.storage.stamps() == before


def test_trouble_with_a_local_disk_is_not_damage(tmp_path, monkeypatch):
    store = Store(tmp_path)
    store.write(RUNS, RUNS.from_dicts([{"run_id": "one"}]))

    def time_out(path, **options):
        raise OSError(errno.ETIMEDOUT, "the network drive timed out")

    monkeypatch.setattr(store.storage, "open", time_out)
    with pytest.raises(OSError, match="timed out"):
        find_damage(store, deep=True)


@pytest.mark.parametrize("kept", [0, 500])
def test_real_damage_is_found_and_rebuilt(built, kept):
    path = scores_path(built)
    whole = built.storage.read(path)
    built.storage.write(path, whole[:kept])
    with pytest.raises(LakeError, match="is damaged"):
        built.count(REVIEW_SCORES)
    assert [file.path for file in find_damage(built)] == [path]
    assert build_lake(built.location).storage.read(path) == whole


@pytest.mark.parametrize(
    "command",
    [
        ["show", "Dracula"],
        ["compare", "Dracula", "The Turn of the Screw"],
        ["similar", "Dracula"],
        ["find", "--more", "amusement"],
        ["recommend", "--like", "Dracula"],
    ],
    ids=lambda command: command[0],
)
def test_a_reading_command_answers_as_from_a_folder(built, tmp_path, command):
    folder = open_storage(str(tmp_path))
    for path in built.storage.stamps():
        folder.write(path, built.storage.read(path))
    from_s3, from_folder = (
        CliRunner().invoke(app, [*command, "--json", "--lake", lake], catch_exceptions=False)
        for lake in (built.location, folder.root)
    )
    assert json.loads(from_s3.stdout)
    assert from_s3.stdout == from_folder.stdout


def test_plain_readers_read_the_tables(built, endpoint):
    folder, ids = f"{built.location}/reviews/", built.read(REVIEWS)["review_id"].to_pylist()
    # Given only an address, Arrow would ask Amazon for the bucket's region.
    s3 = S3FileSystem(endpoint_override=endpoint, region="us-east-1")
    options = {"aws_endpoint_url": endpoint, "aws_region": "us-east-1", "aws_allow_http": "true"}
    reviews = ds.dataset(folder.removeprefix("s3://"), filesystem=s3, partitioning="hive")
    for frame in (
        pd.read_parquet(folder.removeprefix("s3://"), filesystem=s3),
        pl.read_parquet(folder, storage_options=options),
        duckdb.from_arrow(reviews).df(),
    ):
        assert list(frame["review_id"]) == ids
        assert set(frame["source"]) == {"demo"}


@pytest.mark.parametrize(
    ("variables", "location", "message"),
    [
        ({}, "s3://no-such-bucket/lake", "There is no bucket no-such-bucket"),
        ({}, "s3://", "s3://bucket/prefix"),
        ({}, "s3://key:hidden@lakes/lake", "s3://bucket/prefix"),
        ({"AWS_SECRET_ACCESS_KEY": "hidden"}, "s3://lakes/lake", "refused a request"),
        ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "s3://lakes/a", "no credentials"),
        ({"AWS_PROFILE": "absent"}, "s3://lakes/lake", "absent"),
    ],
)
def test_a_wrong_setting_is_named(endpoint, monkeypatch, variables, location, message):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=message) as raised, writing(Store(location), "a test"):
        pass
    assert "hidden" not in str(raised.value)


def test_a_server_that_is_down_is_named(lake, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_ports(1)[0]}")
    with pytest.raises(TransientError, match="cannot be reached"):
        Store.open(lake)


def test_an_empty_prefix_is_no_lake(lake):
    with pytest.raises(LakeError, match="There is no lake"):
        Store.open(lake)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "boto3", None)
    with pytest.raises(InputError, match="s3 extra"):
        open_storage("s3://lakes/lake")
