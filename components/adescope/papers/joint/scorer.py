"""The measures of SMM4H 2021's task 1, in which an overlap counts as a whole match."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.tokens import Span
from spacy.training import Example

from ...annotations import ADE, OVERLAPPING, group, labelled
from ...scorer import overlaps, prf

_MATCHES: dict[str, Callable[[Span, Span], bool]] = {
    "span_exact": lambda a, b: (a.start_char, a.end_char) == (b.start_char, b.end_char),
    "span_overlap": lambda a, b: overlaps(a, b.start_char, b.end_char),
    "code_overlap": lambda a, b: overlaps(a, b.start_char, b.end_char) and a.kb_id_ == b.kb_id_,
}


def score_smm4h(examples: Iterable[Example]) -> dict[str, Any]:
    """`class` is 1a, `span_*` 1b and `code_overlap` 1c."""
    examples = list(examples)
    said = [example.x.cats.get("A", 0) > 0.5 for example in examples]
    true = [bool(example.y.cats.get("A")) for example in examples]
    scores = {"class": prf(sum(map(min, said, true)), sum(said), sum(true))}
    for name in _MATCHES:
        scores[name] = prf(*count_matches(examples, name))
    return {f"{name}_{key}": value for name in scores for key, value in scores[name].items()}


def count_matches(examples: list[Example], measure: str) -> tuple[int, int, int]:
    """The right, predicted and gold spans. A gold span is matched at most once."""
    right = found = wanted = 0
    for example in examples:
        predicted = labelled(example.x.ents, ADE)
        gold = labelled(example.y.ents, ADE) + group(example.y, OVERLAPPING)
        found, wanted = found + len(predicted), wanted + len(gold)
        for span in predicted:
            if match := next((other for other in gold if _MATCHES[measure](span, other)), None):
                gold.remove(match)
                right += 1
    return right, found, wanted
