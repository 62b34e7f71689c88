"""Times each interface beside its peer, in one run."""

import json
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import spacy
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training.initialize import init_nlp
from spacy.training.loop import train_while_improving

from ..annotations import ADE
from ..encoder.windows import TIDIED
from ..loading import load
from ..pipeline.negex import CHUNK_WORDS
from ..tables import Table
from .peers import PlainTrainer, negspacy_pipeline

SMALL = 100  # posts
STOCK_BATCH_SIZES = (4, 8, 16, 32, 64)
STOCK_TUNING_CHARS, STOCK_TIMED_CHARS = 8_000, 50_000
RULES = ("negation_scope", "speculation_scope", "ade_filter")
_PEAK_MB = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss; "
    "print(peak / (1e6 if sys.platform == 'darwin' else 1e6 / 1024))"
)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def rate(run: Callable[[list], Iterable], posts: list) -> float:
    TIDIED.clear()
    CHUNK_WORDS.clear()
    return len(posts) / seconds(lambda: deque(run(posts), maxlen=0))


@dataclass
class Bench:
    model: str | None
    python: str  # runs the command; one without torch starts as a user's does
    folder: Path

    def interfaces(self, kind: str, posts: list[str], stock: Language, spark: Any) -> Table:
        """Each row gets a newly loaded pipeline, so that it has cached nothing of the posts."""
        tuning, timed = _sample(posts[::-1], STOCK_TUNING_CHARS), _sample(posts, STOCK_TIMED_CHARS)
        rate(stock.pipe, tuning[:8])
        size = max(STOCK_BATCH_SIZES, key=lambda n: rate(partial(stock.pipe, batch_size=n), tuning))
        piped, single = (
            rate(partial(stock.pipe, batch_size=size), timed),
            rate(partial(map, stock), tuning),
        )
        table = Table(
            f"{kind}: stock {piped:.1f} posts/s in batches of {size}, {single:.1f} singly"
        )

        def add(name: str, run: Callable[[list], Iterable], some: list[str], peer: float) -> None:
            ours = rate(run, some)
            cells = {"Interface": name, "Posts": f"{len(some):,}"}
            cells |= {"Seconds": f"{len(some) / ours:.2f}", "Posts/s": f"{ours:,.0f}"}
            table.add(
                cells | {"Times stock": f"{ours / peer:.1f}" if peer else ""},
                {"ours": ours, "peer": peer},
            )

        add("nlp(text)", partial(map, self._warm()), posts[-5 * SMALL :], single)
        for some in (posts[:SMALL], posts):
            add("nlp.pipe", self._warm().pipe, some, piped)
            add("nlp.pipe, n_process=2", partial(self._warm().pipe, n_process=2), some, piped)
            self._write(some)
            add("extract", lambda _: self._run(self._extract()), some, piped)
            add("extract --processes 2", lambda _: self._run(self._extract(2)), some, piped)
            report = [self.python, "-m", "adescope", "report", "events.jsonl", "-o", "report.html"]
            add("report", lambda _: self._run(report), some, 0)  # noqa: B023
            if spark:
                self._on_spark(spark, ["a post to start each worker"] * 2)
                add("Spark, local[2]", partial(self._on_spark, spark), some, piped)
        return table

    def footprint(self, posts: list[str]) -> Table:
        table = Table("Start, memory and length")
        command = [self.python, "-m", "adescope", "try", "zoloft gave me insomnia", *self._model()]
        first = median(seconds(lambda: self._run(command)) for _ in range(5))
        table.add({"Measure": "First answer of adescope try", "Result": f"{first:.2f} s"})
        for count in (len(posts), 10 * len(posts)):
            self._write(
                f"{post} new{i:x}word" for i, post in enumerate(islice(cycle(posts), count))
            )
            peak = float(self._run([sys.executable, "-c", _PEAK_MB, *self._extract()]))
            name = f"Peak memory of extract, {count:,} posts with a new word each"
            table.add({"Measure": name, "Result": f"{peak:.0f} MB"})
        text = " ".join(posts)
        for length in (len(text[:1_000_000]) // part for part in (100, 10, 1)):
            taken = 1 / rate(self._warm().pipe, [text[:length]])
            table.add({"Measure": f"One post of {length:,} characters", "Result": f"{taken:.2f} s"})
        return table

    def _warm(self) -> Language:
        nlp = load(self.model)
        nlp("zoloft gave me insomnia")
        return nlp

    def _model(self) -> list[str]:
        path = self.model and Path(self.model)
        return ["--model", str(path.resolve() if path.exists() else path)] if path else []

    def _write(self, posts: Iterable[str]) -> None:
        with (self.folder / "posts.jsonl").open("w") as file:
            file.writelines(json.dumps({"text": post}) + "\n" for post in posts)

    def _extract(self, processes: int = 1) -> list[str]:
        command = f"-m adescope extract posts.jsonl -o events.jsonl --processes {processes}"
        return [self.python, *command.split(), *self._model()]

    def _run(self, command: list[str]) -> str:
        return subprocess.check_output(command, cwd=self.folder, text=True, stderr=subprocess.PIPE)

    def _on_spark(self, spark: Any, posts: list[str]) -> list:
        from ..spark import add_events

        frame = spark.createDataFrame([(post,) for post in posts], "text string")
        return add_events(frame, model=self.model).selectExpr("sum(size(events))").collect()


def _sample(posts: list[str], chars: int) -> list[str]:
    return posts[: max(chars * len(posts) // sum(map(len, posts)), 1)]


def rules(by_kind: dict[str, list[str]]) -> Table:
    """On tokenised posts, with an entity for every twentieth token."""
    table = Table("Rule components alone")

    def components(nlp: Language, posts: list[str]) -> float:
        docs = list(map(nlp.make_doc, posts))
        for doc in docs:
            doc.set_ents([spacy.tokens.Span(doc, i, i + 1, ADE) for i in range(5, len(doc), 20)])
        return rate(nlp.pipe, docs)

    for kind, posts in by_kind.items():
        peer = components(negspacy_pipeline(), posts)
        for names in ([RULES[0], RULES[2]], RULES):
            nlp = spacy.blank("en")
            for name in names:
                nlp.add_pipe(name)
            ours = components(nlp, posts)
            cells = {"Components": ", ".join(names), "Input": kind, "Posts/s": f"{ours:,.0f}"}
            table.add(cells | {"negspacy": f"{peer:,.0f}", "Ratio": f"{ours / peer:.1f}"})
    return table


def training(config: Path, corpus: Path) -> Table:
    """One epoch of spaCy's loop, and of a plain one that gets its batches ready-made."""
    paths = dict.fromkeys(["paths.train", "paths.dev"], str(corpus))
    nlp = init_nlp(spacy.util.load_config(config, paths))
    filled = nlp.config.interpolate()
    settings = spacy.registry.resolve(filled["training"], schema=ConfigSchemaTraining)
    [read] = spacy.util.resolve_dot_names(filled, [settings["train_corpus"]])
    texts = [[example.text for example in batch] for batch in settings["batcher"](read(nlp))]
    steps = train_while_improving(
        nlp,
        settings["optimizer"],
        ((0, batch) for batch in settings["batcher"](read(nlp))),
        lambda: (0.0, {}),
        **{key: settings[key] for key in ("dropout", "accumulate_gradient", "before_update")},
        patience=0,
        max_steps=0,
        eval_frequency=len(texts),
        exclude=[],
        annotating_components=[],
    )
    ours = seconds(lambda: deque(steps, maxlen=0))
    plain = seconds(partial(PlainTrainer(filled["paths"]["encoder"]).train, texts))
    table = Table(f"A training epoch of {sum(map(len, texts)):,} posts")
    table.add(
        {"spaCy": f"{ours:.1f} s", "PyTorch": f"{plain:.1f} s", "Ratio": f"{ours / plain:.2f}"}
    )
    return table
