import gzip
import io
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bookemo.limits import NESTING_LIMIT, RECORD_LIMIT, TEXT_LIMIT, UNPACKING_ALLOWANCE
from tests.sources.imports import imported, refusal, saved
from tests.sources.test_formats import workbook

HEADER = b"title,review\n"


@pytest.mark.parametrize("filling", [b"\n", b"x", b"Emma,Witty\n"])
def test_a_gzip_bomb(tmp_path, filling):
    megabyte = gzip.compress(filling * (2**20 // len(filling) + 1))
    content = gzip.compress(HEADER) + megabyte * (2 * UNPACKING_ALLOWANCE // 2**20)
    assert "unpacks to over" in refusal(saved(tmp_path, content, "a.csv.gz"))


@pytest.mark.parametrize(
    "name, start, filling",
    [
        ("a.csv", HEADER + b"Emma,", b"x"),
        ("a.csv", HEADER + b'Emma,"', b"x" * 999 + b"\n"),
        ("a.json", b'[{"title": "Emma", "review": "', b"x"),
    ],
    ids=["line", "lines", "json"],
)
def test_a_huge_field(tmp_path, name, start, filling):
    content = start + filling * ((RECORD_LIMIT + 2**20) // len(filling))
    assert "32 MB, which is the limit" in refusal(saved(tmp_path, content, name))


def test_a_field_of_a_million_lines(tmp_path):
    assert "32 MB" in refusal(saved(tmp_path, HEADER + b'Emma,"' + b"\n" * 1_000_000))


def test_a_review_past_its_limit_costs_only_itself(tmp_path):
    result = imported(saved(tmp_path, HEADER + b"Emma," + b"x" * (TEXT_LIMIT + 1) + b"\nKim,Ok\n"))
    assert (result.column("title"), result.rejected_lines) == (["Kim"], [2])


@pytest.mark.parametrize("depth", [NESTING_LIMIT + 1, 100_000])
@pytest.mark.parametrize("shape", ["{0}\n{0}\n", "[{0}]", "{0}"])
def test_deep_json(tmp_path, depth, shape):
    record = '{"title": "Emma", "review": "Witty", "x": ' + "[" * depth + "]" * depth + "}"
    assert "levels deep" in refusal(saved(tmp_path, shape.format(record), "a.json"))


@pytest.mark.parametrize("shape", ["{0}\n{0}\n", "[{0}]"])
def test_json_dense_with_lists(tmp_path, shape):
    record = '{"x": [' + "[]," * 1_100_000 + "[]]}"
    assert "lists and objects" in refusal(saved(tmp_path, shape.format(record), "a.json"))


def test_thousands_of_columns(tmp_path):
    names = ["title", "review", *(f"c{n}" for n in range(3_000))]
    record = "{" + ", ".join(f'"{name}": 1' for name in names) + "}"
    files = {"a.csv": ",".join(names), "a.json": record, "a.xlsx": workbook([names])}
    files["b.csv"] = "title,review\nEmma" + "," * 2_000_000
    for name, content in files.items():
        assert "1,000 columns" in refusal(saved(tmp_path, content, name))


def test_quotation_marks_that_would_take_quadratic_time(tmp_path):
    content = "title,stars,review\n" + 'Emma,4,"Fine, yes"\n' * 200 + 'Kim",4,"Odd\n' * 5_000
    assert "too many quotation marks" in refusal(saved(tmp_path, content))


@pytest.mark.parametrize(
    "text, rows", [("x" * 500_000, 5_000), ("x", 6_000_000)], ids=["long", "many"]
)
def test_a_parquet_bomb(tmp_path, text, rows):
    column = pa.DictionaryArray.from_arrays(pa.repeat(0, rows), [text])
    table = pa.table({"title": column, "review": column})
    pq.write_table(table, tmp_path / "a.parquet", store_schema=False, compression="zstd")
    assert "unpacks to over" in refusal(tmp_path / "a.parquet")


def rewritten(change):
    source = zipfile.ZipFile(io.BytesIO(workbook([["title", "review"], ["Emma", "Witty"]])))
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            part = source.read(name)
            archive.writestr(name, change(part) if name.endswith("sheet2.xml") else part)
    return content.getvalue()


def test_an_xlsx_bomb(tmp_path):
    content = rewritten(lambda sheet: sheet + b" " * UNPACKING_ALLOWANCE)
    assert "unpacks to over" in refusal(saved(tmp_path, content, "a.xlsx"))


def test_a_sheet_that_claims_a_billion_rows(tmp_path):
    content = rewritten(lambda sheet: sheet.replace(b'<row r="2"', b'<row r="999999999"'))
    assert "more rows than a sheet can" in refusal(saved(tmp_path, content, "a.xlsx"))
