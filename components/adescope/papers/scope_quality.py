"""How good the scopes are by themselves, on BioScope and given a mention."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import negspacy.negation  # noqa: F401 (registers the negex factory)
import spacy
from spacy.language import Language
from spacy.training import Example

from ..annotations import ADE, FILTERED, NEGATION, REASONS, SPECULATION
from ..corpora.catalogue import read_split
from ..errors import AdescopeError
from ..files.jsonl import read_objects
from ..loading import load
from ..scorer import prf, score_scopes
from ..tables import Table, percent
from .cues import specex_cues
from .snax_grid import SCOPE_MODELS
from .systems import is_finished

STATUSES = ("negated", "speculated", "affirmed")


class Mention(NamedTuple):
    text: str
    start: int
    end: int
    status: str


def on_bioscope(converted: Path, runs: Path) -> Table:
    gold = read_split(converted, "bioscope", "test")
    specex = {
        "cues": specex_cues(read_split(converted, "bioscope", "train")),
        "builtin_cues": False,
    }
    systems = {
        "Rules, default cues": _pipeline({"negation_scope": {}, "speculation_scope": {}}),
        "Rules, SpecEx's cues": _pipeline({"speculation_scope": specex}),
        "Learnt on posts (the bundled model)": load(),
    }
    for name in SCOPE_MODELS.values():
        if is_finished(runs / name):
            systems[f"Learnt on BioScope ({name})"] = load(runs / name / "model")
    table = Table(f"Scopes in {len(gold):,} sentences of held-out BioScope documents")
    for name, nlp in systems.items():
        examples = list(map(Example, nlp.pipe(doc.text for doc in gold), gold))
        for kind in (kind for kind in (NEGATION, SPECULATION) if kind in examples[0].x.spans):
            scores = score_scopes(examples, kind)
            cells = {
                f"{m.title()} F1": percent(scores[f"{kind}_{m}_f"]) for m in ("token", "exact")
            }
            table.add({"Scope": kind, "Back end": name} | cells, scores)
    table.rows.sort(key=lambda row: row["cells"]["Scope"])
    return table


def on_negex_kit(path: Path) -> Table:
    mentions = list(_kit(path))
    table = Table(f"Negated concepts in the NegEx test kit ({len(mentions):,} rows)")
    truth = [mention.status == "negated" for mention in mentions]
    for name, judge in _judges(["negation_scope"]).items():
        said = [judge(mention) == "negated" for mention in mentions]
        scores = prf(sum(map(min, said, truth)), sum(said), sum(truth))
        cells = {label: percent(scores[label[0].lower()]) for label in ("P", "R", "F1")}
        table.add({"System": name} | cells, scores)
    return table


def on_cases(path: Path) -> Table:
    mentions = [
        Mention(row["text"], start, start + len(row["mention"]), row["expect"])
        for _, row in read_objects(path)
        if row["expect"] in STATUSES
        for start in [row["text"].index(row["mention"])]
    ]
    totals = Counter(mention.status for mention in mentions)
    table = Table("Cases right, given the mention")
    for name, judge in _judges([f"{kind}_scope" for kind in REASONS]).items():
        right = Counter(m.status for m in mentions if judge(m) == m.status)
        cells = {status.title(): f"{right[status]} of {totals[status]}" for status in STATUSES}
        table.add({"System": name} | cells, dict(right))
    return table


def _kit(path: Path) -> Iterator[Mention]:
    """The kit writes each concept in capitals where it stands in the sentence."""
    if not path.is_file():
        raise AdescopeError(
            f"{path} is missing. Get the test kit from NegEx's authors, "
            "at github.com/chapmanbe/negex."
        )
    with path.open(encoding="utf-8", newline="") as file:
        for _, concept, text, status in list(csv.reader(file, delimiter="\t"))[1:]:
            pattern = r"\s+".join(map(re.escape, concept.upper().split()))
            found = re.search(pattern, text) or re.search(pattern, text, re.IGNORECASE)
            yield Mention(text, *(found.span() if found else (0, 0)), status.lower())


def _judges(scopes: list[str]) -> dict[str, Callable[[Mention], str]]:
    ours = _pipeline({name: {} for name in [*scopes, "ade_filter"]})
    stock = _pipeline({"sentencizer": {}, "negex": {}})

    def judge(nlp: Language, mention: Mention) -> str:
        doc = nlp.make_doc(mention.text)
        span = doc.char_span(mention.start, mention.end, ADE, alignment_mode="expand")
        doc.set_ents([span] if span and mention.end else [])
        doc = nlp(doc)
        if nlp is stock:
            return "negated" if any(entity._.negex for entity in doc.ents) else "affirmed"
        return next((span.label_.lower() for span in doc.spans[FILTERED]), "affirmed")

    return {
        "adescope's rules": lambda mention: judge(ours, mention),
        "negspacy": lambda mention: judge(stock, mention),
    }


def _pipeline(components: dict[str, dict]) -> Language:
    nlp = spacy.blank("en")
    for name, config in components.items():
        nlp.add_pipe(name, config=config)
    return nlp
