"""The records of an unfinished run, kept beside its output so that the run can carry on."""

import glob
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import AdescopeError
from .output import create_like
from .records import Post, Record

KEY_CHARS = 12


class Journal:
    """A JSONL file whose name holds a key for the model and the settings that made it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def resume(self, posts: Iterator[Post]) -> Iterator[Post]:
        """Keep the whole records that still match the input, and give the posts after them."""
        with self.path.open("r+b") as file:
            size = 0
            for line, post in zip(file, posts, strict=False):
                if not _is_record_of(line, post):
                    posts = chain([post], posts)
                    break
                size += len(line)
            file.truncate(size)
        return posts

    def records(self) -> Iterator[Record]:
        with self.path.open("rb") as file:
            yield from map(json.loads, file)


def _is_record_of(line: bytes, post: Post) -> bool:
    try:
        record = json.loads(line)
        given = {"id": post.id, "text": post.text, **post.kept}
        return line.endswith(b"\n") and all(record[key] == given[key] for key in given)
    except (ValueError, KeyError, TypeError):
        return False


@contextmanager
def open_journal(output: Path, key: str) -> Iterator[Journal]:
    """It stays if the block fails. Otherwise it goes, with those of earlier settings."""
    target = output.resolve()
    path = target.with_name(f"{target.name}.{key[:KEY_CHARS]}.partial")
    lock = FileLock(target.with_name(f".{target.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise AdescopeError(f"Another run is writing {output}.") from None
    try:
        create_like(path, target)
        yield Journal(path)
        for old in target.parent.glob(
            f"{glob.escape(target.name)}.{'[0-9a-f]' * KEY_CHARS}.partial"
        ):
            old.unlink()
    finally:
        if path.exists() and not path.stat().st_size:
            path.unlink()
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)
