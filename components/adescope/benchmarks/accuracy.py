"""A pipeline's scores on the test sets, with bootstrap intervals, and at other thresholds."""

from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.training import Example

from ..corpora.catalogue import read_split
from ..loading import configure
from ..papers.joint.scorer import count_matches
from ..scorer import Counts, count_events, prf, reports
from ..tables import Table, percent
from ..training.tuning import predict

RESAMPLES = 2000
THRESHOLDS = [step / 100 for step in range(5, 100)]

Scores = dict[str, float | None]


def held_out_scores(nlp: Language, converted: Path) -> Table:
    table = Table("Test sets, with 95% intervals")
    for corpus in ("snax", "smm4h2021", "cadec"):
        examples = predict(nlp, read_split(converted, corpus, "test"))
        counts = np.array([astuple(count_events([example])) for example in examples])
        _add(table, corpus, "relaxed", counts, lambda *sums: Counts(*sums).relaxed())
        table.rows[-1]["cells"]["FP"] = str(count_events(examples).fp)
        if corpus == "smm4h2021":
            _add(table, corpus, "1a: post", np.array(list(map(_by_post, examples))), prf)
            _add(table, corpus, "1b: overlap", np.array(list(map(_by_span, examples))), prf)
    return table


def _by_post(example: Example) -> tuple[bool, bool, bool]:
    said, true = bool(reports(example.predicted)), bool(reports(example.reference))
    return said and true, said, true


def _by_span(example: Example) -> tuple[int, int, int]:
    return count_matches([example], "span_overlap")


def _add(
    table: Table, corpus: str, measure: str, counts: np.ndarray, score: Callable[..., Scores]
) -> None:
    """`counts` has a row for each post, and posts are what is resampled."""
    draws = np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))
    resampled = [score(*counts[draw].sum(axis=0))["f"] or 0 for draw in draws]
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    scores = score(*counts.sum(axis=0).tolist())
    cells = {name: percent(scores[name[0].lower()]) for name in ("P", "R", "F1")}
    cells["Interval"] = f"{percent(low)}–{percent(high)}"
    table.add({"Corpus": corpus, "Measure": measure} | cells, scores | {"low": low, "high": high})


def trade_off(nlp: Language, converted: Path, corpus: str, split: str) -> Table:
    """The relaxed scores at each `min_score`."""
    default = nlp.get_pipe_config("ade_filter")["min_score"]
    configure(nlp, "ade_filter", min_score=0.0)
    examples = predict(nlp, read_split(converted, corpus, split))
    configure(nlp, "ade_filter", min_score=default)
    table = Table(f"Thresholds on {corpus}, {split}")
    for least in THRESHOLDS:
        counts = count_events(examples, least)
        scores = counts.relaxed()
        cells = {name: percent(scores[name[0].lower()]) for name in ("P", "R", "F1")}
        figures = scores | {"min_score": least, "fp": counts.fp, "default": least == default}
        table.add({"min_score": str(least)} | cells | {"FP": str(counts.fp)}, figures)
    return table
