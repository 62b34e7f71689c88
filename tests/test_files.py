"""Posts from files as people save them."""

import csv
import gzip
import json
import zipfile
from datetime import date

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from adescope import AdescopeError
from adescope.files.columns import Columns
from adescope.files.posts import MAX_POST_CHARS, Source, read_posts

EXPECTED = [("007", 'no "rash", so far'), ("1234567890123456789", "NA")]


def posts_in(path, set_aside=None, **settings):
    return [post[:2] for post in read_posts(Source(path, **settings), set_aside)]


def read(folder, name, content, **settings):
    content = content if isinstance(content, bytes) else content.encode()
    (folder / name).write_bytes(content)
    return posts_in(folder / name, **settings)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n007,"no ""rash"", so far"\n1234567890123456789,NA'),
        ("a.CSV", '\ufeffID;Text\r\n007;"no ""rash"", so far"\r\n1234567890123456789;NA\r\n'),
        ("a.csv", 'Export,\n\nid,text\n,\n007,"no ""rash"", so far"\n\n1234567890123456789,NA\n'),
        ("a.csv", 'Review\nid,review\r007,"no ""rash"", so far"\r1234567890123456789,NA\r'),
        ("a.csv", 'Full Text\tTweetID\nno "rash", so far\t007\nNA\t1234567890123456789\n'),
        ("a.tsv", 'id\tbody\n007\t"no ""rash"", so far"\n1234567890123456789\tNA\n'),
        ("a.tsv", 'id;text\n007;"no ""rash"", so far"\n1234567890123456789;NA\n'),
        ("a.txt", 'id\tselftext\n007\t"no ""rash"", so far"\n1234567890123456789\tNA\n'),
        (
            "a.jsonl",
            '{"id": "007", "text": "no \\"rash\\", so far"}\n\n'
            '{"text": "NA", "id": 1234567890123456789}\n',
        ),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content, packed):
    if packed:
        name, content = f"{name}.gz", gzip.compress(content.encode())
    assert read(tmp_path, name, content) == EXPECTED


def test_excel(tmp_path):
    rows = [["Export"], [], ["ID", "Tweet"], *EXPECTED, [None, " "], [3.0, 7], [4, "=) ok"], [5]]
    path = workbook(tmp_path / "a.xlsx", Notes=[["made today"]], Posts=rows)
    assert posts_in(path) == [*EXPECTED, ("3", "7"), ("4", "=) ok"), ("5", "")]


def test_excel_faults(tmp_path):
    path = workbook(tmp_path / "a.xlsx", A=[["text"], ["a"]], B=[["id", "text"], [1.2e18, "b"]])
    with pytest.raises(AdescopeError, match=r"'A', 'B'.* --sheet"):
        posts_in(path)
    assert posts_in(path, sheet="A") == [("1", "a")]
    with pytest.raises(AdescopeError, match=r"row 2: the id .* has lost digits"):
        posts_in(path, sheet="B")
    assert posts_in(path, sheet="B", columns=Columns(id="")) == [("1", "b")]


def test_parquet_and_carried_columns(tmp_path):
    table = {"id": [2**62 + 1, 2], "Body": ["null", None], "Day": [date(2020, 1, 2), None]}
    table["at"] = pa.array([1_500, None], pa.timestamp("ns"))
    parquet.write_table(pa.table(table | {"n": [1.5, float("nan")]}), tmp_path / "a.parquet")
    assert list(read_posts(Source(tmp_path / "a.parquet", Columns(keep=("day", "n", "at"))))) == [
        (
            str(2**62 + 1),
            "null",
            {"day": "2020-01-02", "n": 1.5, "at": "1970-01-01T00:00:00.000001"},
        ),
        ("2", "", {"day": None, "n": None, "at": None}),
    ]


def test_nested_and_optional_keys(tmp_path):
    rows = [{"data": {"text": "a"}}, {"data": {"text": "b"}, "user": {"name": "x"}}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    posts = read_posts(Source(tmp_path / "a.jsonl", Columns("data.text", keep=("user.name",))))
    assert [(post.text, post.kept["user.name"]) for post in posts] == [("a", None), ("b", "x")]


def test_a_post_per_line(tmp_path):
    assert read(tmp_path, "a.txt", 'so, "bad\r\n\n007\ntext\n') == [
        ("1", 'so, "bad'),
        ("2", "007"),
        ("3", "text"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "Review\ndate,text\n2020,gas\n", ["gas"]),
        ("a.csv", "Source,Review\nid,text\n1,gas\n", ["gas"]),
        ("a.csv", "text\ngas\nsee my, review\n", ["gas", "see my, review"]),
        ("a.csv", 'id,text\n1,"day\n2, gas"\n', ["day\n2, gas"]),
        ("a.txt", "Body, mind and soul ache\ngas\n", ["Body, mind and soul ache", "gas"]),
        ("a.jsonl", '{"text": "g…", "extended_tweet": {"full_text": "gas"}}', ["gas"]),
    ],
)
def test_what_only_looks_like_a_header_a_row_or_the_text(tmp_path, name, content, texts):
    assert [text for _, text in read(tmp_path, name, content)] == texts


def test_named_columns(tmp_path):
    posts = read(tmp_path, "a.csv", "id,ref,text,Said\n1,r,a,b\n", columns=Columns("said", "ref"))
    assert posts == [("r", "b")]


