"""The formats that `adescope extract` writes."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest

from adescope.files.results import read_records

POSTS = [
    {"id": "1234567890123456789", "text": "=1+1 zoloft gave me insomnia but no nausea", "score": 3},
    {"id": "007", "text": "nothing here", "score": None},
    {"id": "@3", "text": "\0cipro gave me a rash \ud83d", "score": "-x"},
]


@pytest.fixture
def extract(adescope):
    Path("in.jsonl").write_text("\n".join(map(json.dumps, POSTS)))

    def run(output):
        assert adescope("extract", "in.jsonl", "-o", output, "--keep", "score")[0] == 0
        return Path(output)

    return run


@pytest.mark.parametrize("output", ["out.parquet", "out.spacy"])
def test_formats_that_keep_the_posts_hold_what_jsonl_does(extract, output):
    expected = [record for _, record in read_records(extract("out.jsonl"))]
    assert [{key: record[key] for key in POSTS[0]} for record in expected] == POSTS
    expected[2]["text"] = expected[2]["text"].replace("\ud83d", "\ufffd")
    if output == "out.parquet":
        expected[0]["score"] = "3"
    assert [record for _, record in read_records(extract(output))] == expected


def test_csv_has_a_row_for_each_event_and_no_formula(extract):
    with extract("out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(r["id"], r["concept"], r["status"], r["drugs"], r["post_score"]) for r in rows] == [
        ("1234567890123456789", "insomnia", "affirmed", "sertraline", "3"),
        ("1234567890123456789", "nausea", "negated", "sertraline", "3"),
        ("'@3", "rash", "affirmed", "ciprofloxacin", "'-x"),
    ]
    assert rows[0]["text"].startswith("'=1+1")


def test_excel_keeps_text_as_text(extract):
    header, *rows = openpyxl.load_workbook(extract("out.xlsx")).active
    first = {name.value: cell for name, cell in zip(header, rows[0], strict=True)}
    assert (first["id"].value, first["text"].value) == (POSTS[0]["id"], POSTS[0]["text"])
    assert first["start"].value == POSTS[0]["text"].index("insomnia")
    assert len(rows) == 3
    assert not any(cell.data_type == "f" for row in rows for cell in row)


def test_a_post_too_long_for_a_cell_shows_the_part_with_the_event(adescope):
    Path("in.txt").write_text("." * 40_000 + " zoloft gave me insomnia")
    adescope("extract", "in.txt", "-o", "out.csv")
    assert "zoloft gave me insomnia…" in Path("out.csv").read_text("utf-8")
    assert Path("out.csv").stat().st_size < 2000
