"""Output files that take their name only once they are complete."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import AdescopeError


def check_outputs(outputs: list[Path], inputs: list[Path]) -> None:
    for i, path in enumerate(outputs):
        if not path.resolve().parent.is_dir():
            raise AdescopeError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.exists() and not path.is_file():
            raise AdescopeError(f"Cannot write {path}: it is not a file.")
        for other in inputs:
            if path.exists() and other.exists() and path.samefile(other):
                raise AdescopeError(f"{path} would replace the input. Name another file.")
        if path.resolve() in [other.resolve() for other in outputs[:i]]:
            raise AdescopeError(f"Two outputs are both named {path}.")


def create_like(path: Path, target: Path) -> None:
    """Make sure that `path` exists, and is as private as `target`."""
    path.touch()
    if target.exists():
        shutil.copymode(target, path)


def put_in_place(path: Path, target: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())  # or a power cut could leave a short file under the final name
    path.replace(target)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` if all goes well."""
    check_outputs([path], [])
    target = path.resolve()
    unfinished = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        create_like(unfinished, target)
        yield unfinished
        put_in_place(unfinished, target)
    finally:
        unfinished.unlink(missing_ok=True)
