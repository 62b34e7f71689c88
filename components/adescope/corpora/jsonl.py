"""A user's own labelled posts, in the format that `adescope extract` writes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..annotations import ADE, DRUG, REASONS
from ..errors import AdescopeError
from ..files.jsonl import read_objects
from ..scorer import POST_CLASSES
from .gold import Dropped, GoldPost, Mark, split_by_key

_LABELS = {"affirmed": ADE} | {reason.lower(): reason for reason in REASONS.values()}
_SPLITS = ("train", "dev", "test")


def read_jsonl(folder: Path, dropped: Dropped) -> Iterator[GoldPost]:
    """`train.jsonl`, `dev.jsonl` and `test.jsonl` are those splits; other files are split here."""
    for path in sorted(folder.glob("*.jsonl")):
        for number, row in read_objects(path):
            try:
                post = _post(row)
            except KeyError as error:
                raise AdescopeError(f"{path}, line {number}: the key {error} is missing.") from None
            except (TypeError, AdescopeError) as error:
                raise AdescopeError(f"{path}, line {number}: {error}") from None
            if path.stem in _SPLITS:
                post.split = path.stem
            yield post


def _post(row: dict[str, Any]) -> GoldPost:
    text = row["text"]
    if not isinstance(text, str):
        raise AdescopeError("'text' must be a string.")
    if row.get("class") not in (None, *POST_CLASSES):
        raise AdescopeError(f"'class' must be one of {', '.join(POST_CLASSES)}.")
    post = GoldPost(text, split_by_key(text, dev=0.1), post_class=row.get("class"))
    for drug in row.get("drugs", []):
        post.entities.append(Mark(*_offsets(drug, text), DRUG))
    for event in row.get("events", []):
        start, end = _offsets(event, text)
        if (status := event.get("status", "affirmed")) not in _LABELS:
            raise AdescopeError(f"'status' must be one of {', '.join(_LABELS)}, not {status!r}.")
        post.entities.append(Mark(start, end, _LABELS[status]))
    for kind in REASONS.keys() & row.keys():
        post.scopes[kind] = [
            Mark(*_offsets(scope, text), kind, _offsets(scope["cue"], text)) for scope in row[kind]
        ]
    return post.without(
        *(label for key, label in (("events", ADE), ("drugs", DRUG)) if key not in row)
    )


def _offsets(span: dict[str, Any], text: str) -> tuple[int, int]:
    start, end = span["start"], span["end"]
    words = text[start:end]
    if not (0 <= start < end <= len(text) and words.strip()) or span.get("text", words) != words:
        raise AdescopeError(f"the offsets of {span} do not fit the text.")
    return start, end
