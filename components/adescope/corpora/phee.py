"""PHEE (Sun et al. 2022): sentences from medical case reports."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..annotations import ADE, DRUG, NEGATION, REASONS, SPECULATION
from .gold import Dropped, GoldPost, Mark

_FLAGS = {"Speculated": REASONS[SPECULATION], "Negated": REASONS[NEGATION]}


def read_phee(folder: Path, dropped: Dropped) -> Iterator[GoldPost]:
    for split in ("train", "dev", "test"):
        for line in filter(None, (folder / f"{split}.json").read_text("utf-8").split("\n")):
            row = json.loads(line)
            post = GoldPost(row["context"], split)
            post.causes = []
            for event in (event for part in row["annotations"] for event in part["events"]):
                drugs = _add(post, event.get("Treatment", {}).get("Drug"), DRUG, dropped)
                if event["event_type"] == "Adverse_event":
                    flags = (_FLAGS[flag] for flag in _FLAGS if event.get(flag, {}).get("value"))
                    effects = _add(post, event.get("Effect"), next(flags, ADE), dropped)
                    post.causes += [e._replace(cue=drug[:2]) for e in effects for drug in drugs]
            yield post


def _add(
    post: GoldPost, argument: dict[str, Any] | None, label: str, dropped: Dropped
) -> list[Mark]:
    """Each fragment of a discontinuous argument becomes a span."""
    marks = []
    for fragments, starts in (
        zip(argument["text"], argument["start"], strict=True) if argument else ()
    ):
        for words, start in zip(fragments, starts, strict=True):
            if post.text.startswith(words, start):
                marks.append(Mark(start, start + len(words), label))
            else:
                dropped["spans with wrong offsets"] += 1
    post.entities += marks
    return marks
