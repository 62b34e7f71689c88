"""CADEC v2 (Karimi et al. 2015): forum posts in brat format."""

import re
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
                yield _post(archive, name, split, dropped)


def _post(archive: zipfile.ZipFile, name: str, split: str, dropped: Dropped) -> GoldPost:
    post = GoldPost(archive.read(f"cadec/text/{name}.txt").decode(), split)
    meddra = archive.read(f"cadec/meddra/{name}.ann").decode()
    codes = dict(re.findall(r"^T(T\d+)\t(\w+)", meddra, re.MULTILINE))  # of several, the first
    for line in archive.read(f"cadec/original/{name}.ann").decode().splitlines():
        if line.startswith("T"):
            key, annotation = line.split("\t")[:2]
            label, places = annotation.split(" ", 1)
            offsets = [int(offset) for offset in places.replace(";", " ").split()]
            if label in _LABELS:
                mark = Mark(min(offsets), max(offsets), _LABELS[label], code=codes.get(key, ""))
                post.entities.append(mark)
                dropped["gaps in discontinuous spans (filled)"] += places.count(";")
    return post.reported_only()
