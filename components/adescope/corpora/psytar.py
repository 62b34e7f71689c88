"""PsyTAR (Zolnoori et al. 2019): sentences from reviews of psychiatric drugs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import openpyxl

from ..annotations import ADE, DRUG
from .gold import Dropped, GoldPost, Mark, split_by_key


def read_psytar(folder: Path, dropped: Dropped) -> Iterator[GoldPost]:
    """Adverse reactions and withdrawal symptoms are events. They are listed without offsets."""
    book = openpyxl.load_workbook(folder / "PsyTAR_dataset.xlsx", read_only=True)
    phrases: dict[tuple[str, int], list[str]] = defaultdict(list)
    for sheet in ("ADR_Identified", "WD_Identified"):
        for _, review, index, _, *cells in list(book[sheet].values)[1:]:
            phrases[str(review).lower(), index] += [str(cell).strip() for cell in cells if cell]
    rows = [row[2:7] for row in list(book["Sentence_Labeling"].values)[1:] if row[2] and row[4]]
    book.close()
    for review, index, sentence, *has_event in rows:
        post = GoldPost(str(sentence).strip(), split_by_key(review, dev=0.05))
        listed = [phrase for phrase in phrases[review.lower(), index] if phrase]
        found = [re.search(rf"(?<!\w){re.escape(p)}", post.text, re.IGNORECASE) for p in listed]
        if not all(found):
            dropped["sentences whose events are reworded in the list"] += 1
        elif any(has_event) and not found:
            dropped["sentences flagged for an event, with none listed"] += 1
        else:
            post.entities = [Mark(*match.span(), ADE) for match in found if match]
            yield post.without(DRUG).reported_only()
