"""The trainable BIO tagger behind `ade_ner` and the learnt scopes."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple, cast

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..annotations import register_extensions
from ..errors import AdescopeError

OUTSIDE = 0  # then a B and an I tag for each label
HEAD_RATE_FACTOR = 10.0
_NO_TRANSFORMER = "{} found no token vectors. Put the transformer component before it."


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
        self._starts, lengths, self._blank = doc.to_array(["IDX", "LENGTH", "IS_SPACE"]).T
        self._ends = self._starts + lengths

    def rows(self, span: Span) -> slice:
        """The tokens that a gold span touches. Its document may be tokenised differently."""
        first = self._ends.searchsorted(span.start_char, side="right")
        return slice(int(first), int(self._starts.searchsorted(span.end_char)))

    def allow(self, span: Span, label: str) -> None:
        begin = 1 + 2 * self.labels.index(label)
        self.allowed[self.rows(span), begin : begin + 2] = True

    def forbid(self, span: Span) -> None:
        self.allowed[self.rows(span), OUTSIDE + 1 :] = False

    def require(self, span: Span, label: str, begins: bool = True) -> None:
        rows, begin = self.allowed[self.rows(span)], 1 + 2 * self.labels.index(label)
        rows[:] = False
        rows[:begins, begin] = True
        rows[begins:, begin + 1] = True

    def to_array(self) -> np.ndarray:
        return self.allowed | self._blank[:, None].astype(bool)


class BioTagger(TrainablePipe):
    """Subclasses name their `tag_labels`, fill in `Targets` and write the spans."""

    tag_labels: tuple[str, ...]

    def __init__(self, vocab: Vocab, model: Model, name: str, threshold: float) -> None:
        if not 0 < threshold < 1:
            raise AdescopeError(f"The threshold of {name} must lie between 0 and 1: {threshold}")
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, object] = {}
        self.threshold = threshold
        self._listeners = [node for node in model.walk() if node.name == "transformer-listener"]

    def fill_targets(self, targets: Targets, gold: Doc) -> None:
        raise NotImplementedError

    def annotate(self, doc: Doc, tags: list[Tag]) -> None:
        raise NotImplementedError

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        if not all(listener.has_dim("nO") for listener in self._listeners):
            raise AdescopeError(_NO_TRANSFORMER.format(self.name))
        docs = [example.predicted for example in islice(get_examples(), 10)]
        outputs = [self.model.ops.alloc2f(len(doc), 1 + 2 * len(self.tag_labels)) for doc in docs]
        self.model.initialize(X=docs, Y=outputs)

    def finish_update(self, sgd: Optimizer) -> None:
        # A pretrained encoder needs a learning rate at which a new head would barely move.
        scale = HEAD_RATE_FACTOR if self._listeners else 1.0
        self.model.finish_update(cast(Optimizer, partial(sgd, lr_scale=scale)))

    def predict(self, docs: Iterable[Doc]) -> list[np.ndarray]:
        """The probability of each tag, for the documents that have tokens."""
        docs = [doc for doc in docs if len(doc)]
        if self._listeners and not all(getattr(doc._, "trf_data", None) for doc in docs):
            raise AdescopeError(_NO_TRANSFORMER.format(self.name))  # it would read zeros
        return [self.model.ops.to_numpy(p) for p in self.model.predict(docs)] if docs else []

    def set_annotations(self, docs: Iterable[Doc], scores: list[np.ndarray]) -> None:
        register_extensions()  # a spawned worker never ran the factory
        remaining = iter(scores)
        for doc in docs:
            self.annotate(doc, self._tags(doc, next(remaining)) if len(doc) else [])

    def _tags(self, doc: Doc, probabilities: np.ndarray) -> list[Tag]:
        tags = []
        for i in (probabilities[:, OUTSIDE] < 1 - self.threshold).nonzero()[0].tolist():
            if not doc[i].is_space:
                row = probabilities[i].tolist()
                options = zip(self.tag_labels, row[1::2], row[2::2], strict=True)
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
