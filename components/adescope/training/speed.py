"""What makes fine-tuning quicker: less padding, fewer weights and lower precision."""

import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.training import Example
from spacy.util import minibatch, registry

from ..encoder.windows import tidy_words

SORTED_BATCHES = 16


@registry.batchers("adescope.batch_by_length.v1")
def make_length_batcher(size: int, get_length: Callable[[Example], int]) -> Callable:
    """Batches of `size` posts that are of like length."""

    def batches(examples: Iterable[Example]) -> Iterator[list[Example]]:
        for buffer in minibatch(examples, size * SORTED_BATCHES):
            alike = list(minibatch(sorted(buffer, key=get_length), size))
            yield from random.sample(alike, len(alike))

    return batches


@registry.misc("adescope.wordpiece_count.v1")
def make_wordpiece_count(encoder: str) -> Callable[[Example], int]:
    """A length to batch by. Posts with equally many words would be a quarter padding."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(encoder)
    return lambda example: len(tokenizer.encode(" ".join(tidy_words(example.x)), verbose=False))


@registry.callbacks("adescope.fast_training.v1")
def make_fast_training(start_from: str | None = None) -> Callable[[Language], Language]:
    """`start_from` is the folder of a like pipeline, whose weights to go on training."""

    def prepare(nlp: Language) -> Language:
        for name, component in nlp.pipeline:
            if start_from and isinstance(component, TrainablePipe):
                component.from_disk(Path(start_from, name), exclude=["vocab"])
        return fast_training(nlp)

    return prepare


def fast_training(nlp: Language) -> Language:
    """Freeze the wordpiece table, and train in bfloat16 where the CPU has it."""
    encoder = nlp.get_pipe("transformer").model.transformer  # type: ignore[attr-defined]
    # Half of a small encoder's weights, and most of its rows occur in no training post.
    encoder.get_input_embeddings().requires_grad_(False)
    if encoder.device.type == "cpu" and _has_bfloat16():
        encoder.set_attn_implementation("eager")  # the fused kind is slower in bfloat16
        plain_forward = encoder.forward

        def forward(*args: Any, **kwargs: Any) -> Any:
            with cpu_autocast(encoder.training):
                output = plain_forward(*args, **kwargs)
            return type(output)(last_hidden_state=output.last_hidden_state.float())

        encoder.forward = forward
    return nlp


def cpu_autocast(wanted: bool = True) -> Any:
    import torch

    return torch.autocast("cpu", torch.bfloat16, enabled=wanted and _has_bfloat16())


def _has_bfloat16() -> bool:
    import torch  # here, as this module loads with every spaCy config that names it

    cpu = torch.cpu.get_capabilities()
    return bool(cpu.get("avx512_bf16") or cpu.get("amx_bf16"))
