"""Result files: records written in each format, and read back from those that keep the posts."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..annotations import register_extensions
from ..errors import AdescopeError
from .jsonl import read_objects
from .lines import STANDARD_STREAM
from .posts import unpacked_format_of
from .records import Post, Record, as_text, to_record, without_surrogates
from .spreadsheet import TABLE_FORMATS, write_table

OUTPUT_FORMATS = ("jsonl", "csv", "xlsx", "parquet", "spacy")
EVENT_COLUMNS = ("event", "start", "end", "status", "score", "cue", "drugs", "concept", "code")
MAX_CELL_CHARS = 32_000  # an Excel cell holds 32,767
EXCERPT_CHARS = 500  # on each side of an event in a longer post
POST = "post"  # the key of `doc.user_data` that holds the id and the carried columns
_TORCH_VECTORS: Any = ("._.", "trf_data", None, None)


def to_line(record: Record) -> str:
    return json.dumps(record) + "\n"


def write_records(path: Path, form: str, records: Iterable[Record], kept: tuple[str, ...]) -> None:
    """As CSV, Excel or Parquet."""
    if form in TABLE_FORMATS:
        carried = [f"post_{name}" if name.lower() in EVENT_COLUMNS else name for name in kept]
        rows = (_row(record, event, kept) for record in records for event in record["events"])
        write_table(path, form, ["id", *EVENT_COLUMNS, "text", *carried], rows)
    else:
        from .parquet import write_parquet  # slow to import

        write_parquet(path, records, kept)


def _row(record: Record, event: Record, kept: tuple[str, ...]) -> list[Any]:
    text = record["text"]
    if len(text) > MAX_CELL_CHARS:
        text = f"…{text[max(event['start'] - EXCERPT_CHARS, 0) : event['end'] + EXCERPT_CHARS]}…"
    cells = event | {"event": event["text"], "drugs": "; ".join(event["drugs"] or ())}
    carried = [as_text(record[name]) for name in kept]
    return [record["id"], *(cells[name] for name in EVENT_COLUMNS), text, *carried]


def store_doc(post: Post, doc: Doc) -> tuple[Record, DocBin]:
    doc.user_data.pop(_TORCH_VECTORS, None)
    doc.user_data[POST] = json.dumps(without_surrogates({"id": post.id, **post.kept}))
    return to_record(post, doc), DocBin(docs=[doc], store_user_data=True)


def read_records(path: Path) -> Iterator[tuple[str, Record]]:
    """Each record, after a phrase that says where it stands."""
    if path != STANDARD_STREAM and not path.is_file():
        raise AdescopeError(f"There is no file {path}.")
    form = unpacked_format_of(path)
    if form == "jsonl" or path == STANDARD_STREAM:
        return ((f"line {number}", record) for number, record in read_objects(path))
    if form == "parquet":
        from .parquet import read_parquet

        rows: Any = read_parquet(path)
        return ((f"row {r.number}", r.by_name()) for r in rows)
    if form == "spacy":
        return _read_docs(path)
    raise AdescopeError(
        f"Cannot read {path}. Give results that keep every post: .jsonl, .parquet or .spacy."
    )


def _read_docs(path: Path) -> Iterator[tuple[str, Record]]:
    register_extensions()
    try:
        docs = DocBin(store_user_data=True).from_disk(path)
    except (ValueError, TypeError, KeyError):
        raise AdescopeError(f"{path} is not a whole .spacy file.") from None
    for number, doc in enumerate(docs.get_docs(Vocab()), 1):
        kept = json.loads(doc.user_data.get(POST, "{}"))
        yield (
            f"document {number}",
            to_record(Post(kept.pop("id", str(number)), doc.text, kept), doc),
        )
