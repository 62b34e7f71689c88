"""`ade_ner`: tags drugs and every mention of an event, be it reported, denied or speculated."""

from collections.abc import Callable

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
from .tagger import BioTagger, Tag, Targets, runs

DEFAULT_MODEL = {"@architectures": "spacy.Tagger.v2", "normalize": True, "tok2vec": OWN_ENCODER}


@Language.factory(
    "ade_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={"model": DEFAULT_MODEL, "threshold": 0.5, "min_score": 0.0, "scorer": SCORER},
    default_score_weights=SCORE_WEIGHTS,
)
def make_ade_ner(
    nlp: Language,
    name: str,
    model: Model,
    threshold: float,
    min_score: float,
    scorer: Callable | None,
) -> "AdeTagger":
    prepare(nlp)
    return AdeTagger(nlp.vocab, model, name, threshold, min_score, scorer)


class AdeTagger(BioTagger):
    tag_labels = (ADE, DRUG)

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        threshold: float,
        min_score: float,
        scorer: Callable | None,
    ) -> None:
        super().__init__(vocab, model, name, threshold)
        self.min_score = min_score
        self.scorer = scorer

    @property
    def labels(self) -> tuple[str, ...]:
        return self.tag_labels

    def fill_targets(self, targets: Targets, gold: Doc) -> None:
        unknown = [gold[token.i : token.i + 1] for token in gold if token.ent_iob_ == ""]
        for span in unknown:
            targets.allow(span, ADE)
            targets.allow(span, DRUG)
        for span in group(gold, UNLABELLED):  # a denied or speculated event is an ADE here
            targets.allow(span, DRUG if span.label_ == DRUG else ADE)
        for span in labelled(gold.ents, ADE, DRUG):
            targets.require(span, span.label_)
        for span in group(gold, FILTERED):
            targets.require(span, ADE)

    def annotate(self, doc: Doc, tags: list[Tag]) -> None:
        """Add entities around those that earlier components found."""
        entities = []
        for run in runs(doc, [tag for tag in tags if not doc[tag.i].ent_type], one_label=True):
            score = sum(tag.score for tag in run) / len(run)
            if run[0].label == DRUG or score >= self.min_score:
                entities.append(Span(doc, run[0].i, run[-1].i + 1, label=run[0].label))
                entities[-1]._.score = score
        doc.set_ents([*doc.ents, *entities])
