"""Trains the models of Scaboro et al. (2022): the extractors, NegB and SpecB."""

import random
from pathlib import Path

from spacy.tokens import Doc

from ..annotations import NEGATION, SPECULATION
from ..corpora.augment import variant
from ..corpora.catalogue import read_split
from .systems import Trainer, reported_only

AUGMENTED = "augment"
# The artificial classes that join A and X. `augment` makes as many as people wrote, by rule.
TRAINING_SETS = {"A+X": "", "N": "N", "S": "S", "N+S": "NS", AUGMENTED: ""}
KINDS = {"N": NEGATION, "S": SPECULATION}
SCOPE_MODELS = {NEGATION: "negb", SPECULATION: "specb"}
BIOSCOPE_SENTENCES, WITH_A_SCOPE = 3190, 2800


def train_extractors(
    trainer: Trainer, converted: Path, sets: list[str], seeds: list[int], output: Path
) -> None:
    """As in the paper, on all of SNAX's training set and without the leak guard."""
    posts = read_split(converted, "snax", "train", "dev")
    test = read_split(converted, "snax", "test")
    for seed in seeds:
        for name in sets:
            docs = _of_classes(posts, "AX" + TRAINING_SETS[name])
            if name == AUGMENTED:
                docs += _variants(posts, random.Random(seed))
            config = trainer.config("extractor", {"system.seed": seed})
            folder = output / "extractors" / trainer.label / name / str(seed)
            trainer.run(config, reported_only(docs), test, folder)


def _of_classes(posts: list[Doc], classes: str) -> list[Doc]:
    return [post for post in posts if any(name in post.cats for name in classes)]


def _variants(posts: list[Doc], rng: random.Random) -> list[Doc]:
    docs = []
    for name, kind in KINDS.items():
        made = [doc for post in _of_classes(posts, "A") if (doc := variant(post, kind, rng))]
        docs += rng.sample(made, min(len(made), len(_of_classes(posts, name))))
    return docs


def train_scope_models(trainer: Trainer, converted: Path, output: Path) -> None:
    sentences = read_split(converted, "bioscope", "train")
    random.Random(0).shuffle(sentences)
    test = read_split(converted, "snax", "test")
    for kind, name in SCOPE_MODELS.items():
        docs = [doc for doc in sentences if len(doc.spans[kind])][:WITH_A_SCOPE]
        docs += [doc for doc in sentences if not len(doc.spans[kind])]
        trainer.run(trainer.config(name), docs[:BIOSCOPE_SENTENCES], test, output / name)
