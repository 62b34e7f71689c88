"""Trains a paper's system: the product's config, overlaid with the paper's and an encoder's."""

import hashlib
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config
from thinc.api import Config

from ..annotations import FILTERED, UNLABELLED
from ..corpora.catalogue import read_docs
from ..gpu import gpu_settings

PREDICTIONS = "predictions.spacy"


@dataclass(frozen=True)
class Trainer:
    configs: Path
    encoder: str  # a config's name in encoders/, or a Hugging Face encoder's name or folder
    epochs: int = 0  # 0 leaves the config's number
    gpu: int = -1

    @property
    def label(self) -> str:
        return re.sub(r"[^\w.-]+", "_", self.encoder).strip("._")

    def describe(self, config: Config) -> str:
        return f"{self.encoder}, {config['training']['max_epochs']} epochs"

    def config(self, system: str, settings: dict[str, Any] | None = None) -> Config:
        overlays = [self.configs / "papers" / f"{name}.cfg" for name in ("shared", system)]
        settings = dict(settings or {})
        if (named := self.configs / "encoders" / f"{self.label}.cfg").is_file():
            overlays.append(named)
        else:
            settings["paths.encoder"] = self.encoder
        if self.epochs:
            settings["training.max_epochs"] = self.epochs
        config = load_config(self.configs / "adescope.cfg")
        for path in overlays:
            config = config.merge(load_config(path))
        return _with(config, settings | gpu_settings(self.gpu))

    def run(self, config: Config, docs: list[Doc], test: list[Doc], folder: Path) -> None:
        """Train, and save the model and its predictions for `test`, unless that is done already."""
        receipt = folder / "trained-from.sha256"
        inputs = "\0".join([config.to_str(), *(doc.text for doc in docs + test)])
        digest = hashlib.sha256(inputs.encode()).hexdigest()
        if receipt.is_file() and receipt.read_text() == digest and is_finished(folder):
            print(f"{folder} is trained already.")
            return
        print(f"Training {folder} on {len(docs):,} posts", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / PREDICTIONS).unlink(missing_ok=True)
        receipt.write_text(digest)
        DocBin(docs=docs).to_disk(folder / "train.spacy")
        per_epoch = math.ceil(len(docs) / config["training"]["batcher"]["size"])
        steps = per_epoch * config["training"]["max_epochs"]
        schedule = {
            "paths.train": str(folder / "train.spacy"),
            "training.max_steps": steps,
            "training.eval_frequency": per_epoch,
            "training.optimizer.learn_rate.warmup_steps": steps // 10,
        }
        nlp, _ = train(init_nlp(_with(config, schedule), use_gpu=self.gpu), use_gpu=self.gpu)
        nlp.to_disk(folder / "model")
        DocBin(docs=nlp.pipe(doc.text for doc in test)).to_disk(folder / "unfinished.spacy")
        (folder / "unfinished.spacy").replace(folder / PREDICTIONS)


def _with(config: Config, settings: dict[str, Any]) -> Config:
    return Config().from_str(config.to_str(), overrides=settings, interpolate=False)


def is_finished(folder: Path) -> bool:
    return (folder / PREDICTIONS).is_file()


def predictions(folder: Path, gold: list[Doc]) -> list[Example]:
    """A finished run's predictions, each with its gold document."""
    docs = read_docs(folder / PREDICTIONS)
    return [Example(doc, reference) for doc, reference in zip(docs, gold, strict=True)]


def reported_only(docs: list[Doc]) -> list[Doc]:
    """Gold as the papers read it: whatever is not a reported event is outside any span."""
    for doc in docs:
        for key in (FILTERED, UNLABELLED):
            doc.spans.pop(key, None)
    return docs
