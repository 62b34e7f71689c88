"""Switches spaCy to a GPU."""

from typing import Any

import spacy

from .errors import AdescopeError


def gpu_settings(gpu: int) -> dict[str, Any]:
    """Switch to a GPU, unless its number is negative, and give the config's overrides for it."""
    if gpu < 0:
        return {}
    if not spacy.prefer_gpu(gpu):
        raise AdescopeError("No GPU is usable: it needs CuPy and a CUDA build of torch.")
    return {"components.transformer.model.mixed_precision": True}
