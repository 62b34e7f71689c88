"""CADEC v2 (Karimi et al. 2015): forum posts in brat format."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from ..annotations import ADE, DRUG
from .gold import Dropped, GoldPost, Mark

_LABELS = {"ADR": ADE, "Drug": DRUG}
_SPLITS = {"train.id": "train", "validation.id": "dev", "test.id": "test"}


def read_cadec(folder: Path, dropped: Dropped) -> Iterator[GoldPost]:
    with zipfile.ZipFile(folder / "CADEC.v2.zip") as archive:
        for id_file, split in _SPLITS.items():
            for name in (folder / id_file).read_text("utf-8").split():
                post = GoldPost(archive.read(f"cadec/text/{name}.txt").decode(), split)
                for line in archive.read(f"cadec/original/{name}.ann").decode().splitlines():
                    if line.startswith("T"):
                        label, places = line.split("\t")[1].split(" ", 1)
                        offsets = [int(offset) for offset in places.replace(";", " ").split()]
                        if label in _LABELS:
                            post.entities.append(Mark(min(offsets), max(offsets), _LABELS[label]))
                            dropped["gaps in discontinuous spans (filled)"] += places.count(";")
                yield post.reported_only()
