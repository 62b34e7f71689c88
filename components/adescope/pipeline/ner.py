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
from ..errors import AdescopeError
from ..scorer import SCORE_WEIGHTS, SCORER
from .head import OWN_ENCODER
from .tagger import BioTagger, Tag, Targets, runs

UNREPORTED = "UNREPORTED"  # a tag for denied and speculated events
FAINT = 0.1  # with `edge`, the least probability of a token in a span
_ADE_TAGS = slice(1, 3)
DEFAULT_MODEL = {"@architectures": "spacy.Tagger.v2", "normalize": True, "tok2vec": OWN_ENCODER}


@Language.factory(
    "ade_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={
        "model": DEFAULT_MODEL,
        "threshold": 0.5,
        "min_score": 0.0,
        "edge": 0.0,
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
    edge: float,
    evidence: bool,
    calibration: Sequence[float],
    scorer: Callable | None,
) -> "AdeTagger":
    prepare(nlp)
    return AdeTagger(
        nlp.vocab, model, name, threshold, min_score, edge, evidence, calibration, scorer
    )


class AdeTagger(BioTagger):
    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        threshold: float,
        min_score: float,
        edge: float,
        evidence: bool,
        calibration: Sequence[float],
        scorer: Callable | None,
    ) -> None:
        if not 0 <= edge <= 1:
            raise AdescopeError(f"The edge of {name} must lie between 0 and 1: {edge}")
        super().__init__(vocab, model, name, threshold)
        self.min_score = min_score
        self.edge = edge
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
            targets.allow(span, DRUG if span.label_ == DRUG else unreported)
            if span.label_ == ADE:
                targets.allow(span, ADE)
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
        tags = self.tags(doc, mentions, FAINT if self.edge else self.threshold)
        entities = []
        for run in runs(doc, [tag for tag in tags if not doc[tag.i].ent_type], one_label=True):
            run, score = self._trim(run)
            label = run[0].label
            faint = self.edge and score <= self.threshold
            if faint or (label == ADE and score < self.min_score):
                continue
            entities.append(span := Span(doc, run[0].i, run[-1].i + 1, label=label))
            span._.score = score
            if label == ADE and self.evidence:
                mass = float(probabilities[[tag.i for tag in run], _ADE_TAGS].sum())
                share = min(mass / sum(tag.score for tag in run), 1.0)
                span._.reported = calibrated(score * share, *self.calibration)
        doc.set_ents([*doc.ents, *entities])

    def _trim(self, run: list[Tag]) -> tuple[list[Tag], float]:
        """A span's tokens and score. A fixed threshold breaks an unsure span into pieces."""
        if not self.edge:
            return run, sum(tag.score for tag in run) / len(run)
        peak = max(tag.score for tag in run)
        strong = [i for i, tag in enumerate(run) if tag.score >= self.edge * peak]
        return run[strong[0] : strong[-1] + 1], peak


def log_odds(probability: float) -> float:
    return math.log((probability + 1e-7) / (1 - probability + 1e-7))


def calibrated(probability: float, slope: float, shift: float) -> float:
    """Platt scaling."""
    return 0.5 + 0.5 * math.tanh((slope * log_odds(probability) + shift) / 2)
