"""What every reader of a file yields, and the limits that they share."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import AdescopeError

MAX_LINE_CHARS = 20_000_000
ALWAYS_ALLOWED_BYTES = 200_000_000
MAX_EXPANSION = 100  # times a compressed file's size; text expands 3 to 30 times


class Row(NamedTuple):
    number: int  # of its first line, or of its row in a sheet
    names: list[str]
    values: Any  # one for each name

    def by_name(self) -> dict[str, Any]:
        return dict(zip(self.names, self.values, strict=True))


class BadRow(NamedTuple):
    number: int
    cause: str
    content: Any


Rows = Iterator[Row | BadRow]


def check_expansion(path: Path, expanded_bytes: int) -> None:
    if expanded_bytes > max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * path.stat().st_size):
        raise AdescopeError(
            f"{path} expands to more than {ALWAYS_ALLOWED_BYTES // 10**6} MB and more than "
            f"{MAX_EXPANSION} times its size. If that is right, unpack it or save it as CSV."
        )


def numbered(width: int) -> list[str]:
    """The column names of a table without a header."""
    return [str(number) for number in range(1, width + 1)]
