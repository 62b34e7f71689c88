"""`joint_tagger`: events and their codes from one set of tags, {B, I} for each code, and O."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ...annotations import ADE, labelled
from ...pipeline.tagger import OUTSIDE, BioTagger, Tag, Targets, runs
from .architectures import CHARACTERS
from .scorer import score_smm4h


@Language.factory(
    "joint_tagger",
    requires=["token.pos"],
    assigns=["doc.ents"],
    default_config={"min_char_count": 20},
    default_score_weights={"span_overlap_f": 0.5, "code_overlap_f": 0.5},
)
def make_joint_tagger(nlp: Language, name: str, model: Model, min_char_count: int) -> "JointTagger":
    return JointTagger(nlp.vocab, model, name, min_char_count)


class JointTagger(BioTagger):
    """Writes ADE entities, each with its code as `kb_id`."""

    def __init__(self, vocab: Vocab, model: Model, name: str, min_char_count: int) -> None:
        super().__init__(vocab, model, name)
        self.min_char_count = min_char_count
        self.cfg["codes"] = []

    @property
    def labels(self) -> tuple[str, ...]:
        return (ADE,)

    @property
    def tag_labels(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self.cfg["codes"])

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        codes, counts = set[str](), Counter[str]()
        for example in get_examples():
            codes.update(event.kb_id_ for event in labelled(example.reference.ents, ADE))
            counts.update(example.text)
        self.cfg["codes"] = sorted(codes)
        alphabet = "".join(sorted(c for c in counts if counts[c] >= self.min_char_count))
        for layer in self.model.walk():
            if layer.name == CHARACTERS:
                layer.attrs[CHARACTERS] = alphabet
        super().initialize(get_examples, nlp=nlp)

    def fill_targets(self, targets: Targets, gold: Doc) -> None:
        for event in labelled(gold.ents, ADE):
            targets.require(event, event.kb_id_)

    def _likeliest(self, doc: Doc, probabilities: np.ndarray) -> list[Tag]:
        """Each token's likeliest tag."""
        codes = self.cfg["codes"]
        return [
            Tag(i, codes[(best - 1) // 2], best % 2 == 1, float(probabilities[i, best]))
            for i, best in enumerate(probabilities.argmax(axis=1).tolist())
            if best != OUTSIDE and not doc[i].is_space
        ]

    def annotate(self, doc: Doc, probabilities: np.ndarray) -> None:
        """A span is a run of one code, which O and B end. It need not start with B."""
        found = runs(doc, self._likeliest(doc, probabilities), one_label=True)
        doc.set_ents([Span(doc, r[0].i, r[-1].i + 1, ADE, kb_id=r[0].label) for r in found])

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        return score_smm4h(examples)
