"""Between a document's tokens and the wordpieces that an ONNX encoder reads."""

from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc
from thinc.api import NumpyOps
from tokenizers import Tokenizer

from ..caching import WordCache
from .windows import tidy_words, windows

_OPS: Any = NumpyOps()


class Window(NamedTuple):
    tokens: slice
    ids: list[int]  # with the encoder's opening and closing mark
    lengths: list[int]  # each token's number of wordpieces


class Pieces:
    def __init__(self, wordpieces: bytes) -> None:
        tokenizer = Tokenizer.from_buffer(wordpieces)
        self._opening, self._closing = tokenizer.encode("").ids

        def ids(gap: str, word: str) -> list[int]:
            return tokenizer.encode(gap + word, add_special_tokens=False).ids if word != " " else []

        # Byte-level vocabularies count the space before a word.
        self._first, self._later = WordCache(partial(ids, "")), WordCache(partial(ids, " "))

    def windows(self, doc: Doc) -> list[Window]:
        words, found = tidy_words(doc), []
        for tokens in windows(words):
            first, *others = words[tokens]
            pieces = [self._first[first], *[self._later[word] for word in others]]
            ids = [self._opening, *chain.from_iterable(pieces), self._closing]
            found.append(Window(tokens, ids, list(map(len, pieces))))
        return found


def token_vectors(length: int, width: int, parts: list[tuple[Window, np.ndarray]]) -> np.ndarray:
    """A token's vector is the mean over its wordpieces in all windows, as in training."""
    counts = np.zeros(length, "f")
    for window, _ in parts:
        counts[window.tokens] += window.lengths
    shares = 1 / np.maximum(counts, 1)
    tensor = np.zeros((length, width), "f")
    for window, vectors in parts:
        if len(window.ids) > 2:
            weights = np.diag(shares[window.tokens]).repeat(window.lengths, axis=1)
            # Not NumPy's product, whose idle threads would spin against the encoder's.
            tensor[window.tokens] += _OPS.gemm(weights, vectors[1 : len(window.ids) - 1])
    return tensor
