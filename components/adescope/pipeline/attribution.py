"""`drug_attributor`: finds the drugs that a post holds responsible for each event."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from thinc.api import Linear, Model, chain, with_array

from ..annotations import CAUSES, DRUG, all_events, get_cue, labelled, prepare, register_extensions
from .head import OWN_ENCODER, Head, token_rows

# A token's output: a query for events, a key for drugs, and a bias for each place of a drug.
KEY = 32
NEIGHBOURS = 4  # drugs considered on each side of an event
REACH = 80  # tokens; further away, only the nearest drug is considered
ALSO_FROM = 0.75  # beside the likeliest drug, any other that is this likely is blamed
NONE_BELOW = 0.1  # if no drug is likelier than this, the event is blamed on none
LOSS_WEIGHT = 3.0  # a post has few pairs, and the taggers have a loss for each token

DEFAULT_MODEL = {"@architectures": "adescope.TokenProjection.v1", "tok2vec": OWN_ENCODER}


@registry.architectures("adescope.TokenProjection.v1")
def build_token_projection(tok2vec: Model) -> Model:
    return chain(tok2vec, with_array(Linear()))


@Language.factory(
    "drug_attributor",
    requires=["doc.ents"],
    assigns=["span._.blamed"],
    default_config={"model": DEFAULT_MODEL},
)
def make_drug_attributor(nlp: Language, name: str, model: Model) -> "DrugAttributor":
    prepare(nlp)
    return DrugAttributor(nlp.vocab, model, name)


class DrugAttributor(Head):
    @property
    def width(self) -> int:
        return 2 * KEY + 2 * NEIGHBOURS

    def reads(self, doc: Doc) -> bool:
        """With one drug there is nothing to choose."""
        return len(labelled(doc.ents, DRUG)) > 1 and bool(all_events(doc))

    def set_annotations(self, docs: Iterable[Doc], scores: list[np.ndarray]) -> None:
        register_extensions()
        remaining = iter(scores)
        for doc in docs:
            if not (events := all_events(doc)):
                continue
            drugs = labelled(doc.ents, DRUG)
            places = [slice(drug.start, drug.end) for drug in drugs]
            outputs = next(remaining) if self.reads(doc) else None
            for event in events:
                place = slice(event.start, event.end)
                chosen = range(len(drugs)) if outputs is None else _choose(outputs, place, places)
                event._.blamed = tuple((drugs[i].start_char, drugs[i].end_char) for i in chosen)

    def get_loss(self, examples: Iterable[Example], scores: list) -> tuple[float, list]:
        """Logistic loss on each pair of a gold event and a gold drug, where causes are marked."""
        ops, examples = self.model.ops, list(examples)
        loss, gradients = 0.0, []
        for example, outputs in zip(examples, map(ops.to_numpy, scores), strict=True):
            gold, gradient = example.reference, np.zeros_like(outputs)
            if CAUSES in gold.spans and self.reads(gold):
                loss += _add_gradient(gradient, outputs, example) / len(examples)
            gradients.append(ops.asarray(gradient * LOSS_WEIGHT / len(examples)))
        return loss, gradients


def _candidates(event: slice, drugs: Sequence[slice]) -> dict[int, int]:
    """The positions of the drugs that might be responsible, each with the column of its bias."""
    after = bisect(drugs, event.start, key=lambda drug: drug.start)
    near = range(max(after - NEIGHBOURS, 0), min(after + NEIGHBOURS, len(drugs)))
    gaps = {i: max(event.start - drugs[i].stop, drugs[i].start - event.stop) for i in near}
    reach = max(REACH, min(gaps.values()))
    return {i: 2 * KEY + NEIGHBOURS + i - after for i in near if gaps[i] <= reach}


def _probability(event: np.ndarray, drug: np.ndarray, column: int) -> float:
    logit = event[:KEY] @ drug[KEY : 2 * KEY] / KEY + event[column]
    return float(0.5 + 0.5 * np.tanh(logit / 2))


def _choose(outputs: np.ndarray, event: slice, drugs: list[slice]) -> list[int]:
    vector = outputs[event].mean(axis=0)
    chances = {
        i: _probability(vector, outputs[drugs[i]].mean(axis=0), column)
        for i, column in _candidates(event, drugs).items()
    }
    least = max(min(ALSO_FROM, max(chances.values())), NONE_BELOW if len(chances) > 1 else 0)
    return [i for i, chance in chances.items() if chance >= least]


def _add_gradient(gradient: np.ndarray, outputs: np.ndarray, example: Example) -> float:
    gold, rows = example.reference, token_rows(example.predicted)
    causes: Any = {(link.start, get_cue(link)) for link in gold.spans[CAUSES]}
    blamed = {(event, drug.start) for event, drug in causes}
    drugs = labelled(gold.ents, DRUG)
    places, loss = [rows(drug) for drug in drugs], 0.0
    for event in all_events(gold):
        own, vector = gradient[rows(event)], outputs[rows(event)].mean(axis=0)
        for i, column in _candidates(rows(event), places).items():
            other, drug = gradient[places[i]], outputs[places[i]].mean(axis=0)
            error = _probability(vector, drug, column) - ((event.start, drugs[i].start) in blamed)
            own[:, column] += error / len(own)
            own[:, :KEY] += error * drug[KEY : 2 * KEY] / KEY / len(own)
            other[:, KEY : 2 * KEY] += error * vector[:KEY] / KEY / len(other)
            loss -= np.log(max(1 - abs(error), 1e-12))
    return loss
