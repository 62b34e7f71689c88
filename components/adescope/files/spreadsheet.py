"""Tables for spreadsheets, in which no cell is a formula."""

import csv
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from ..tokenizer import replace_surrogates

TABLE_FORMATS = ("csv", "xlsx")
_FORMULA = re.compile(r"[\t\r\n]|[\s\0]*[=+\-@＝＋－＠]")


def write_table(path: Path, form: str, names: list[str], rows: Iterable[list[Any]]) -> None:
    if form == "xlsx":
        from .excel import write_sheets  # slow to import

        write_sheets(path, names, rows)
        return
    # Excel needs the byte-order mark to read UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(_as_csv, row) for row in chain([names], rows))


def _as_csv(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return replace_surrogates(f"'{value}" if _FORMULA.match(value) else value)
