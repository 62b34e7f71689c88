"""The trainable BIO tagger behind `ade_ner` and the learnt scopes."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotations import register_extensions
from ..errors import AdescopeError
from .head import Head, token_rows

OUTSIDE = 0  # then a B and an I tag for each label


class Tag(NamedTuple):
    """A token that is inside a span."""

    i: int
    label: str
    begins: bool
    score: float


class Targets:
    """The tags that would be right for each token. An unlabelled token allows several."""

    def __init__(self, doc: Doc, labels: tuple[str, ...]) -> None:
        self.labels = labels
        self.allowed = np.zeros((len(doc), 1 + 2 * len(labels)), bool)
        self.allowed[:, OUTSIDE] = True
        self.rows = token_rows(doc)
        self._blank = doc.to_array("IS_SPACE")

    def allow(self, span: Span, label: str) -> None:
        begin = 1 + 2 * self.labels.index(label)
        self.allowed[self.rows(span), begin : begin + 2] = True

    def require(self, span: Span, label: str, begins: bool = True) -> None:
        rows, begin = self.allowed[self.rows(span)], 1 + 2 * self.labels.index(label)
        rows[:] = False
        rows[:begins, begin] = True
        rows[begins:, begin + 1] = True

    def to_array(self) -> np.ndarray:
        return self.allowed | self._blank[:, None].astype(bool)


class BioTagger(Head):
    """Subclasses name their `tag_labels`, fill in `Targets` and write the spans."""

    tag_labels: tuple[str, ...]

    def __init__(self, vocab: Vocab, model: Model, name: str, threshold: float = 0.5) -> None:
        if not 0 < threshold < 1:
            raise AdescopeError(f"The threshold of {name} must lie between 0 and 1: {threshold}")
        super().__init__(vocab, model, name)
        self.threshold = threshold

    @property
    def width(self) -> int:
        return 1 + 2 * len(self.tag_labels)

    def fill_targets(self, targets: Targets, gold: Doc) -> None:
        raise NotImplementedError

    def annotate(self, doc: Doc, probabilities: np.ndarray) -> None:
        raise NotImplementedError

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        super().initialize(get_examples, nlp=nlp)
        # Start from "no spans". Tagging everything earns half the relaxed recall, which can
        # make the untrained checkpoint the best one.
        bias: Any = self.model.get_ref("softmax").get_param("b")
        bias[OUTSIDE] = 3.0

    def set_annotations(self, docs: Iterable[Doc], scores: list[np.ndarray]) -> None:
        register_extensions()  # a spawned worker never ran the factory
        remaining = iter(scores)
        for doc in docs:
            self.annotate(doc, next(remaining) if len(doc) else np.zeros((0, self.width), "f"))

    def tags(self, doc: Doc, probabilities: np.ndarray, threshold: float) -> list[Tag]:
        """`probabilities` may stop short of the last labels."""
        tags = []
        for i in (probabilities[:, OUTSIDE] < 1 - threshold).nonzero()[0].tolist():
            if not doc[i].is_space:
                row = probabilities[i].tolist()
                options = zip(self.tag_labels, row[1::2], row[2::2], strict=False)
                label, begin, inside = max(options, key=lambda option: option[1] + option[2])
                tags.append(Tag(i, label, begin > inside, min(begin + inside, 1.0)))
        return tags

    def get_loss(self, examples: Iterable[Example], scores: list) -> tuple[float, list]:
        """Cross-entropy of the allowed tags taken together, so unlabelled layers cost nothing."""
        ops, examples = self.model.ops, list(examples)
        loss, gradients = 0.0, []
        for example, probabilities in zip(examples, scores, strict=True):
            targets = Targets(example.predicted, self.tag_labels)
            self.fill_targets(targets, example.reference)
            right = (probabilities + 1e-12) * ops.xp.asarray(targets.to_array())
            mass = right.sum(axis=1, keepdims=True)
            gradients.append((probabilities - right / mass) / len(examples))
            loss -= float(ops.xp.log(mass).sum()) / len(examples)
        return loss, gradients


def runs(doc: Doc, tags: list[Tag], *, one_label: bool) -> Iterator[list[Tag]]:
    """Group tags into spans. Only white space may lie between the tokens of one."""
    run: list[Tag] = []
    for tag in tags:
        if run and (
            tag.begins
            or (one_label and tag.label != run[-1].label)
            or not all(doc[i].is_space for i in range(run[-1].i + 1, tag.i))
        ):
            yield run
            run = []
        run.append(tag)
    if run:
        yield run
