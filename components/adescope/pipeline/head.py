"""A trainable component that maps each token's vector to a few numbers."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import Any, cast

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..errors import AdescopeError

RATE_FACTOR = 10.0
_NO_TRANSFORMER = "{} found no token vectors. Put the transformer component before it."

# Like spaCy's `ner`, a head has a small encoder of its own unless the config names a shared one.
OWN_ENCODER = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "pretrained_vectors": None,
    "width": 96,
    "depth": 4,
    "embed_size": 2000,
    "window_size": 1,
    "maxout_pieces": 3,
    "subword_features": True,
}


class Head(TrainablePipe):
    """Its model chains a `tok2vec` layer and an output layer."""

    def __init__(self, vocab: Vocab, model: Model, name: str) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {}
        self._listeners = [node for node in model.walk() if node.name == "transformer-listener"]

    @property
    def width(self) -> int:
        """How many numbers each token gets."""
        raise NotImplementedError

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        if not all(listener.has_dim("nO") for listener in self._listeners):
            raise AdescopeError(_NO_TRANSFORMER.format(self.name))
        docs = [example.predicted for example in islice(get_examples(), 10)]
        outputs = [self.model.ops.alloc2f(len(doc), self.width) for doc in docs]
        self.model.initialize(X=docs, Y=outputs)

    def finish_update(self, sgd: Optimizer) -> None:
        # A pretrained encoder needs a learning rate at which a new head would barely move.
        scale = RATE_FACTOR if self._listeners else 1.0
        self.model.finish_update(cast(Optimizer, partial(sgd, lr_scale=scale)))

    def predict(self, docs: Iterable[Doc]) -> list[np.ndarray]:
        """An array for each document that `reads` accepts."""
        docs = [doc for doc in docs if self.reads(doc)]
        if self._listeners and not all(getattr(doc._, "trf_data", None) for doc in docs):
            raise AdescopeError(_NO_TRANSFORMER.format(self.name))  # it would read zeros
        return [self.model.ops.to_numpy(p) for p in self.model.predict(docs)] if docs else []

    def reads(self, doc: Doc) -> bool:
        return len(doc) > 0


def token_rows(doc: Doc) -> Callable[[Any], slice]:
    """Finds the tokens that a gold span touches. Its document may be tokenised differently."""
    starts, lengths = doc.to_array(["IDX", "LENGTH"]).T
    ends = starts + lengths
    return lambda span: slice(
        int(ends.searchsorted(span.start_char, side="right")),
        int(starts.searchsorted(span.end_char)),
    )
