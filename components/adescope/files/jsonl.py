import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import AdescopeError
from .lines import read_lines

SUFFIXES = (".jsonl", ".ndjson", ".json")


def read_objects(path: Path, encoding: str = "utf-8-sig") -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and JSON object. Blank lines are passed over."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise AdescopeError(f"{path}, line {number}: not valid JSON ({cause}).") from None
        if not isinstance(row, dict):
            raise AdescopeError(f"{path}, line {number}: not a JSON object.")
        yield number, row
