"""Posts from a CSV, TSV or JSONL file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import AdescopeError
from .jsonl import SUFFIXES, read_objects
from .table import read_table

MAX_POST_CHARS = 1_000_000  # spaCy's own limit
TEXT_NAMES = ("text", "full_text", "tweet", "post", "body", "selftext", "review")
ID_NAMES = ("id_str", "id", "tweet_id", "post_id")


class Post(NamedTuple):
    id: str
    text: str


@dataclass(frozen=True)
class Columns:
    """The names that the user gave. None stands for the usual ones."""

    text: str | None = None
    id: str | None = None

    def texts_in(self, names: list[str]) -> list[int]:
        if self.text:
            return _positions(names, self.text)
        return _positions(names, "text") or _positions(names, *TEXT_NAMES)

    def locate(self, names: list[str], place: str) -> tuple[int, int | None]:
        """The positions of the text and of the id, if there is one."""
        texts = self.texts_in(names)
        candidates = [self.id] if self.id else ID_NAMES
        ids = next((found for name in candidates if (found := _positions(names, name))), [])
        if len(texts) != 1:
            raise _unknown(place, "text", self.text, texts, names)
        if len(ids) > 1 or (self.id and not ids):
            raise _unknown(place, "id", self.id, ids, names)
        return texts[0], ids[0] if ids else None


def _positions(names: list[str], *wanted: str) -> list[int]:
    def fold(name: str) -> str:
        return name.strip().lower().replace(" ", "_")

    exact = [i for i, name in enumerate(names) if (name,) == wanted]
    return exact or [i for i, name in enumerate(names) if fold(name) in map(fold, wanted)]


def _unknown(
    place: str, role: str, given: str | None, found: list[int], names: list[str]
) -> AdescopeError:
    count = "more than one" if found else "no"
    column = f"column {given!r}" if given else f"{role} column"
    listed = ", ".join(repr(name[:40]) for name in names[:50])
    return AdescopeError(
        f"{place}: {count} {column} among {listed}. Name one with --{role}-column."
    )


def read_posts(
    path: Path, columns: Columns, header: bool = True, encoding: str = "utf-8-sig"
) -> Iterator[Post]:
    """Without an id column, posts are numbered from 1."""
    if not path.is_file():
        raise AdescopeError(f"There is no file {path}.")
    if path.suffix.lower() in SUFFIXES:
        rows = _object_rows(path, columns, encoding)
    elif path.suffix.lower() in (".csv", ".tsv"):
        rows = _table_rows(path, columns, header, encoding)
    else:
        raise AdescopeError(f"Cannot read {path}: give a .csv, .tsv or .jsonl file.")
    for count, (number, values, (text_at, id_at)) in enumerate(rows, 1):
        text = "" if values[text_at] is None else values[text_at]
        post_id = count if id_at is None else values[id_at]
        if not isinstance(text, str):
            raise AdescopeError(f"{path}, line {number}: the text is not a string.")
        if len(text) > MAX_POST_CHARS:
            raise AdescopeError(
                f"{path}, line {number}: the post is longer than {MAX_POST_CHARS:,} characters."
            )
        yield Post("" if post_id is None else str(post_id), text)


_Rows = Iterator[tuple[int, list[Any], tuple[int, int | None]]]


def _object_rows(path: Path, columns: Columns, encoding: str) -> _Rows:
    names = None
    for number, row in read_objects(path, encoding):
        if list(row) != names:
            names = list(row)
            positions = columns.locate(names, f"{path}, line {number}")
        yield number, list(row.values()), positions


def _table_rows(path: Path, columns: Columns, header: bool, encoding: str) -> _Rows:
    names, rows = read_table(path, encoding, columns.texts_in if header else None)
    positions = columns.locate(names, str(path))
    return ((number, row, positions) for number, row in rows)
