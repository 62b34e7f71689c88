from collections.abc import Iterator
from pathlib import Path

from ..errors import AdescopeError

MAX_LINE_CHARS = 20_000_000


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """A text file's lines, with their endings."""
    try:
        with path.open(encoding=encoding, newline="") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARS:
                    raise AdescopeError(
                        f"{path}, line {number}: longer than {MAX_LINE_CHARS:,} characters."
                    )
                yield line
    except UnicodeError:
        raise AdescopeError(
            f"{path} is not {encoding.removesuffix('-sig')} text. Save it as UTF-8, "
            "or name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None
    except LookupError:
        raise AdescopeError(f"There is no text encoding named {encoding!r}.") from None
