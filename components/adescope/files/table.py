"""Rows of a CSV or TSV file, as spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from ..errors import AdescopeError
from .lines import MAX_LINE_CHARS, read_lines

HEADER_SEARCH_LINES = 20
_SEPARATORS = ",;\t"
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def unquote(field: str) -> str:
    """A tab-separated field without the quoting around it. Bare quote marks stay."""
    quoted = _QUOTED.fullmatch(field)
    return quoted[1].replace('""', '"') if quoted else field


def read_table(
    path: Path, encoding: str, is_header: Callable[[list[str]], object] | None
) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The column names, and each row with the number of its first line.

    Lines above the one that `is_header` accepts are a title. With None for `is_header`, the
    file has no header and its columns are named 1, 2, ...
    """
    lines = read_lines(path, encoding)
    top = list(islice(lines, HEADER_SEARCH_LINES))
    separators = "\t" if path.suffix.lower() == ".tsv" else _SEPARATORS
    options = [
        (i, separator, _split(line, separator))
        for i, line in enumerate(top)
        if line.strip(_SEPARATORS + " \r\n")
        for separator in separators
    ]
    if not options:
        raise AdescopeError(f"{path} is empty, or starts with {HEADER_SEARCH_LINES} empty lines.")
    headers = [option for option in options if is_header and is_header(option[2])]
    start, separator, columns = min(headers or options, key=lambda o: (o[0], -len(o[2])))
    if is_header:
        start += 1
    else:
        columns = [str(number) for number in range(1, len(columns) + 1)]
    return columns, _rows(path, chain(top[start:], lines), start, separator, len(columns))


def _split(line: str, separator: str) -> list[str]:
    return next(_parse([line], separator, strict=False))


def _parse(lines: Iterable[str], separator: str, strict: bool) -> Iterator[list[str]]:
    if separator == "\t":  # a row for each line: tweets' bare quote marks would merge rows
        return (
            [unquote(field) for field in line.rstrip("\r\n").split("\t")]
            if line.strip("\r\n")
            else []
            for line in lines
        )
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    return csv.reader(lines, delimiter=separator, strict=strict)


def _rows(
    path: Path, lines: Iterable[str], skipped: int, separator: str, width: int
) -> Iterator[tuple[int, list[str]]]:
    last_line = skipped

    def counted() -> Iterator[str]:
        nonlocal last_line
        for line in lines:
            last_line += 1
            yield line

    number = skipped + 1
    try:
        for row in _parse(counted(), separator, strict=True):
            # With one column, only a blank line is an empty row: "" is an empty post.
            if "".join(row).strip() or len(row) == width == 1:
                if len(row) < width or any(row[width:]):
                    raise AdescopeError(
                        f"{path}, line {number}: {len(row)} fields where {width} were expected. "
                        f"Look for a stray {separator!r} or line break in a post."
                    )
                yield number, row[:width]
            number = last_line + 1
    except csv.Error as error:
        raise AdescopeError(f"{path}, line {number}: broken quoting ({error}).") from None
