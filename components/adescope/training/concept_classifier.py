"""Fine-tunes a sentence encoder to tell a user's terms apart, from the mentions they have coded."""

import copy
import json
import math
import random
from functools import cached_property
from typing import Any

import torch
from spacy.util import minibatch
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from ..errors import AdescopeError
from ..pipeline import concepts
from ..pipeline.concepts import ConceptLinker
from ..pipeline.phrases import MAX_PIECES
from .export import int8_graph, wordpieces
from .speed import cpu_autocast

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
OWN_EPOCHS, USER_EPOCHS, BATCH = 2, 3, 64
ENCODER_RATE, TERM_RATE, WARM_UP = 1e-4, 1e-3, 0.1
SCALE = 20.0  # from cosines to logits


class _Classifier(torch.nn.Module):
    """From wordpiece ids to the cosine with each term's vector."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        self.terms = torch.nn.Parameter()  # a column of length 1 for each

    def embed(self, ids: torch.Tensor) -> torch.Tensor:
        return functional.normalize(self.encoder(ids).last_hidden_state.float().sum(dim=1))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.embed(ids) @ self.terms


class ClassifierTrainer:
    """It practises on the linker's own concepts first, which helps most where mentions are few."""

    def __init__(self, linker: ConceptLinker, encoder: str = ENCODER) -> None:
        self._linker = linker
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(encoder)
            pretrained = AutoModel.from_pretrained(encoder, attn_implementation="eager")
        except (OSError, ValueError) as error:
            raise AdescopeError(f"Cannot load the encoder '{encoder}': {error}") from error
        pretrained.get_input_embeddings().requires_grad_(False)
        self._model = _Classifier(pretrained)

    @cached_property
    def _practised(self) -> _Classifier:
        return self._fit(self._model, concepts.OWN_TERMS, OWN_EPOCHS)

    def train(self) -> None:
        """Give the linker a classifier for the vocabulary that it uses."""
        model = self._fit(copy.deepcopy(self._practised), concepts.USER_TERMS, USER_EPOCHS)
        files = {
            concepts.CLASSIFIER: int8_graph(model, "ids", torch.full((1, 8), 5)),
            concepts.CLASSIFIER_WORDPIECES: wordpieces(self._tokenizer),
        }
        self._linker.set_files(self._linker.files | files)

    def _fit(self, model: _Classifier, file_name: str, epochs: int) -> _Classifier:
        torch.manual_seed(0)
        terms, rng = json.loads(self._linker.files[file_name]), random.Random(0)
        by_length: dict[int, list[tuple[list[int], int]]] = {}  # so that nothing is padded
        for i, (_, _, phrases) in enumerate(terms):
            for key, count in phrases.items():
                ids = self._tokenizer.encode(key, truncation=True, max_length=MAX_PIECES)
                by_length.setdefault(len(ids), []).extend([(ids, i)] * round(math.sqrt(count)))
        passes = [_batches(list(by_length.values()), rng) for _ in range(epochs)]
        steps = [batch for batches in passes for batch in batches]

        start = torch.zeros(len(terms), model.encoder.config.hidden_size)
        model.eval()
        for ids, answers in passes[0]:
            with torch.no_grad(), cpu_autocast():
                start.index_add_(0, answers, model.embed(ids))
        model.terms = torch.nn.Parameter(functional.normalize(start).T.contiguous())

        rates = [(model.encoder.parameters(), ENCODER_RATE), ([model.terms], TERM_RATE)]
        optimizer = torch.optim.AdamW([{"params": p, "lr": rate} for p, rate in rates], fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, WARM_UP * len(steps), len(steps))
        model.train()
        for ids, answers in steps:
            optimizer.zero_grad()
            with cpu_autocast():
                vectors = model.embed(ids)
            logits = SCALE * vectors @ functional.normalize(model.terms, dim=0)
            (functional.cross_entropy(logits, answers, reduction="sum") / BATCH).backward()
            optimizer.step()
            schedule.step()
        model.terms.data = functional.normalize(model.terms.data, dim=0)
        return model


def _batches(groups: list[list], rng: random.Random) -> list[list[torch.Tensor]]:
    """Each is the ids of equally long phrases, and their terms."""
    batches = [b for group in groups for b in minibatch(rng.sample(group, len(group)), BATCH)]
    rng.shuffle(batches)
    return [[torch.tensor(column) for column in zip(*batch, strict=True)] for batch in batches]
