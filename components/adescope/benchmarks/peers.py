"""What adescope is timed beside."""

from collections.abc import Iterable

import negspacy.negation  # noqa: F401 (registers the negex factory)
import spacy
import torch
from spacy.language import Language
from spacy.training import Example
from transformers import AutoModelForTokenClassification, AutoTokenizer

from ..training.speed import cpu_autocast


def negspacy_pipeline() -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("negex")
    return nlp


def stock_pipeline(encoder: str) -> Language:
    """`transformer`, `ner` and `negex`, as spaCy's quickstart and negspacy's README set them up.

    The `ner` head is not trained, which leaves the work per post the same.
    """
    nlp = negspacy_pipeline()
    nlp.add_pipe("transformer", config={"model": {"name": encoder}}, before="negex")
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    nlp.add_pipe("ner", config={"model": {"tok2vec": listener, "use_upper": False}}, before="negex")
    gold = {"entities": [(0, 6, "DRUG"), (7, 13, "ADE")]}
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("zoloft nausea"), gold)])
    return nlp


class PlainTrainer:
    """A bare PyTorch token classifier, given our frozen wordpiece table and our precision."""

    def __init__(self, encoder: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(encoder)
        self.model = AutoModelForTokenClassification.from_pretrained(
            encoder, num_labels=7, attn_implementation="eager"
        ).train()
        self.model.get_input_embeddings().requires_grad_(False)
        self.optimizer = torch.optim.AdamW(self.model.parameters(), 1e-4, fused=True)

    def train(self, batches: Iterable[list[str]]) -> None:
        for texts in batches:
            inputs = self.tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
            with cpu_autocast():
                loss = self.model(**inputs, labels=inputs["input_ids"] % 7).loss
            loss.backward()
            self.optimizer.step()
            self.optimizer.zero_grad()
