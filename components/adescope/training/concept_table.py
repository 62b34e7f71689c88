"""Trains the wordpiece table of `concept_linker`, so that a phrase lands near its term's name."""

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn import functional

from ..pipeline.concepts import Term
from ..pipeline.phrases import phrase_key

WIDTH = 128
EPOCHS, BATCH, RATE = 12, 256, 0.004
SCALE = 15.0  # from cosines to logits
PIECE_DROPOUT = 0.08


def train_table(embeddings: torch.Tensor, wordpieces: Tokenizer, terms: list[Term]) -> np.ndarray:
    """Start from an encoder's input embeddings.

    A linear map that all rows share carries what is learnt over to words that no term has.
    """
    table = embeddings - embeddings.mean(dim=0)
    table = table @ torch.linalg.eigh(table.T @ table).eigenvectors[:, -WIDTH:]
    table /= table.norm(dim=1).mean()
    pairs = sorted({(phrase_key(s), i) for i, term in enumerate(terms) for s in term.synonyms})
    keys = [key for key, _ in pairs] + [phrase_key(term.name) for term in terms]
    ids = [torch.tensor(wordpieces.encode(k, add_special_tokens=False).ids).long() for k in keys]
    padded = torch.nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=-1)
    used, bags = padded.unique(return_inverse=True)
    real, answers = (padded >= 0).float(), torch.tensor([i for _, i in pairs])

    shared = torch.eye(table.shape[1], requires_grad=True)
    shift = torch.zeros_like(table[used], requires_grad=True)
    gain = torch.zeros(len(used), 1, requires_grad=True)
    rates = [(shared, RATE / 8), (shift, RATE), (gain, RATE * 5)]
    optimizer = torch.optim.Adam([{"params": [p], "lr": rate} for p, rate in rates])
    random = torch.Generator().manual_seed(0)

    def rows() -> torch.Tensor:
        return table[used] * gain.exp() + shift

    def vectors(which: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        sums = functional.embedding_bag(which, rows(), mode="sum", per_sample_weights=weights)
        return functional.normalize(sums @ shared)

    for _ in range(EPOCHS):
        for batch in torch.randperm(len(pairs), generator=random).split(BATCH):
            kept = real[batch] * (torch.rand(real[batch].shape, generator=random) > PIECE_DROPOUT)
            names = vectors(bags[len(pairs) :], real[len(pairs) :])
            optimizer.zero_grad()
            logits = SCALE * vectors(bags[batch], kept) @ names.T
            functional.cross_entropy(logits, answers[batch]).backward()
            optimizer.step()
    with torch.no_grad():
        table[used] = rows()
        return (table @ shared).numpy()
