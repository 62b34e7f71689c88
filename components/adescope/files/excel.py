"""Rows from and to an Excel workbook."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

from ..errors import AdescopeError
from .columns import listed
from .rows import Row, Rows, check_expansion, numbered
from .table import HEADER_SEARCH_ROWS, HeaderFit, Reading, choose_header

MAX_SHEET_ROWS = 1_048_576
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read_sheet(path: Path, sheet: str | None, fit: HeaderFit | None) -> Rows:
    """Without a name, the one sheet that has a fitting header."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_expansion(path, sum(part.file_size for part in archive.infolist()))
        with (
            path.open("rb") as file,
            path.open("rb") as again,
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as values,
            closing(openpyxl.load_workbook(again, read_only=True)) as formulas,
        ):
            sheets = {s.title: _cells(s, formulas[s.title]) for s in values.worksheets}
            if sheet is not None and sheet not in sheets:
                raise AdescopeError(f"{path}: no sheet {sheet!r} among {listed(list(sheets))}.")
            yield from _rows(path, sheets if sheet is None else {sheet: sheets[sheet]}, fit)
    except (zipfile.BadZipFile, zlib.error, KeyError, ParseError) as error:
        raise AdescopeError(f"{path} is not a whole .xlsx workbook: {error}") from None


def _cells(values: Any, formulas: Any) -> Iterator[tuple[int, list[Any]]]:
    """The rows that are not empty. A formula without a saved value is a post that starts with =."""
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs save wrong ones, and rows would be lost
    for number, pair in enumerate(zip(values.values, formulas.values, strict=True), 1):
        row = [formula if value is None else value for value, formula in zip(*pair, strict=True)]
        if any(str(cell).strip() for cell in row if cell is not None):
            yield number, [unescape(cell) if isinstance(cell, str) else cell for cell in row]


def _rows(path: Path, sheets: dict[str, Iterator[Any]], fit: HeaderFit | None) -> Rows:
    tops = {name: list(islice(rows, HEADER_SEARCH_ROWS)) for name, rows in sheets.items()}
    options = {
        name: [Reading(i, "", _names(row)) for i, (_, row) in enumerate(top)]
        for name, top in tops.items()
        if top
    }
    headers = {name: choose_header(rows, fit) if fit else rows[0] for name, rows in options.items()}
    fitting = [name for name, header in headers.items() if header is not None]
    if len(fitting) > 1:
        raise AdescopeError(
            f"{path}: the sheets {listed(fitting)} hold posts. Name one with --sheet."
        )
    if not options:
        raise AdescopeError(f"{path} is empty.")
    name = next(iter(fitting or options))
    header = headers[name] or options[name][0]
    names = header.names if fit else numbered(max(len(option.names) for option in options[name]))
    for number, row in chain(tops[name][header.row + bool(fit) :], sheets[name]):
        yield Row(number, names, [*row, *[None] * len(names)][: len(names)])


def _names(row: list[Any]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in row]


def write_sheets(path: Path, names: list[str], rows: Iterable[list[Any]]) -> None:
    """Rows past a sheet's end go on in a new one."""
    book = openpyxl.Workbook(write_only=True)

    def new_sheet() -> Any:
        sheet = book.create_sheet()
        sheet.freeze_panes = "A2"
        sheet.append([_cell(sheet, name) for name in names])
        return sheet

    sheet = new_sheet()
    for count, row in enumerate(rows):
        if count and count % (MAX_SHEET_ROWS - 1) == 0:
            sheet = new_sheet()
        sheet.append([_cell(sheet, value) for value in row])
    book.save(path)


def _cell(sheet: Any, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub("\ufffd", value))
    cell.data_type = "s"  # never a formula,
    cell.quotePrefix = value.startswith(("=", "+", "-", "@"))  # not after editing either
    return cell
