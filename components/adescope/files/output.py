import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..errors import AdescopeError


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A file that takes the place of `path` only once it is complete."""
    target = path.resolve()
    if not target.parent.is_dir():
        raise AdescopeError(f"Cannot write {path}: there is no folder {path.parent}.")
    if target.exists() and not target.is_file():
        raise AdescopeError(f"Cannot write {path}: it is not a file.")
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("w", encoding="utf-8", newline="\n") as file:
            if target.exists():
                shutil.copymode(target, partial)  # a private file stays private
            yield file
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