def test_tabs_with_bare_quote_marks_and_with_quoted_line_breaks(tmp_path):
    content = 'a\t"so\nb\tsad"\nc\t"two\nlines"\nd\t"a\ttab"\ne\t"open\n'
    posts = read(tmp_path, "a.tsv", content, columns=Columns("2", "1"), header=False)
    assert [text for _, text in posts] == ['"so', 'sad"', "two\nlines", "a\ttab", '"open']


def test_one_column_needs_no_quotes(tmp_path):
    assert read(tmp_path, "a.csv", "text\ngas, rash; itch\n") == [("1", "gas, rash; itch")]


def test_empty_posts_keep_their_row(tmp_path):
    assert read(tmp_path, "a.csv", "id,text\na,\n") == [("a", "")]
    assert read(tmp_path, "a.csv", 'text\n""\nx\n') == [("1", ""), ("2", "x")]
    assert read(tmp_path, "a.jsonl", '{"text": null}') == [("1", "")]


def test_another_encoding(tmp_path):
    content = "text\ncan’t\n".encode("cp1252")
    assert read(tmp_path, "a.csv", content, encoding="cp1252") == [("1", "can’t")]
    with pytest.raises(AdescopeError, match=r"not utf-8 text.*--encoding"):
        read(tmp_path, "a.csv", content)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "a;b\n1;2\n", "no text column among 'a', 'b'"),
        ("a.csv", "text,full_text\n1,2\n", "more than one text column among 'text', 'full_text'"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,a,b\n', "line 4: 3 fields where 2"),
        ("a.csv", "id,text\n1\n", "line 2: 1 fields where 2"),
        ("a.csv", 'id,text\n1,ok\n2,"never closed\n3,ok\n', "line 3: broken quoting"),
        ("a.csv", 'id,text\nt1,"so\nt2,well, then\nt3,sad"\n', "line 2: .*joins lines"),
        (
            "a.csv",
            "id,content,kind\n1,a,comment\n2,b,post\n3,c,post\n",
            "no text column among 'id'",
        ),
        ("a.csv", "id,text,\n1,so, bad\n", "line 2: 3 fields where 2"),
        ("a.txt", '{"text": \n{"text": "a"}', "line 1: not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2: not valid JSON"),
        ("a.json", '[{"text": "a"}]', "line 1: not a JSON object"),
        ("a.jsonl", '{"text": "a"}\n{"words": "a"}', "line 2: no text column"),
        ("a.jsonl", '{"text": ["a"]}', "line 1: the text is not a string"),
        pytest.param("a.csv", "text\n" + "a" * (MAX_POST_CHARS + 1), "line 2: .*longer", id="long"),
        ("a.csv.gz", gzip.compress(b"text\na\n", mtime=0)[:-9], "not a whole gzip file"),
        ("a.xlsx", "text", "not a whole .xlsx"),
        ("a.parquet", "text", "as Parquet"),
        ("a.doc", "", "ends in .csv, .tsv"),
    ],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(AdescopeError, match=message):
        read(tmp_path, name, content)


def test_a_workbook_that_expands_too_far_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("xl/sharedStrings.xml", bytes(201_000_000))
    with pytest.raises(AdescopeError, match="expands to more than 200 MB"):
        posts_in(tmp_path / "a.xlsx")


def test_a_bad_row_takes_no_good_one_with_it(tmp_path):
    bad = []
    content = 'text,n\n"open,1\nfine,2\n"two\nlines",3\na,b,c\nlast,4\n'
    posts = read(tmp_path, "a.csv", content, set_aside=bad.append)
    assert posts == [("2", "fine"), ("3", "two\nlines"), ("5", "last")]
    assert [(row.number, row.content) for row in bad] == [(2, '"open,1\n'), (6, "a,b,c\n")]


@given(st.lists(st.text() | st.text('",;\n\r\t a')), st.sampled_from(",;"))
def test_rows_out_equal_rows_in(tmp_path_factory, texts, separator):
    folder = tmp_path_factory.getbasetemp()
    rows = [(f"p{i}", text) for i, text in enumerate(texts)]
    with (folder / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "text"), *rows])
    assert posts_in(folder / "rows.csv") == rows
    lines = (json.dumps({"id": i, "text": text}, ensure_ascii=False) for i, text in rows)
    assert read(folder, "rows.jsonl", "\n".join(lines)) == rows


@given(st.lists(st.text('" a,')))
def test_bare_quote_marks_never_merge_tab_separated_rows(tmp_path_factory, texts):
    content = "id\ttext\n" + "".join(f"{i}\t{text}\n" for i, text in enumerate(texts))
    posts = read(tmp_path_factory.getbasetemp(), "bare.tsv", content)
    assert [post_id for post_id, _ in posts] == [str(i) for i in range(len(texts))]


@given(st.text('",\n\t a'), st.sampled_from(["a.csv", "a.tsv"]))
def test_every_letter_is_in_a_post_or_a_bad_row(tmp_path_factory, body, name):
    bad, separator = [], "," if name == "a.csv" else "\t"
    content = f"id{separator}text\n1{separator}x\n{body}"
    posts = read(tmp_path_factory.getbasetemp(), name, content, set_aside=bad.append)
    kept = "".join([*map("".join, posts), *(row.content for row in bad)])
    assert kept.count("a") == body.count("a")
