"""The int8 encoder for CPUs. It writes a vector for each token to `doc.tensor`."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from spacy import util
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..errors import AdescopeError
from ..stored import StoredPipe
from .pieces import Pieces, Window, token_vectors

GRAPH, SCOUT, WORDPIECES = "encoder.onnx", "scout.onnx", "wordpieces.json"
TASK_WINDOWS = 16  # as many go to a thread at a time
PADDING = -1

_Job = tuple[Window, bool]  # and whether the scout may answer for it


@Language.factory(
    "onnx_encoder", assigns=["doc.tensor"], default_config={"threads": None, "skip_below": 0.0}
)
def make_onnx_encoder(
    nlp: Language, name: str, threads: int | None, skip_below: float
) -> "OnnxEncoder":
    return OnnxEncoder(name, threads, skip_below)


class OnnxEncoder(StoredPipe):
    """A small scout reads every post, and the transformer those that may hold an event.

    The transformer runs each window by itself: dynamic quantisation scales a whole input at once,
    so in a batch a post's result would depend on its neighbours. The threads are Python's, as
    sessions without threads of their own survive a fork.
    """

    file_names = (GRAPH, WORDPIECES)
    optional_names = (SCOUT,)

    def __init__(self, name: str, threads: int | None, skip_below: float) -> None:
        super().__init__(name, threads, skip_below)
        self.threads = threads
        self.skip_below = skip_below

    def __call__(self, doc: Doc) -> Doc:
        return self._start([doc], map)()[0]

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        """The threads work on the next batch while later components handle this one."""
        with ThreadPoolExecutor(self.threads or _spare_cores()) as pool:
            finish: Callable[[], list[Doc]] = list
            batches = util.minibatch(stream, batch_size)
            while True:
                try:
                    docs: list[Doc] = next(batches, [])
                    ahead = self._start(docs, pool.map)
                finally:  # after a fault in the stream too
                    yield from finish()
                finish = ahead
                if len(docs) < TASK_WINDOWS:  # whoever sends so few may be waiting for them
                    yield from finish()
                    finish = list
                if not docs:
                    return

    def _start(self, docs: list[Doc], mapper: Callable) -> Callable[[], list[Doc]]:
        self.require_files()
        by_doc = [self._pieces.windows(doc) for doc in docs]
        # Long posts and other components' entities need the vectors of the transformer.
        jobs = [
            (window, len(windows) == 1 and not doc.ents)
            for doc, windows in zip(docs, by_doc, strict=True)
            for window in windows
        ]
        jobs.sort(key=lambda job: -len(job[0].ids))
        outputs = mapper(self._run, util.minibatch(jobs, TASK_WINDOWS))

        def finish() -> list[Doc]:
            vectors = {id(window): rows for output in outputs for window, rows in output}
            for doc, windows in zip(docs, by_doc, strict=True):
                parts = [(window, vectors[id(window)]) for window in windows]
                doc.tensor = token_vectors(len(doc), self._width, parts)
            return docs

        return finish

    def _run(self, jobs: list[_Job]) -> list[tuple[Window, np.ndarray]]:
        windows = [window for window, _ in jobs]
        if self._scout is None:
            return [(window, self._transform(np.array(window.ids, np.int64))) for window in windows]
        found = []
        for (window, optional), embeddings, vectors, chance in zip(
            jobs, *self._look(windows), strict=True
        ):
            if not optional or chance >= self.skip_below:
                vectors = self._transform(embeddings[: len(window.ids)])
            found.append((window, vectors))
        return found

    def chance_of_event(self, doc: Doc) -> float:
        """By the scout. It is 1 for a post that the transformer reads in any case."""
        windows = self._pieces.windows(doc)
        return float(self._look(windows)[-1][0]) if self._scout and len(windows) == 1 else 1.0

    def _look(self, windows: list[Window]) -> list[np.ndarray]:
        """Each window's padded embeddings and rough vectors, and its chance of an event."""
        ids = np.full((len(windows), max(len(window.ids) for window in windows)), PADDING, np.int64)
        for row, window in zip(ids, windows, strict=True):
            row[: len(window.ids)] = window.ids
        return self._scout.run(None, {"ids": ids})

    def _transform(self, rows: np.ndarray) -> np.ndarray:
        return self._transformer.run(None, {self._input: rows[None]})[0][0]

    def read_files(self) -> None:
        self._pieces = Pieces(self.files[WORDPIECES])
        self._scout: Any = open_session(self.files[SCOUT]) if SCOUT in self.files else None
        self._transformer = open_session(self.files[GRAPH])
        self._input = self._transformer.get_inputs()[0].name
        self._width = self._transformer.get_outputs()[0].shape[-1]


def open_session(graph: bytes) -> Any:
    import onnxruntime  # here, as this module loads with every spaCy pipeline

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is three times slower
    )


def _spare_cores() -> int:
    if multiprocessing.parent_process():  # as with `n_process`: the others have the other cores
        return 1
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
