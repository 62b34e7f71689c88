"""The two models that read short phrases for `concept_linker`."""

import io
import re
from functools import lru_cache

import numpy as np
from tokenizers import Tokenizer

from ..encoder.onnx import open_session
from ..encoder.windows import TIDIED
from ..tokenizer import TOKEN
from .lexicon import fold

MAX_WORDS, MAX_PIECES = 16, 64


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
    """The sum of a row for each wordpiece, scaled to length 1."""

    def __init__(self, wordpieces: bytes, table: bytes) -> None:
        self._wordpieces = Tokenizer.from_buffer(wordpieces)
        with np.load(io.BytesIO(table)) as arrays:
            self._rows, self._scales = arrays["rows"], arrays["scales"]
        self._word_vector = lru_cache(maxsize=10_000)(self._sum_pieces)

    def knows(self, word: str) -> bool:
        return self._wordpieces.token_to_id(word) is not None

    def __call__(self, keys: list[str]) -> np.ndarray:
        vectors = np.zeros((len(keys), self._rows.shape[1]), "f")
        for vector, key in zip(vectors, keys, strict=True):
            for word in key.split():
                vector += self._word_vector(word)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)

    def _sum_pieces(self, word: str) -> np.ndarray:
        ids = self._wordpieces.encode(word, add_special_tokens=False).ids
        return (self._rows[ids] * self._scales[ids]).sum(axis=0)


class PhraseClassifier:
    """A phrase's cosine with each term, by a transformer that was trained on those terms."""

    def __init__(self, graph: bytes, wordpieces: bytes) -> None:
        self._session = open_session(graph)
        self._wordpieces = Tokenizer.from_buffer(wordpieces)
        self._wordpieces.enable_truncation(MAX_PIECES)

    def __call__(self, key: str) -> np.ndarray:
        ids = np.array([self._wordpieces.encode(key).ids], np.int64)
        return self._session.run(None, {"ids": ids})[0][0]
