"""Rows from a Parquet file, and records to one."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet
from spacy.util import minibatch

from ..errors import AdescopeError
from .records import Record, as_text, without_surrogates
from .rows import Row, Rows, check_expansion

BATCH_ROWS = 4096

_OFFSETS = [("start", pa.int32()), ("end", pa.int32())]
_PLACE = [("text", pa.string()), *_OFFSETS]
_EVENT = [
    *_PLACE,
    ("status", pa.string()),
    ("score", pa.float64()),
    ("cue", pa.string()),
    ("scope", pa.struct([*_OFFSETS, ("cue", pa.struct(_OFFSETS))])),
    ("drugs", pa.list_(pa.string())),
    ("concept", pa.string()),
    ("code", pa.string()),
]
EVENTS = pa.list_(pa.struct(_EVENT))
_RECORD = [
    ("id", pa.string()),
    ("text", pa.string()),
    ("drugs", pa.list_(pa.struct([*_PLACE, ("ingredient", pa.string())]))),
    ("events", EVENTS),
]


class _Cells:
    """A row whose values are converted when asked for: most columns never are."""

    def __init__(self, columns: list[Any], row: int) -> None:
        self.columns, self.row = columns, row

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, column: int) -> Any:
        return self.columns[column][self.row].as_py()


def read_parquet(path: Path) -> Rows:
    try:
        meta = parquet.read_metadata(path)
        sizes = [meta.row_group(i).total_byte_size for i in range(meta.num_row_groups)]
        check_expansion(path, sum(sizes))
        schema = meta.schema.to_arrow_schema()
        # A repeated string stays one string, however long it is.
        strings = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
        with parquet.ParquetFile(path, read_dictionary=strings, buffer_size=2**20) as file:
            names, number = schema.names, 0
            for batch in file.iter_batches(BATCH_ROWS):
                columns = [_in_microseconds(column) for column in batch.columns]
                for row in range(batch.num_rows):
                    number += 1
                    yield Row(number, names, _Cells(columns, row))
    except pa.ArrowException as error:
        raise AdescopeError(f"Cannot read {path} as Parquet: {error}") from None


def _in_microseconds(column: Any) -> Any:
    """Python's times hold no nanoseconds."""
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("us", column.type.tz), safe=False)
    return column


def write_parquet(path: Path, records: Iterable[Record], kept: tuple[str, ...]) -> None:
    """A row for each post. Carried columns are text."""
    schema = pa.schema([*_RECORD, *((name, pa.string()) for name in kept)])
    with parquet.ParquetWriter(path, schema) as file:
        for batch in minibatch(records, BATCH_ROWS):
            rows = [record | {name: as_text(record[name]) for name in kept} for record in batch]
            file.write_table(pa.Table.from_pylist(without_surrogates(rows), schema))
