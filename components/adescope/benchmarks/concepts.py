"""How well `concept_linker` codes events, from a vocabulary alone and after training on it."""

import csv
from collections import defaultdict
from collections.abc import Callable
from operator import eq
from pathlib import Path
from statistics import mean

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..annotations import ADE, OVERLAPPING, group, labelled
from ..corpora.catalogue import read_split
from ..corpora.guard import without
from ..errors import AdescopeError
from ..loading import configure
from ..papers.joint.scorer import score_smm4h
from ..pipeline.concepts import ConceptLinker, Term
from ..tables import Table, percent
from ..training.tuning import predict

CORPORA, RUNS, SPLITS = ("cadec", "smm4h"), range(3), ("train", "test")
CODED_FROM = 0.7  # the `min_similarity` for task 1c, in which a wrong code costs more than none

Row = dict[str, str]


def normalisation(linker: ConceptLinker, train: Callable[[], None], folder: Path) -> Table:
    """The vocabulary is every term of the corpus, with the train split's mentions as synonyms."""
    table = Table(f"Concept accuracy given the mention, mean of {len(RUNS)} splits")
    for corpus in CORPORA:
        scores = defaultdict(list)
        for run in RUNS:
            seen, test = (_rows(folder, corpus, run, split) for split in SPLITS)
            terms = {row["term"]: Term(row["term"], None, []) for row in seen + test}
            for row in seen:
                terms[row["term"]].synonyms.extend([row["ae"], row["term_llt_or_pt"]])
            linker.use_vocabulary(list(terms.values()))
            scores["Untrained"].append(_accuracy(linker, terms, test))
            train()
            scores["Trained"].append(_accuracy(linker, terms, test))
        for name, runs in scores.items():
            means = {key: mean(run[key] for run in runs) for key in runs[0]}
            cells = {key: percent(share) for key, share in means.items()}
            table.add({"Corpus": corpus, "Linker": name} | cells, means)
    return table


def _accuracy(linker: ConceptLinker, terms: dict[str, Term], test: list[Row]) -> dict[str, float]:
    default = [linker.link(row["ae"])[0] for row in test]
    right = [linker.nearest(row["ae"])[0][0] == row["term"] for row in test]
    unseen = [ok for ok, row in zip(right, test, strict=True) if not terms[row["term"]].synonyms]
    return {
        "Nearest term": mean(right),
        "On terms unseen in train": mean(unseen),
        "Share of those": len(unseen) / len(test),
        "At the default threshold": mean(map(eq, default, (row["term"] for row in test))),
        "Left without a term": default.count(None) / len(test),
    }


def spans_and_codes(
    nlp: Language, linker: ConceptLinker, train: Callable[[], None], converted: Path, folder: Path
) -> Table:
    """SMM4H 2021's task 1c, by a linker trained on the training set's mentions.

    The task is judged on preferred terms, but its files hold lowest level codes. The splits in
    `folder` tell both terms of most; any other code stands for itself.
    """
    rows = [
        row for corpus in CORPORA for split in SPLITS for row in _rows(folder, corpus, 0, split)
    ]
    configure(nlp, "concept_linker", min_similarity=CODED_FROM)
    table = Table("SMM4H 2021 validation set, task 1c: overlapping span and code")
    for level, column in (("Lowest level terms", "term_llt_or_pt"), ("Preferred terms", "term")):
        test = read_split(converted, "smm4h2021", "test")
        seen = without(read_split(converted, "smm4h2021", "train"), test)
        terms = {row["term_code"]: row[column] for row in rows}
        for doc in seen + test:
            _recode(doc, terms)
        linker.use_vocabulary(_vocabulary(seen))
        train()
        scores = score_smm4h(_coded(example) for example in predict(nlp, test))
        cells = {m: percent(scores[f"code_overlap_{m[0].lower()}"]) for m in ("P", "R", "F1")}
        table.add({"Judged on": level} | cells, scores)
    return table


def _recode(gold: Doc, terms: dict[str, str]) -> None:
    def recoded(events: list[Span]) -> list[Span]:
        return [_with_code(event, terms.get(event.kb_id_, event.kb_id_)) for event in events]

    gold.spans[OVERLAPPING] = recoded(group(gold, OVERLAPPING))
    gold.set_ents(recoded(labelled(gold.ents, ADE)))


def _vocabulary(docs: list[Doc]) -> list[Term]:
    mentions = defaultdict(list)
    for event in (event for doc in docs for event in labelled(doc.ents, ADE)):
        mentions[event.kb_id_].append(event.text)
    return [Term(term, term, words) for term, words in mentions.items()]


def _coded(example: Example) -> Example:
    """An event without a code is no answer to the task."""
    events = labelled(example.x.ents, ADE)
    example.x.set_ents([_with_code(event, event._.code) for event in events if event._.code])
    return example


def _with_code(event: Span, code: str) -> Span:
    return Span(event.doc, event.start, event.end, ADE, kb_id=code)


def _rows(folder: Path, corpus: str, run: int, split: str) -> list[Row]:
    if not (path := folder / f"{corpus}_run{run}_{split}.csv").is_file():
        raise AdescopeError(
            f"{path} is missing. Get the splits from their authors, Portelli et al."
        )
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
