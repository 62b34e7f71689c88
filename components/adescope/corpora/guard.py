"""Joins converted corpora into a train and a dev set, keeping held-out texts out of training."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import AdescopeError
from ..tokenizer import LINK
from .catalogue import PUBLIC_CORPORA
from .gold import SOURCE

_NOISE = re.compile(rf"{LINK}|\bhttpurl\w*|\brt\b|@\w+|[\W_]")


def fingerprint(text: str) -> str:
    """What copies of a post share: its letters and digits, without handles and links."""
    return _NOISE.sub("", html.unescape(text).lower())


def assemble(converted: Path, train: list[str], dev: list[str], output: Path) -> Iterator[str]:
    """Write `train.spacy` and `dev.spacy`, yielding a line of report for each corpus.

    No text of any converted test set enters either, and no text of `dev` enters training.
    Nor does an artificial sample that was made from such a text.
    """
    held_out = {fingerprint(doc.text) for p in converted.glob("*/test.spacy") for doc in _docs(p)}
    sets = {"dev": DocBin(), "train": DocBin()}
    for split, names in (("dev", dev), ("train", train)):
        taken = set()
        for name in names:
            docs = list(_docs(_find(converted, name, split)))
            kept = [doc for doc in docs if held_out.isdisjoint(_fingerprints(doc))]
            for doc in kept:
                sets[split].add(doc)
                taken.add(fingerprint(doc.text))
            yield f"{split}: {len(kept)} from {name}, after removing {len(docs) - len(kept)} leaks"
        held_out |= taken
    for split, joined in sets.items():
        joined.to_disk(output / f"{split}.spacy")


def _fingerprints(doc: Doc) -> list[str]:
    return [fingerprint(text) for text in (doc.text, doc.user_data.get(SOURCE)) if text]


def _find(converted: Path, name: str, split: str) -> Path:
    path = converted / name / f"{split}.spacy"
    if path.exists():
        return path
    if name in PUBLIC_CORPORA and not path.parent.exists():
        corpus = PUBLIC_CORPORA[name]
        raise AdescopeError(
            f"The corpus {name} is missing. Get it from {corpus.publisher}, "
            f"and put it in {corpus.folder}/ in the data folder."
        )
    names = ", ".join(sorted(other.parent.name for other in converted.glob(f"*/{split}.spacy")))
    raise AdescopeError(f"There is no {split} set named {name!r}. There are: {names}.")


def _docs(path: Path) -> Iterator[Doc]:
    return DocBin(store_user_data=True).from_disk(path).get_docs(Vocab())
