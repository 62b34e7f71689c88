"""Chooses an exported pipeline's calibration and thresholds on a dev set."""

from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import ADE, labelled
from ..loading import configure
from ..pipeline.ner import calibrated, log_odds
from ..scorer import count_events, has_event_labels, overlaps, reports

MIN_SCORES = [round(0.05 * step, 2) for step in range(1, 20)]
SKIPPED_SHARE = 0.01  # of the dev posts in which a true report is found
MAX_SKIP_BELOW = 0.1  # higher, it also skips a twentieth of the denied and speculated events


def can_tune(nlp: Language) -> bool:
    """Only the evidence of `ade_ner` is calibrated, and `ade_filter` applies `min_score`."""
    has_evidence = any(getattr(component, "evidence", False) for _, component in nlp.pipeline)
    return has_evidence and "ade_filter" in nlp.pipe_factories.values()


def tune(nlp: Language, dev: list[Doc]) -> dict[str, Any]:
    """Set `calibration`, then the `min_score` with the best F1, then `skip_below`."""
    configure(nlp, "onnx_encoder", skip_below=0.0)
    configure(nlp, "ade_ner", calibration=[1.0, 0.0])
    configure(nlp, "ade_filter", min_score=0.0)
    dev = list(filter(has_event_labels, dev))
    examples = predict(nlp, dev)
    calibration = _fit([pair for example in examples for pair in outcomes(example)])
    configure(nlp, "ade_ner", calibration=calibration)
    for event in (event for e in examples for event in labelled(e.predicted.ents, ADE)):
        if event._.reported is not None:
            event._.score = calibrated(event._.reported, *calibration)
    best = max(MIN_SCORES, key=lambda least: count_events(examples, least).relaxed()["f"] or 0)
    configure(nlp, "ade_filter", min_score=best)

    encoder: Any = nlp.get_pipe("onnx_encoder")
    hits = [e.x for e in examples if any(true and score >= best for score, true in outcomes(e))]
    chances = [encoder.chance_of_event(doc) for doc in hits] or [0.0]
    skip_below = round(min(float(np.quantile(chances, SKIPPED_SHARE)), MAX_SKIP_BELOW), 4)
    configure(nlp, "onnx_encoder", skip_below=skip_below)
    return {"calibration": calibration, "min_score": best, "skip_below": skip_below}


def predict(nlp: Language, gold: list[Doc]) -> list[Example]:
    return list(map(Example, nlp.pipe(doc.text for doc in gold), gold))


def outcomes(example: Example) -> list[tuple[float, bool]]:
    """Each predicted report's score, and whether it overlaps a true one."""
    gold = reports(example.reference)
    return [
        (event._.score, any(overlaps(event, *offsets) for offsets in gold))
        for event in labelled(example.predicted.ents, ADE)
        if event._.score is not None
    ]


def _fit(pairs: list[tuple[float, bool]]) -> list[float]:
    """Logistic regression on the log odds. A small dev set moves it little from no change."""
    inputs = np.array([(log_odds(score), 1.0) for score, _ in pairs]).reshape(-1, 2)
    truths, neutral = np.array([true for _, true in pairs]), np.array([1.0, 0.0])
    weights, step = np.zeros(2), np.linalg.inv(inputs.T @ inputs / 4 + np.eye(2))
    for _ in range(200):  # Newton's method, with a bound on the curvature that keeps it stable
        chances = 0.5 + 0.5 * np.tanh(inputs @ weights / 2)
        weights -= step @ (inputs.T @ (chances - truths) + weights - neutral)
    return weights.round(3).tolist()
