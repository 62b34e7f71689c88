"""The int8 encoder for CPUs. It writes a vector for each token to `doc.tensor`."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import srsly
from spacy import util
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d
from tokenizers import Encoding, Tokenizer

from ..errors import AdescopeError
from .windows import tidy_words, windows

GRAPH = "encoder.onnx"
WORDPIECES = "wordpieces.json"


@Language.factory("onnx_encoder", assigns=["doc.tensor"], default_config={"threads": None})
def make_onnx_encoder(nlp: Language, name: str, threads: int | None) -> "OnnxEncoder":
    return OnnxEncoder(name, threads)


class _Window(NamedTuple):
    doc: int
    start: int
    words: list[str]


class OnnxEncoder(Pipe):
    """Runs each window by itself, on as many threads as there are cores.

    Dynamic quantisation scales a whole input at once, so in a padded batch a post's result
    would depend on its neighbours. Sessions without threads of their own also survive a fork.
    """

    def __init__(self, name: str, threads: int | None) -> None:
        self.name = name
        self.threads = threads
        self._files: dict[str, bytes] = {}

    def __call__(self, doc: Doc) -> Doc:
        self._encode([doc], map)
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for docs in util.minibatch(stream, batch_size):
            with ThreadPoolExecutor(self.threads or _usable_cores()) as pool:
                self._encode(docs, pool.map)
            yield from docs

    def _encode(self, docs: list[Doc], mapper: Callable[..., Iterable[np.ndarray]]) -> None:
        if not self._files:
            raise AdescopeError(f"{self.name} has no weights. Load it from an exported pipeline.")
        parts = [
            _Window(i, window.start, words[window])
            for i, words in enumerate(map(tidy_words, docs))
            for window in windows(words)
        ]
        encodings = self._wordpieces.encode_batch([" ".join(part.words) for part in parts])
        sums = [np.zeros((len(doc), self._width), "f") for doc in docs]
        counts = [np.zeros((len(doc), 1), "f") for doc in docs]
        owners = [_owners(*pair) for pair in zip(parts, encodings, strict=True)]
        for part, owns, vectors in zip(parts, owners, mapper(self._run, encodings), strict=True):
            rows = slice(part.start, part.start + len(part.words))
            sums[part.doc][rows] += owns @ vectors
            counts[part.doc][rows] += owns.sum(axis=1, keepdims=True)
        for doc, total, count in zip(docs, sums, counts, strict=True):
            doc.tensor = np.divide(total, np.maximum(count, 1), out=total)

    def _run(self, encoding: Encoding) -> np.ndarray:
        return self._session.run(None, {"ids": np.array([encoding.ids], np.int64)})[0][0]

    def set_files(self, files: dict[str, bytes]) -> Self:
        import onnxruntime  # here, as this module loads with every spaCy pipeline

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            files[GRAPH], options, providers=["CPUExecutionProvider"]
        )
        self._width = self._session.get_outputs()[0].shape[-1]
        self._wordpieces = Tokenizer.from_buffer(files[WORDPIECES])
        self._files = files
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        for name, content in self._files.items():
            Path(path, name).write_bytes(content)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.set_files({name: Path(path, name).read_bytes() for name in (GRAPH, WORDPIECES)})

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._files)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self.set_files(srsly.msgpack_loads(data))

    def __reduce__(self) -> tuple[Any, ...]:
        # A session cannot be pickled; its files can.
        return OnnxEncoder, (self.name, self.threads), self._files or None

    def __setstate__(self, files: dict[str, bytes]) -> None:
        self.set_files(files)


def _owners(window: _Window, encoding: Encoding) -> np.ndarray:
    """A words-by-wordpieces matrix with 1 where the piece is part of the word."""
    limits = np.array([0, *accumulate(len(word) + 1 for word in window.words)])[:, None]
    ends = np.array([end if end > start else 0 for start, end in encoding.offsets])
    return ((limits[:-1] < ends) & (ends < limits[1:])).astype("f")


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
