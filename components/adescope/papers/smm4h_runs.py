"""Trains and scores the systems of Elkaref and Hassan (2021): tasks 1 and 6 of SMM4H 2021."""

from collections.abc import Iterator
from pathlib import Path

from spacy.scorer import Scorer
from spacy.tokens import Doc
from transformers import AutoConfig

from ..annotations import ADE, labelled
from ..corpora.catalogue import read_split
from ..corpora.guard import without
from ..tables import Table, percent
from .joint.scorer import score_smm4h
from .joint.upos import UposTagger
from .systems import Trainer, predictions, reported_only

JOINT_SETS = ("Partial", "Full")
_JOINT_COLUMNS = {
    "1a": "class",
    "1b exact": "span_exact",
    "1b overlap": "span_overlap",
    "1c overlap": "code_overlap",
}
# The paper's Table 2 on the validation set, at a learning rate of 2e-5: F1, P, R of 1a, 1b, 1c.
# It does not say which spans count as a match.
_JOINT_PUBLISHED = {
    "Partial": ("14.8 (8.0, 100.0)", "9.3 (5.5, 29.9)", "18.2 (10.8, 58.6)"),
    "Full": ("70.1 (78.8, 63.1)", "26.9 (27.4, 26.4)", "50.3 (51.2, 49.4)"),
}
_COVID_PUBLISHED = "98.6"


def run_joint(trainer: Trainer, converted: Path, upos: str, output: Path) -> Table:
    """Full is CADEC and all training tweets; Partial is CADEC and the tweets with an event."""
    test = read_split(converted, "smm4h2021", "test")
    tweets = without(read_split(converted, "smm4h2021", "train"), test)
    posts = read_split(converted, "cadec", "train", "dev", "test")
    cadec = [line for post in posts for line in _lines(post)]
    _ = UposTagger("upos_tagger", upos).tagger  # fail before the work, not after
    width = AutoConfig.from_pretrained(trainer.config("joint")["paths"]["encoder"]).hidden_size
    settings = {
        "components.upos_tagger.source": upos,
        "components.joint_tagger.model.tok2vec.tok2vec_width": width,
    }
    config = trainer.config("joint", settings)
    table = Table("SMM4H 2021 task 1, validation set: F1 (P, R)")
    for name in JOINT_SETS:
        docs = cadec + [tweet for tweet in tweets if name == "Full" or "A" in tweet.cats]
        trainer.run(config, reported_only(docs), test, output / trainer.label / name)
        scores = score_smm4h(predictions(output / trainer.label / name, test))
        cells = {
            column: "{} ({}, {})".format(*(percent(scores[f"{key}_{m}"]) for m in "fpr"))
            for column, key in _JOINT_COLUMNS.items()
        }
        table.add({"Training set": name, "System": trainer.describe(config)} | cells, scores)
        a, b, c = _JOINT_PUBLISHED[name]
        published = dict(zip(_JOINT_COLUMNS, (a, b, b, c), strict=True))
        table.add({"Training set": name, "System": "Paper: BERT, 50 epochs"} | published)
    return table


def run_covid(trainer: Trainer, converted: Path, output: Path) -> Table:
    test = read_split(converted, "covid", "test")
    docs = without(read_split(converted, "covid", "train"), test)
    config = trainer.config("covid")
    trainer.run(config, docs, test, output / trainer.label)
    labels = sorted({label for doc in docs for label in doc.cats})
    examples = predictions(output / trainer.label, test)
    scores = Scorer.score_cats(examples, "cats", labels=labels, multi_label=False)
    table = Table("SMM4H 2021 task 6, validation set")
    ours = {"System": trainer.describe(config), "Micro F1": percent(scores["cats_micro_f"])}
    table.add(ours, scores)
    table.add({"System": "Paper: BERT, 10 epochs", "Micro F1": _COVID_PUBLISHED})
    return table


def _lines(post: Doc) -> Iterator[Doc]:
    """CADEC has a sentence on each line. Each becomes a post, of class A if it has an event."""
    start = 0
    for end in [*(token.i for token in post if "\n" in token.text), len(post)]:
        if post[start:end].text.strip():
            line = post[start:end].as_doc()
            line.cats = {"A" if labelled(line.ents, ADE) else "X": 1.0}
            yield line
        start = end + 1
