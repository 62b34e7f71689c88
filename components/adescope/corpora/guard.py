"""Joins converted corpora into a train and a dev set, keeping held-out texts out of training."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin

from ..tokenizer import LINK
from .catalogue import read_docs, read_split
from .gold import CORPUS, SOURCE

_NOISE = re.compile(rf"{LINK}|\bhttpurl\w*|\brt\b|@\w+|[\W_]")


def fingerprint(text: str) -> str:
    """What copies of a post share: its letters and digits, without handles and links."""
    return _NOISE.sub("", html.unescape(text).lower())


def assemble(converted: Path, train: list[str], dev: list[str], output: Path) -> Iterator[str]:
    """Write `train.spacy` and `dev.spacy`, yielding a line of report for each corpus.

    No text of any converted test set enters either, and no text of `dev` enters training.
    Nor does an artificial sample that was made from such a text. A post that several corpora
    share comes from the first.
    """
    tests = (read_docs(path) for path in converted.glob("*/test.spacy"))
    held_out = {fingerprint(doc.text) for docs in tests for doc in docs}
    sets = {split: DocBin(store_user_data=True) for split in ("dev", "train")}
    for split, names in (("dev", dev), ("train", train)):
        taken: set[str] = set()
        for name in names:
            docs = read_split(converted, name, split)
            kept = [doc for doc in docs if held_out.isdisjoint(_fingerprints(doc))]
            new = [doc for doc in kept if fingerprint(doc.text) not in taken]
            for doc in new:
                doc.user_data = {CORPUS: name}
                sets[split].add(doc)
                taken.add(fingerprint(doc.text))
            leaks, copies = len(docs) - len(kept), len(kept) - len(new)
            line = f"{split}: {len(new)} from {name}, after removing {leaks} leaks"
            yield line + (f" and {copies} copies" if copies else "")
        held_out |= taken
    output.mkdir(parents=True, exist_ok=True)
    for split, joined in sets.items():
        joined.to_disk(output / f"{split}.spacy")


def without(docs: list[Doc], test: list[Doc]) -> list[Doc]:
    """The documents whose text is not in the test set."""
    held_out = {fingerprint(doc.text) for doc in test}
    return [doc for doc in docs if fingerprint(doc.text) not in held_out]


def _fingerprints(doc: Doc) -> list[str]:
    return [fingerprint(text) for text in (doc.text, doc.user_data.get(SOURCE)) if text]
