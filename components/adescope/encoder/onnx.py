"""The int8 encoder for CPUs. It writes a vector for each token to `doc.tensor`."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from spacy import util
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps
from thinc.types import Floats2d
from tokenizers import Encoding, Tokenizer

from ..errors import AdescopeError
from ..stored import StoredPipe
from .windows import tidy_words, windows

GRAPH = "encoder.onnx"
WORDPIECES = "wordpieces.json"
_OPS: Any = NumpyOps()


@Language.factory("onnx_encoder", assigns=["doc.tensor"], default_config={"threads": None})
def make_onnx_encoder(nlp: Language, name: str, threads: int | None) -> "OnnxEncoder":
    return OnnxEncoder(name, threads)


class _Window(NamedTuple):
    doc: int
    start: int
    words: list[str]


class OnnxEncoder(StoredPipe):
    """Runs each window by itself, on as many threads as there are cores.

    Dynamic quantisation scales a whole input at once, so in a padded batch a post's result
    would depend on its neighbours. Sessions without threads of their own also survive a fork.
    """

    file_names = (GRAPH, WORDPIECES)

    def __init__(self, name: str, threads: int | None) -> None:
        super().__init__(name, threads)
        self.threads = threads

    def __call__(self, doc: Doc) -> Doc:
        self._encode([doc], map)
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for docs in util.minibatch(stream, batch_size):
            with ThreadPoolExecutor(self.threads or _usable_cores()) as pool:
                self._encode(docs, pool.map)
            yield from docs

    def _encode(self, docs: list[Doc], mapper: Callable[..., Iterable[np.ndarray]]) -> None:
        self.require_files()
        parts = [
            _Window(i, window.start, words[window])
            for i, words in enumerate(map(tidy_words, docs))
            for window in windows(words)
        ]
        encodings = self._wordpieces.encode_batch([" ".join(part.words) for part in parts])
        outputs = mapper(self._run, encodings)
        sums = [np.zeros((len(doc), self._width), "f") for doc in docs]
        counts = [np.zeros((len(doc), 1), "f") for doc in docs]
        # A token's vector is the mean over its wordpieces in all windows, as in training.
        for part, encoding, vectors in zip(parts, encodings, outputs, strict=True):
            total, count = _sum_by_word(vectors, encoding, part.words)
            rows = slice(part.start, part.start + len(part.words))
            sums[part.doc][rows] += total
            counts[part.doc][rows, 0] += count
        for doc, total, count in zip(docs, sums, counts, strict=True):
            doc.tensor = np.divide(total, np.maximum(count, 1), out=total)

    def _run(self, encoding: Encoding) -> np.ndarray:
        return self._session.run(None, {"ids": np.array([encoding.ids], np.int64)})[0][0]

    def read_files(self) -> None:
        import onnxruntime  # here, as this module loads with every spaCy pipeline

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            self.files[GRAPH], options, providers=["CPUExecutionProvider"]
        )
        self._width = self._session.get_outputs()[0].shape[-1]
        self._wordpieces = Tokenizer.from_buffer(self.files[WORDPIECES])


def _sum_by_word(
    vectors: np.ndarray, encoding: Encoding, words: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's wordpiece vectors added up, and their number."""
    limits = np.array([0, *accumulate(len(word) + 1 for word in words)])[:, None]
    ends = np.array([end if end > start else 0 for start, end in encoding.offsets])
    owns = ((limits[:-1] < ends) & (ends < limits[1:])).astype("f")
    # Not NumPy's product, whose idle threads would spin against the encoder's.
    return _OPS.gemm(owns, vectors), owns.sum(axis=1)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@util.registry.architectures("adescope.DocTensor.v1")
def build_doc_tensor(width: int) -> Model[list[Doc], list[Floats2d]]:
    """The layer through which a head reads the vectors of `onnx_encoder`."""
    return Model("doc_tensor", _read_tensors, dims={"nO": width})


def _read_tensors(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    if any(doc.tensor.shape != (len(doc), model.get_dim("nO")) for doc in docs):
        raise AdescopeError(
            "ade_ner and the learnt scopes found no token vectors. Put onnx_encoder before them."
        )
    return [model.ops.xp.asarray(doc.tensor) for doc in docs], lambda gradients: []
