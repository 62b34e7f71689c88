"""Rows of a file that has a JSON object on each line."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..errors import AdescopeError
from .lines import describe, read_lines
from .rows import BadRow, Row, Rows


def parse_objects(lines: Iterable[str]) -> Rows:
    """Blank lines are passed over."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line, strict=False, parse_constant=lambda nan: None)
        except (ValueError, RecursionError) as error:
            cause = f"not valid JSON ({getattr(error, 'msg', error)})"
            yield BadRow(number, f"{cause}. Each line must hold one whole object.", line)
            continue
        if isinstance(row, dict):
            yield Row(number, list(row), list(row.values()))
        else:
            yield BadRow(number, "not a JSON object. Each line must hold one.", line)


def read_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object. A bad line is an error."""
    for row in parse_objects(read_lines(path)):
        if isinstance(row, BadRow):
            raise AdescopeError(f"{describe(path)}, line {row.number}: {row.cause}")
        yield row.number, row.by_name()
