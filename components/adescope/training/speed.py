"""Two changes that make fine-tuning on a CPU several times quicker."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry


@registry.callbacks("adescope.fast_training.v1")
def make_fast_training() -> Callable[[Language], Language]:
    return fast_training


def fast_training(nlp: Language) -> Language:
    """Freeze the wordpiece table, and train in bfloat16 where the CPU has it."""
    import torch

    encoder = nlp.get_pipe("transformer").model.transformer  # type: ignore[attr-defined]
    # Half of a small encoder's weights, and most of its rows occur in no training post.
    encoder.get_input_embeddings().requires_grad_(False)
    cpu = torch.cpu.get_capabilities()
    if encoder.device.type == "cpu" and (cpu.get("avx512_bf16") or cpu.get("amx_bf16")):
        plain_forward = encoder.forward

        def forward(*args: Any, **kwargs: Any) -> Any:
            with torch.autocast("cpu", torch.bfloat16, enabled=encoder.training):
                output = plain_forward(*args, **kwargs)
            return type(output)(last_hidden_state=output.last_hidden_state.float())

        encoder.forward = forward
    return nlp
