"""Vectors for short phrases: the sum of a row for each wordpiece, scaled to length 1."""

import io
import re

import numpy as np
from tokenizers import Tokenizer

from ..encoder.windows import TIDIED
from ..tokenizer import TOKEN
from .lexicon import fold

MAX_WORDS = 16


def phrase_key(phrase: str) -> str:
    """A phrase without case, apostrophes and punctuation."""
    words = (fold(TIDIED[match[0]]) for match in TOKEN.finditer(phrase))
    return " ".join([word for word in words if re.match(r"\w", word)][:MAX_WORDS])


def pack_table(table: np.ndarray) -> bytes:
    """Eight bits a number, and a scale for each row."""
    scales = np.abs(table).max(axis=1, keepdims=True).clip(1e-9) / 127
    buffer = io.BytesIO()
    np.savez(buffer, rows=(table / scales).round().astype(np.int8), scales=scales.astype("f"))
    return buffer.getvalue()


class PhraseEncoder:
    def __init__(self, wordpieces: bytes, table: bytes) -> None:
        self._wordpieces = Tokenizer.from_buffer(wordpieces)
        with np.load(io.BytesIO(table)) as arrays:
            self._rows, self._scales = arrays["rows"], arrays["scales"]

    def knows(self, word: str) -> bool:
        return self._wordpieces.token_to_id(word) is not None

    def __call__(self, keys: list[str]) -> np.ndarray:
        vectors = np.zeros((len(keys), self._rows.shape[1]), "f")
        for vector, key in zip(vectors, keys, strict=True):
            ids = self._wordpieces.encode(key, add_special_tokens=False).ids
            (self._rows[ids] * self._scales[ids]).sum(axis=0, out=vector)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
