"""`ade_ner`: tags drugs and every mention of an event, be it reported, denied or speculated."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotations import (
    ADE,
    DRUG,
    FILTERED,
    UNLABELLED,
    group,
    labelled,
    prepare,
)
from ..scorer import SCORE_WEIGHTS, SCORER
from .head import OWN_ENCODER
from .tagger import BioTagger, Targets, runs

UNREPORTED = "UNREPORTED"  # a tag for denied and speculated events
_ADE_TAGS = slice(1, 3)
DEFAULT_MODEL = {"@architectures": "spacy.Tagger.v2", "normalize": True, "tok2vec": OWN_ENCODER}


@Language.factory(
    "ade_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={
        "model": DEFAULT_MODEL,
        "threshold": 0.5,
        "min_score": 0.0,
        "evidence": False,
        "calibration": [1.0, 0.0],
        "scorer": SCORER,
    },
    default_score_weights=SCORE_WEIGHTS,
)
def make_ade_ner(
    nlp: Language,
    name: str,
    model: Model,
    threshold: float,
    min_score: float,
    evidence: bool,
    calibration: Sequence[float],
    scorer: Callable | None,
) -> "AdeTagger":
    prepare(nlp)
    return AdeTagger(nlp.vocab, model, name, threshold, min_score, evidence, calibration, scorer)


class AdeTagger(BioTagger):
    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        threshold: float,
        min_score: float,
        evidence: bool,
        calibration: Sequence[float],
        scorer: Callable | None,
    ) -> None:
        super().__init__(vocab, model, name, threshold)
        self.min_score = min_score
        self.evidence = evidence
        self.calibration = calibration
        self.tag_labels = (ADE, DRUG, UNREPORTED) if evidence else (ADE, DRUG)
        self.scorer = scorer

    @property
    def labels(self) -> tuple[str, ...]:
        return ADE, DRUG

    def fill_targets(self, targets: Targets, gold: Doc) -> None:
        unknown = [gold[token.i : token.i + 1] for token in gold if token.ent_iob_ == ""]
        unreported = UNREPORTED if self.evidence else ADE
        for span in unknown:
            for label in self.tag_labels:
                targets.allow(span, label)
        for span in group(gold, UNLABELLED):
            targets.allow(span, span.label_ if span.label_ in self.labels else unreported)
        for span in labelled(gold.ents, ADE, DRUG):
            targets.require(span, span.label_)
        for span in group(gold, FILTERED):
            targets.require(span, unreported)

    def annotate(self, doc: Doc, probabilities: np.ndarray) -> None:
        """Add entities around those that earlier components found."""
        mentions = probabilities
        if self.evidence:  # a span is a mention first, whatever its status
            mentions = probabilities[:, :-2].copy()
            mentions[:, _ADE_TAGS] += probabilities[:, -2:]
        tags = [tag for tag in self.tags(doc, mentions) if not doc[tag.i].ent_type]
        entities = []
        for run in runs(doc, tags, one_label=True):
            span = Span(doc, run[0].i, run[-1].i + 1, label=run[0].label)
            score, share = sum(tag.score for tag in run) / len(run), 1.0
            if run[0].label == ADE and self.evidence:
                reported = probabilities[[tag.i for tag in run], _ADE_TAGS].sum() / len(run)
                share = min(float(reported) / score, 1.0)
            if run[0].label == ADE and share >= 0.5:
                score = calibrated(score * share, *self.calibration)
                if score < self.min_score:
                    continue
            entities.append(span)
            span._.score = score
            if run[0].label == ADE and self.evidence:
                span._.reported = share
        doc.set_ents([*doc.ents, *entities])


def log_odds(probability: float) -> float:
    return math.log((probability + 1e-7) / (1 - probability + 1e-7))


def calibrated(probability: float, slope: float, shift: float) -> float:
    """Platt scaling."""
    return 0.5 + 0.5 * math.tanh((slope * log_odds(probability) + shift) / 2)
