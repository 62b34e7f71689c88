"""Rows of a CSV or TSV file, as people and spreadsheets save them."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from .rows import MAX_LINE_CHARS, BadRow, Row, Rows, numbered

HEADER_SEARCH_ROWS = 20
SEPARATORS = ",;\t|"
SURELY_ROWS = 20
_ID = re.compile(r"(?=.*\d)[\w:./-]{1,64}")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')

# How well names would do as a header: 0 not at all, 1 with the main column, 2 with an id too.
HeaderFit = Callable[[list[str]], int]


def unquote(field: str) -> str:
    """A field without the quoting around it. Bare quote marks stay."""
    quoted = _QUOTED.fullmatch(field)
    return quoted[1].replace('""', '"') if quoted else field


class Reading(NamedTuple):
    """One of a file's first rows, split in one way."""

    row: int
    separator: str
    names: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.names))


def choose_header(options: list[Reading], fit: HeaderFit) -> Reading | None:
    """The first with a text and an id column; else the first with a text column that is wider
    than all above it, since a row of data may hold a word such as "post" too."""
    if whole := next((option for option in options if fit(option.names) == 2), None):
        return whole
    fitting = [
        option
        for i, option in enumerate(options)
        if fit(option.names)
        and all(o.filled < option.filled for o in options[:i] if o.separator == option.separator)
    ]
    if fitting and fitting[0].filled == 1:  # a lone word such as "Review" may be a title
        below = min((o.row for o in options if o.row > fitting[0].row), default=None)
        return next((option for option in fitting if option.row == below), fitting[0])
    return next(iter(fitting), None)


def readings(top: list[str], separators: str) -> list[Reading]:
    """Each line that is not empty, split by each separator, the widest split first."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    options = [
        Reading(i, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for i, line in enumerate(top)
        if line.strip(SEPARATORS + " \r\n")
        for separator in separators
    ]
    return sorted(options, key=lambda option: (option.row, -len(option.names)))


def parse_table(
    lines: Iterator[str], separators: str, fit: HeaderFit | None
) -> tuple[list[str], Rows]:
    """The column names, and the rows. Lines above the header are a title.

    With None for `fit` there is no header, and the columns are named 1, 2, ...
    """
    top = list(islice(lines, HEADER_SEARCH_ROWS))
    if not (options := readings(top, separators)):
        return [], iter(())
    start, separator, names = (choose_header(options, fit) if fit else None) or options[0]
    if fit:
        start += 1
        named = list(dropwhile(lambda name: not name, reversed(names)))
        if fit(named[:1]):  # a cell after the text, under no name, is a piece of the post
            names = named[::-1]
    else:
        names = numbered(len(_tab_fields(top[start]) if separator == "\t" else names))
    return names, _Parser(chain(top[start:], lines), start, separator, names).rows()


def _tab_fields(line: str) -> list[str]:
    return [unquote(field) for field in line.rstrip("\r\n").split("\t")]


class _Parser:
    """Takes lines for one row at a time, and can put back those that were not part of it."""

    def __init__(
        self, lines: Iterator[str], skipped: int, separator: str, names: list[str]
    ) -> None:
        self.lines, self.number = lines, skipped + 1
        self.separator, self.names, self.width = separator, names, len(names)
        self.taken: list[str] = []
        self.put_back: deque[str] = deque()

    def rows(self) -> Rows:
        while (line := self._take()) is not None:
            try:
                fields = self._tab_row(line) if self.separator == "\t" else self._csv_row(line)
            except csv.Error as error:
                self._keep_first_line()
                yield BadRow(self.number, f"broken quoting ({error}).", line)
            else:
                if self._is_misshapen(fields):
                    yield BadRow(
                        self.number,
                        f"{len(fields)} fields where {self.width} were expected. "
                        f"Look for a stray {self.separator!r} or line break in a post.",
                        "".join(self.taken),
                    )
                # With one column, only a blank line is an empty row: "" is an empty post.
                elif "".join(fields).strip() or (self.width == 1 and line.startswith('"')):
                    yield Row(self.number, self.names, fields[: self.width])
            self.number += len(self.taken)
            self.taken = []

    def _is_misshapen(self, fields: list[str]) -> bool:
        wrong = len(fields) < self.width or any(fields[self.width :])
        return wrong and bool("".join(fields).strip())

    def _take(self) -> str | None:
        line = self.put_back.popleft() if self.put_back else next(self.lines, None)
        if line is not None:
            self.taken.append(line)
        return line

    def _keep_first_line(self) -> None:
        self.put_back.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]

    def _quoted_row(self, line: str, more: Iterator[str]) -> list[str]:
        return next(csv.reader(chain([line], more), delimiter=self.separator, strict=True))

    def _csv_row(self, line: str) -> list[str]:
        if self.width == 1 and not line.startswith('"'):  # a comma needs no quoting here
            return [line.rstrip("\r\n")] if line.strip(SEPARATORS + " \r\n") else []
        fields = self._quoted_row(line, self._more_lines())
        self._refuse_merged_rows()
        return fields

    def _more_lines(self) -> Iterator[str]:
        for line in iter(self._take, None):
            if len(self.taken) == SURELY_ROWS:  # rather than read to the end for each bad row
                self._refuse_merged_rows()
            yield line

    def _refuse_merged_rows(self) -> None:
        """Two bare quote marks are valid CSV, but not if each line has an id and every column."""
        if len(self.taken) == 1 or self.width == 1:
            return
        rows = [line.split(self.separator) for line in self.taken]
        ids = [row[0] for row in rows if len(row) >= self.width and _ID.fullmatch(row[0])]
        alike = all(map(str.isdigit, ids)) or not any(map(str.isdigit, ids))
        if len(ids) == len(rows) and alike and not any(row[1].startswith(" ") for row in rows):
            raise csv.Error("a quote mark joins lines that look like rows of their own")

    def _tab_row(self, line: str) -> list[str]:
        """Tweets hold bare quote marks, so quotes join lines only if these are no rows alone."""
        if '"' in line:
            try:
                fields = self._quoted_row(line, self._pieces_of_one_row(line))
                if len(fields) == self.width and (
                    len(self.taken) > 1 or line.count("\t") >= self.width
                ):
                    return fields
            except csv.Error:
                pass
            self._keep_first_line()
        return _tab_fields(line)

    def _pieces_of_one_row(self, first: str) -> Iterator[str]:
        whole_rows = int(first.count("\t") + 1 >= self.width)
        for line in iter(self._take, None):
            whole_rows += line.count("\t") + 1 >= self.width
            if whole_rows > 1:
                return
            yield line
