"""A component whose whole state is a few files, which it saves, loads and pickles as they are."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.pipeline import Pipe

from .errors import AdescopeError


class StoredPipe(Pipe):
    file_names: tuple[str, ...]
    optional_names: tuple[str, ...] = ()

    def __init__(self, name: str, *settings: Any) -> None:
        self.name = name
        self.files: dict[str, bytes] = {}
        self._settings = settings

    def read_files(self) -> None:
        """Build what is needed at run time from `files`."""
        raise NotImplementedError

    def set_files(self, files: dict[str, bytes]) -> Self:
        self.files = files
        self.read_files()
        return self

    def require_files(self) -> None:
        if not self.files:
            raise AdescopeError(f"{self.name} has no data. Take it from an exported pipeline.")

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        for name in self.optional_names:  # of a pipeline that was saved here before
            Path(path, name).unlink(missing_ok=True)
        for name, content in self.files.items():
            Path(path, name).write_bytes(content)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        names = [*self.file_names, *(n for n in self.optional_names if Path(path, n).exists())]
        return self.set_files({name: Path(path, name).read_bytes() for name in names})

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self.files)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self.set_files(srsly.msgpack_loads(data))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, *self._settings), self.files or None

    def __setstate__(self, files: dict[str, bytes]) -> None:
        self.set_files(files)
