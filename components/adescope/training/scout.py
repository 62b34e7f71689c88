"""Distils the scout: a small network that tags plain posts and tells which may hold an event."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ..annotations import DRUG
from ..encoder.onnx import PADDING
from ..encoder.pieces import Pieces
from ..pipeline.tagger import OUTSIDE, BioTagger
from .noise import make_noisy_corpus
from .speed import cpu_autocast

WIDTH, BLOCKS = 96, 3
EPOCHS, BATCH, RATE = 4, 48, 0.003
GATE_WEIGHT, GATE_SOFTNESS = 0.5, 0.08
SPLICED, STRANGE = 0.25, 0.4  # shares of the practice posts


class Scout(nn.Module):
    """Convolutions over the transformer's own embeddings, each with a view of the whole post."""

    def __init__(self, embeddings: Tensor, heads: list[BioTagger]) -> None:
        super().__init__()
        self.table = nn.Embedding.from_pretrained(embeddings)
        self.scale = 1 / float(embeddings.std())
        self.enter = nn.Linear(embeddings.shape[1], WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(BLOCKS + 1))
        self.near = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in range(BLOCKS))
        self.far = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(BLOCKS))
        self.gate = nn.Linear(WIDTH, 1)
        layers: list[Any] = [head.model.get_ref("softmax") for head in heads]
        self.weights, self.biases = (
            torch.cat([torch.tensor(layer.ops.to_numpy(layer.get_param(name))) for layer in layers])
            for name in ("W", "b")
        )
        self.inverse = torch.linalg.pinv(self.weights).T
        self.tags = nn.Linear(WIDTH, len(self.biases))

    def logits(self, ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The embeddings, the logits of all heads' tags, and that of the post holding an event."""
        mask = (ids != PADDING)[..., None].float()
        embeddings = self.table(ids.clamp(min=0))
        states = self.enter(embeddings) * self.scale
        for norm, near, far in zip(self.norms, self.near, self.far, strict=False):
            normed = norm(states) * mask
            padded = functional.pad(normed, (0, 0, 1, 1))
            context = torch.cat([padded[:, :-2], normed, padded[:, 2:]], dim=2)
            whole = normed.relu().amax(dim=1, keepdim=True)
            states = states + (near(context) + far(whole)).relu()
        states = self.norms[-1](states)
        gate = (self.gate(states) - 1e4 * (1 - mask)).amax(dim=(1, 2))
        return embeddings, self.tags(states), gate

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """In place of the logits, the vectors from which the heads will compute just those."""
        embeddings, tags, gate = self.logits(ids)
        return embeddings, (tags - self.biases) @ self.inverse, gate.sigmoid()


def practice_posts(trained: Language, pieces: Pieces, corpus: Path) -> Iterator[list[int]]:
    """The training posts' wordpieces, endlessly, with strange words and foreign endings.

    The transformer knows its own posts by heart. These show what it does with others.
    """
    read, draw = make_noisy_corpus(corpus, noise=0.7), random.Random(0)
    known = trained.get_pipe("transformer").model.tokenizer.vocab_size  # type: ignore[attr-defined]
    previous: list[int] = []
    while True:
        for example in read(trained):
            for _, ids, _ in pieces.windows(example.predicted)[:1]:
                if previous and draw.random() < SPLICED:
                    ids = ids[: len(ids) // 2] + previous[len(previous) // 2 :]
                previous = ids
                if draw.random() < STRANGE:
                    inner = (draw.randrange(known) if draw.random() < 0.1 else i for i in ids[1:-1])
                    ids = [ids[0], *inner, ids[-1]]
                yield ids


def distil(trained: Language, heads: list[BioTagger], posts: Iterable[list[int]]) -> Scout:
    """Teach a scout what the transformer and its heads make of these posts' wordpieces.

    The first head is the one that tags events.
    """
    torch.manual_seed(0)
    encoder = trained.get_pipe("transformer").model.transformer.eval()  # type: ignore[attr-defined]
    widths, drug = [head.width for head in heads], 1 + 2 * heads[0].tag_labels.index(DRUG)
    scout = Scout(encoder.get_input_embeddings().weight.detach(), heads)

    rows, lessons = sorted(map(torch.tensor, posts), key=len), []
    for start in range(0, len(rows), BATCH):
        ids = pad_sequence(rows[start : start + BATCH], batch_first=True, padding_value=PADDING)
        real = ids != PADDING
        with torch.no_grad(), cpu_autocast():
            vectors = encoder(input_ids=ids.clamp(min=0), attention_mask=real).last_hidden_state
        logits = vectors.float() @ scout.weights.T + scout.biases
        tags = [part.softmax(dim=2) for part in logits.split(widths, dim=2)]
        events = 1 - tags[0][..., [OUTSIDE, drug, drug + 1]].sum(dim=2)
        real[:, 0] = real[range(len(ids)), real.sum(dim=1) - 1] = False  # the encoder's marks
        listed = (((events * real).amax(dim=1) - heads[0].threshold) / GATE_SOFTNESS).sigmoid()
        lessons.append((ids, real, tags, listed))

    optimizer = torch.optim.AdamW(scout.parameters(), RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, EPOCHS * len(lessons) + 1)
    for ids, real, tags, event in random.Random(0).sample(lessons * EPOCHS, EPOCHS * len(lessons)):
        with cpu_autocast():
            _, logits, gate = scout.logits(ids)
        loss = GATE_WEIGHT * functional.binary_cross_entropy_with_logits(gate.float(), event)
        for guess, answer in zip(logits.float().split(widths, dim=2), tags, strict=True):
            loss = loss + functional.cross_entropy(guess[real], answer[real])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return scout.eval()
