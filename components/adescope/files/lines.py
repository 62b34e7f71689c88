"""The lines of a text file, of a gzipped one or of standard input."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ..errors import AdescopeError
from .rows import MAX_LINE_CHARS, check_expansion

STANDARD_STREAM = Path("-")
UTF8 = "utf-8-sig"


def describe(path: Path) -> str:
    return "standard input" if path == STANDARD_STREAM else str(path)


def read_lines(path: Path, encoding: str = UTF8) -> Iterator[str]:
    """With their endings."""
    try:
        with _open(path, encoding) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARS:
                    raise AdescopeError(
                        f"{describe(path)}, line {number}: "
                        f"longer than {MAX_LINE_CHARS:,} characters."
                    )
                yield line.removeprefix("\ufeff") if number == 1 else line
    except UnicodeError:
        raise AdescopeError(
            f"{describe(path)} is not {encoding.removesuffix('-sig')} text. Save it as UTF-8, "
            "or, for posts, name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None
    except LookupError:
        raise AdescopeError(f"There is no text encoding named {encoding!r}.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise AdescopeError(f"{path} is not a whole gzip file: {error}") from None


def _open(path: Path, encoding: str) -> IO[str]:
    if path == STANDARD_STREAM:
        return open(sys.stdin.fileno(), encoding=encoding, newline="", closefd=False)
    if path.suffix.lower() != ".gz":
        return path.open(encoding=encoding, newline="")
    with gzip.open(path) as packed:
        while packed.read(2**22):
            check_expansion(path, packed.tell())
    return gzip.open(path, "rt", encoding=encoding, newline="")
