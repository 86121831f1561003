"""The lock, damage, the format version, the reader key, and backups."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bookemo import Lake
from bookemo.errors import LakeError
from bookemo.lake.store import FORMAT_VERSION, Store
from bookemo.lake.writer import writing
from bookemo.tables.catalog import READERS
from tests.lakes import analyse, build_lake, column, contents, land_files, review, write_csv

HOLD = """
import sys
from bookemo.lake.store import Store
from bookemo.lake.writer import writing
with writing(Store(sys.argv[1]), "the first writer"):
    print(flush=True)
    sys.stdin.read()
"""
SHARD = "source=in/shard=s0000/data.parquet"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    return build_lake(folder / "lake", write_csv(folder / "in.csv", [review(n) for n in range(5)]))


@pytest.fixture
def lake(original, tmp_path):
    return Store(shutil.copytree(original.location, tmp_path / "lake"))


def damage(path, how):
    content = path.read_bytes()
    if how == "deleted":
        path.unlink()
    else:
        flipped = content[:60] + bytes(byte ^ 0xFF for byte in content[60:70]) + content[70:]
        path.write_bytes(flipped if how == "flipped" else content[: len(content) // 2])


def test_a_second_writer_is_refused_by_name_until_the_first_is_dead(store):
    command = [sys.executable, "-c", HOLD, store.location]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        named = rf"locked by the first writer \(process {first.pid} "
        with pytest.raises(LakeError, match=named), writing(store, "the second"):
            pass
        first.kill()
    with writing(store, "the second"):
        assert b"the second" in store.storage.read("_state/writer")


@pytest.mark.parametrize("how", ["cut", "flipped", "deleted"])
def test_every_damaged_derived_file_is_named_and_rebuilt(lake, original, tmp_path, how):
    raw = ("reviews/", "ratings/", "quarantine/", "runs/", "profile_history/", "_state/")
    paths = [path for path in lake.storage.stamps() if not path.startswith(raw)]
    assert len(paths) > 10
    for path in paths:
        if "source=none" not in path:
            damage(Path(lake.location, path), how)
            is_noticed = any(
                path in problem for problem in Lake(lake.location).status()["problems"]
            )
            assert is_noticed or how == "flipped"  # the bytes may be unused ones of an empty table
            land_files(lake)
            analyse(lake)
            assert contents(lake) == contents(original), path
            assert Lake(lake.location).status()["problems"] == []


@pytest.mark.parametrize("how", ["cut", "flipped", "deleted"])
def test_a_damaged_raw_file_is_named_and_never_overwritten(lake, how):
    damage(Path(lake.location, "reviews", SHARD), how)
    before = lake.storage.read(f"reviews/{SHARD}")
    for _ in range(2):
        with pytest.raises(LakeError, match=f"reviews/{SHARD} is .*: restore it from a backup"):
            land_files(lake, Path(lake.location).parent)
    assert lake.storage.read(f"reviews/{SHARD}") == before
    assert f"reviews/{SHARD}" in Lake(lake.location).status()["problems"][0]


def test_status_shows_what_is_stale(lake, tmp_path):
    assert Lake(lake.location).status()["stale"] == []
    land_files(lake, write_csv(tmp_path / "in.csv", [review(9)]))
    assert "the scores of in/s0000" in Lake(lake.location).status()["stale"]


def test_a_newer_format_is_refused_for_reading_and_writing(lake):
    lake.write_state("lake", lake.marker() | {"format_version": FORMAT_VERSION + 1})
    with pytest.raises(LakeError, match="newer than this bookemo"):
        Lake(lake.location)
    with pytest.raises(LakeError, match="Upgrade bookemo"):
        land_files(lake)


@pytest.mark.parametrize("fault", ["missing", "different", "no state"])
def test_without_its_key_a_lake_is_read_but_not_written(lake, fault):
    key = Path(lake.location, "_state", "reader.key")
    assert key.stat().st_mode & 0o077 == 0
    key.unlink()
    if fault == "different":
        key.write_text("0" * 64)
    elif fault == "no state":
        shutil.rmtree(key.parent)
    with pytest.raises(LakeError, match=r"reader key.*backup"):
        land_files(lake)
    assert len(Lake(lake.location).table("reviews")) == 5


def test_a_restored_backup_goes_on_as_the_same_lake(original, tmp_path):
    archive = shutil.make_archive(str(tmp_path / "backup"), "tar", original.location)
    shutil.unpack_archive(archive, tmp_path / "restored", filter="data")
    rows = [review(1), review(9, user_id="reader-1")]
    restored = build_lake(tmp_path / "restored", write_csv(tmp_path / "in.csv", rows))
    assert column(restored, READERS, "reader_id") == column(original, READERS, "reader_id")
    assert sum(column(restored, READERS, "review_count")) == 6


def test_a_shard_without_a_backup_can_be_given_up(lake):
    Path(lake.location, "reviews", SHARD).unlink()
    Path(lake.location, "_state", "files.json").unlink()
    analyse(lake)
    counts = Lake(lake.location).status()["tables"]
    assert [counts[name] for name in ("reviews", "review_scores", "book_profiles")] == [0, 0, 0]
