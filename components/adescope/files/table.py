"""Rows of a CSV or TSV file, as people and spreadsheets save them."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, islice

from .rows import MAX_LINE_CHARS, BadRow, Row, Rows, numbered

HEADER_SEARCH_ROWS = 20
SEPARATORS = ",;\t|"
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')

# How well names would do as a header: 0 not at all, 1 with the main column, 2 with an id too.
HeaderFit = Callable[[list[str]], int]


def unquote(field: str) -> str:
    """A field without the quoting around it. Bare quote marks stay."""
    quoted = _QUOTED.fullmatch(field)
    return quoted[1].replace('""', '"') if quoted else field


def choose_header(options: list[list[str]], fit: HeaderFit) -> int | None:
    """The first that fits. A lone word such as "Review" is a title if a whole header follows."""
    fitting = [i for i, names in enumerate(options) if fit(names)]
    if fitting and sum(map(bool, options[fitting[0]])) == 1:
        return next((i for i in fitting if fit(options[i]) == 2), fitting[0])
    return next(iter(fitting), None)


def readings(top: list[str], separators: str) -> list[tuple[int, str, list[str]]]:
    """Each line that is not empty, split by each separator, the widest split first."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    options = [
        (i, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for i, line in enumerate(top)
        if line.strip(SEPARATORS + " \r\n")
        for separator in separators
    ]
    return sorted(options, key=lambda option: (option[0], -len(option[2])))


def parse_table(
    lines: Iterator[str], separators: str, fit: HeaderFit | None
) -> tuple[list[str], Rows]:
    """The column names, and the rows. Lines above the header are a title.

    With None for `fit` there is no header, and the columns are named 1, 2, ...
    """
    top = list(islice(lines, HEADER_SEARCH_ROWS))
    if not (options := readings(top, separators)):
        return [], iter(())
    chosen = choose_header([names for *_, names in options], fit) if fit else None
    start, separator, names = options[chosen or 0]
    if fit:
        start += 1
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
        fields = self._quoted_row(line, iter(self._take, None))
        if len(self.taken) > 1 and all(map(self._is_row_with_bare_quote, self.taken)):
            raise csv.Error("a quote mark joins lines that look like rows of their own")
        return fields

    def _is_row_with_bare_quote(self, line: str) -> bool:
        """Whether the line has every column and starts with a number, as rows with ids do."""
        fields = line.split(self.separator)
        return 1 < self.width == len(fields) and fields[0].isdigit()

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
