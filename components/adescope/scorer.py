"""Relaxed scores for reported events, by the formulas of Scaboro et al. (2022)."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, cast

from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import registry

from .annotations import ADE, FILTERED, OVERLAPPING, UNLABELLED, group, labelled

SCORER = {"@scorers": "adescope.relaxed_scorer.v1"}
SCORE_WEIGHTS: dict[str, float | None] = {
    "ade_relaxed_f": 1.0,
    "ade_relaxed_p": 0.0,
    "ade_relaxed_r": 0.0,
}
POST_CLASSES = ("A", "X", "N", "S")  # with an event, without, negated, speculated

Offsets = set[tuple[int, int]]


@dataclass
class Counts:
    tp: int = 0
    partial: int = 0
    fp: int = 0
    fn: int = 0
    gold: int = 0

    def add(self, predicted: Offsets, gold: Offsets) -> int:
        """Count one post, and return its false positives."""
        exact, fp = len(predicted & gold), _untouched(predicted, gold)
        self.tp += exact
        self.partial += len(predicted) - exact - fp
        self.fp += fp
        self.fn += _untouched(gold, predicted)
        self.gold += len(gold)
        return fp

    def relaxed(self) -> dict[str, float | None]:
        matched = self.tp + self.partial
        return prf(self.tp + self.partial / 2, matched + self.fp, matched + self.fn)

    def strict(self) -> dict[str, float | None]:
        return prf(self.tp, self.tp + self.partial + self.fp, self.gold)


@registry.scorers("adescope.relaxed_scorer.v1")
def make_relaxed_scorer() -> Callable[..., dict[str, Any]]:
    return score_events


def score_events(examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
    """Compare character offsets. `ade_unfiltered_*` also counts what the scopes removed."""
    counts, unfiltered = Counts(), Counts()
    fp_per_class: Counter[str] = Counter()
    for example in examples:
        predicted, reference = example.predicted, example.reference
        if not has_event_labels(reference):
            continue
        gold, reported = reports(reference), reports(predicted)
        fp = counts.add(reported, gold)
        unfiltered.add(reported | _offsets(group(predicted, FILTERED)), gold)
        fp_per_class.update({name: fp for name in POST_CLASSES if reference.cats.get(name)})
    scores = {
        "relaxed": counts.relaxed(),
        "strict": counts.strict(),
        "unfiltered": unfiltered.relaxed(),
    }
    return {
        **{f"ade_{kind}_{key}": value for kind in scores for key, value in scores[kind].items()},
        **{f"ade_{key}": getattr(counts, key) for key in ("tp", "partial", "fp", "fn")},
        "ade_unfiltered_fp": unfiltered.fp,
        "ade_fp_per_class": dict(fp_per_class) or None,
    }


def score_scopes(examples: Iterable[Example], kind: str) -> dict[str, Any]:
    """Scopes by the words they cover and by their exact ends, where the gold marks that kind."""
    totals = {"token": Counter[str](), "exact": Counter[str]()}
    for example in examples:
        if kind in example.reference.spans:
            exact = [_offsets(group(doc, kind)) for doc in (example.predicted, example.reference)]
            starts = [token.idx for token in example.reference if not token.is_space]
            words = [{i for i in starts for a, b in scopes if a <= i < b} for scopes in exact]
            for name, sides in {"token": words, "exact": exact}.items():
                found, gold = cast(list[set], sides)
                totals[name].update(right=len(found & gold), found=len(found), gold=len(gold))
    return {
        f"{kind}_{name}_{key}": value
        for name, total in totals.items()
        for key, value in prf(total["right"], total["found"], total["gold"]).items()
    }


def reports(doc: Doc, min_score: float = 0.0) -> Offsets:
    """Where a document's reported events stand."""
    events = labelled(doc.ents, ADE) + group(doc, OVERLAPPING)
    if min_score:
        events = [event for event in events if event._.score is None or event._.score >= min_score]
    return _offsets(events)


def count_events(examples: Iterable[Example], min_score: float = 0.0) -> Counts:
    counts = Counts()
    for example in examples:
        counts.add(reports(example.predicted, min_score), reports(example.reference))
    return counts


def has_event_labels(gold: Doc) -> bool:
    unlabelled = labelled(group(gold, UNLABELLED), ADE)
    return gold.has_annotation("ENT_IOB") and not any(len(s) == len(gold) for s in unlabelled)


def overlaps(span: Span, start: int, end: int) -> bool:
    """Whether a span shares a character with these offsets."""
    return span.start_char < end and start < span.end_char


def _offsets(spans: Iterable[Span]) -> Offsets:
    return {(span.start_char, span.end_char) for span in spans}


def _untouched(spans: Offsets, others: Offsets) -> int:
    covered = {i for start, end in others for i in range(start, end)}
    return sum(covered.isdisjoint(range(start, end)) for start, end in spans)


def prf(credit: float, predicted: int, gold: int) -> dict[str, float | None]:
    if not predicted and not gold:
        return dict.fromkeys("prf")
    p = credit / predicted if predicted else 0.0
    r = credit / gold if gold else 0.0
    return {"p": p, "r": r, "f": 2 * p * r / (p + r) if credit else 0.0}
