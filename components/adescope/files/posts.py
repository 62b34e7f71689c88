"""Posts from a file in any of the formats that `adescope extract` reads."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import AdescopeError
from .columns import Columns, Positions, listed
from .jsonl import parse_objects
from .lines import STANDARD_STREAM, UTF8, describe, read_lines
from .records import Post, as_text
from .rows import BadRow, Row, Rows
from .table import HEADER_SEARCH_ROWS, SEPARATORS, Reading, choose_header, parse_table, readings

MAX_POST_CHARS = 1_000_000  # spaCy's own limit
EXACT_FLOATS = 10**15
TEXT_FORMATS = ("csv", "tsv", "jsonl", "txt")
FORMATS = (*TEXT_FORMATS, "xlsx", "parquet")
_OTHER_SUFFIXES = {"ndjson": "jsonl", "json": "jsonl", "tab": "tsv", "xlsm": "xlsx"}


def format_of(path: Path) -> str:
    suffix = path.suffix.lower().removeprefix(".")
    return _OTHER_SUFFIXES.get(suffix, suffix)


def unpacked_format_of(path: Path) -> str:
    return format_of(path.with_suffix("") if format_of(path) == "gz" else path)


@dataclass(frozen=True)
class Source:
    path: Path
    columns: Columns = field(default_factory=Columns)
    header: bool = True
    encoding: str = UTF8
    format: str | None = None  # by default, what the file's name says
    sheet: str | None = None

    @property
    def can_be_read_twice(self) -> bool:
        return self.path != STANDARD_STREAM and self.path.is_file()


def read_posts(
    source: Source, set_aside: Callable[[BadRow], object] | None = None
) -> Iterator[Post]:
    """Without `set_aside`, a bad row is an error. Without an id column, rows count from 1."""
    name, unit, columns = describe(source.path), "line", source.columns
    form, rows = _open(source)
    if form not in TEXT_FORMATS:
        unit = "row"
    names: list[str] | None = None
    missing, place, first_fault, good = set(columns.keep), None, None, 0
    for count, row in enumerate(rows, 1):
        if isinstance(row, Row):
            try:
                if row.names != names:
                    place, names = columns.locate(row.names), row.names
                    missing -= set(place.kept)
                assert place is not None
                post = _post(row, count, place, columns, numbers_are_text=form == "xlsx")
            except AdescopeError as error:
                row = BadRow(row.number, str(error), row.by_name())
            else:
                if missing and form != "jsonl":  # there, a key may first come in a later row
                    break
                good += 1
                yield post
                continue
        first_fault = first_fault or f"{name}, {unit} {row.number}: {row.cause}"
        if set_aside is None:
            raise AdescopeError(first_fault)
        set_aside(row)
    if missing and names:
        raise AdescopeError(f"{name}: no column {min(missing)!r} to keep among {listed(names)}.")
    if first_fault and not good:
        raise AdescopeError(f"Every row is bad. {first_fault}")


def _post(row: Row, count: int, place: Positions, columns: Columns, numbers_are_text: bool) -> Post:
    text = row.values[place.text]
    if not (isinstance(text, str) or text is None or numbers_are_text):
        raise AdescopeError("the text is not a string.")
    if len(text := as_text(text) or "") > MAX_POST_CHARS:
        raise AdescopeError(f"the post is longer than {MAX_POST_CHARS:,} characters.")
    post_id = count if place.id is None else row.values[place.id]
    if isinstance(post_id, float) and abs(post_id) >= EXACT_FLOATS:
        raise AdescopeError(
            f"the id {post_id} was saved as a number and has lost digits. "
            'Export the ids as text, or number the rows with --id-column "".'
        )
    kept = {name: _plain(row.values[i]) for name, i in place.kept.items()}
    return Post(as_text(post_id) or "", text, dict.fromkeys(columns.keep) | kept)


def _plain(value: Any) -> Any:
    """As JSON holds it: a date becomes text, and NaN null."""
    return json.loads(json.dumps(value, default=as_text), parse_constant=lambda nan: None)


def _open(source: Source) -> tuple[str, Rows]:
    path, columns = source.path, source.columns
    if path != STANDARD_STREAM and (not path.exists() or path.is_dir()):
        raise AdescopeError(f"There is no file {path}.")
    packed = format_of(path) == "gz"
    form = source.format or unpacked_format_of(path)
    fit = columns.fit if source.header else None
    # Each library takes a while to import, so only the file's own is.
    if form == "xlsx" and source.can_be_read_twice and not packed:
        from .excel import read_sheet

        return form, read_sheet(path, source.sheet, fit)
    if form == "parquet" and source.can_be_read_twice and not packed:
        from .parquet import read_parquet

        return form, read_parquet(path)
    lines = read_lines(path, source.encoding)
    if not source.format and (form == "txt" or not source.can_be_read_twice):
        top = list(islice(lines, HEADER_SEARCH_ROWS))
        form, lines = _guess(top, source), chain(top, lines)
    if form == "txt":
        posts = ((number, line.rstrip("\r\n")) for number, line in enumerate(lines, 1))
        return form, (Row(number, ["text"], [post]) for number, post in posts if post.strip())
    if form == "jsonl":
        nested = any("." in name for name in columns.given)
        objects = map(_whole_tweet, parse_objects(lines))
        return form, map(_flattened, objects) if nested else objects
    if form not in TEXT_FORMATS:
        raise AdescopeError(
            f"Cannot read {describe(path)}. Give a file that ends in .{', .'.join(FORMATS)} "
            f"(the first {len(TEXT_FORMATS)} may be gzipped or piped), or name its --format."
        )
    names, rows = parse_table(lines, _separators(form, source.header), fit)
    if not names:
        raise AdescopeError(f"{describe(path)} is empty, or starts with many empty lines.")
    try:
        columns.locate(names)
    except AdescopeError as error:
        raise AdescopeError(f"{describe(path)}: {error}") from None
    return form, rows


def _separators(form: str, header: bool) -> str:
    """The likeliest first. Only a header can show that a .tsv file has another."""
    if form != "tsv":
        return SEPARATORS
    return "\t" + SEPARATORS if header else "\t"


def _guess(top: list[str], source: Source) -> str:
    """For a stream, and for .txt, under which spreadsheets save tables too."""
    if re.match(r'[\s\[]*\{\s*"', "".join(line[:100] for line in top)):
        return "jsonl"
    options = readings(top, SEPARATORS)
    header = choose_header(options, source.columns.fit)
    # Without an id, a header could be a post: it must be first, and split like the next row.
    is_table = header and (
        source.columns.fit(header.names) == 2
        or (header.row == options[0].row and _next_row_agrees(header, options))
    )
    return "csv" if is_table or source.columns.given or not source.header else "txt"


def _next_row_agrees(header: Reading, options: list[Reading]) -> bool:
    below = (o for o in options if o.row > header.row and o.separator == header.separator)
    return len(header.names) == 1 or len(next(below, header).names) > 1


def _whole_tweet(row: Row | BadRow) -> Row | BadRow:
    """Twitter's API cuts a long tweet's `text`, and keeps all of it further down."""
    if isinstance(row, Row) and {"text", "extended_tweet"}.issubset(row.names):
        extended = row.values[row.names.index("extended_tweet")]
        if isinstance(extended, dict) and "full_text" in extended:
            row.values[row.names.index("text")] = extended["full_text"]
    return row


def _flattened(row: Row | BadRow) -> Row | BadRow:
    """With nested keys as columns too, named like user.name."""
    if isinstance(row, Row):
        for i, value in enumerate(row.values):  # the lists grow as they are walked
            if isinstance(value, dict):
                row.names.extend(f"{row.names[i]}.{key}" for key in value)
                row.values.extend(value.values())
    return row
