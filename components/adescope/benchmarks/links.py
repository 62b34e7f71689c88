"""How well the linkers do, given the mentions."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import eq
from pathlib import Path
from statistics import mean
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans

from ..annotations import ADE, CAUSES, DRUG, all_events, get_cue, labelled
from ..corpora.catalogue import read_split
from ..corpora.guard import without
from ..corpora.synthetic import DRUG_CLASS
from ..errors import AdescopeError
from ..papers.joint.scorer import score_smm4h
from ..pipeline.concepts import ConceptLinker, Term
from ..tables import Table, percent

NORMALISATION_RUNS = 3


def attribution(nlp: Language, corpora: dict[str, list[Doc]]) -> Table:
    """An event is right if its set of drugs is. Mentions of one drug count as one."""
    table = Table("Attribution in posts that name two or more drugs: errors")
    for name, docs in corpora.items():
        errors = Counter[str]()
        for gold in docs:
            drugs = labelled(gold.ents, DRUG)
            identity = {drug.start_char: _identity(drug) for drug in drugs}
            if len(set(identity.values())) < 2:
                continue
            doc = _given_mentions(nlp, gold)
            for event in all_events(gold):
                links = (get_cue(link) for link in gold.spans[CAUSES] if link.start == event.start)
                wanted = {identity.get(drug.start_char) for drug in links if drug} - {None}
                blamed = doc[event.start : event.end]._.blamed or ()
                gaps = {max(event.start - d.end, d.start - event.end): d for d in reversed(drugs)}
                errors.update(
                    {
                        "Events": 1,
                        "Nearest drug": wanted != {_identity(gaps[min(gaps)])},
                        "Every drug": wanted != set(identity.values()),
                        "adescope": wanted != {identity[start] for start, _ in blamed},
                    }
                )
        table.add({"Corpus": name} | {key: str(int(n)) for key, n in errors.items()}, dict(errors))
    return table


def _identity(drug: Span) -> str:
    return drug.kb_id_ if drug.kb_id_ not in ("", DRUG_CLASS) else drug.text.lower()


def _given_mentions(nlp: Language, gold: Doc) -> Doc:
    doc = Doc(nlp.vocab, [t.text for t in gold], [bool(t.whitespace_) for t in gold])
    events = {event.start: Span(doc, event.start, event.end, ADE) for event in all_events(gold)}
    drugs = [Span(doc, drug.start, drug.end, DRUG) for drug in labelled(gold.ents, DRUG)]
    doc.set_ents(filter_spans([*events.values(), *drugs]))
    return nlp(doc, disable=["ade_ner", "negation_scope", "speculation_scope", "ade_filter"])


def normalisation(linker: ConceptLinker, folder: Path) -> Table:
    """The vocabulary is every term of the corpus, with the train split's mentions as synonyms."""
    table = Table(f"Concept accuracy given the mention, mean of {NORMALISATION_RUNS} splits")
    for corpus in ("cadec", "smm4h"):
        runs = [_one_run(linker, folder, f"{corpus}_run{i}") for i in range(NORMALISATION_RUNS)]
        means = {key: mean(run[key] for run in runs) for key in runs[0]}
        table.add({"Corpus": corpus} | {key: percent(v) for key, v in means.items()}, means)
    return table


def _one_run(linker: ConceptLinker, folder: Path, name: str) -> dict[str, float]:
    train, test = (_rows(folder / f"{name}_{split}.csv") for split in ("train", "test"))
    terms = {row["term"]: Term(row["term"], None, []) for row in train + test}
    for row in train:
        terms[row["term"]].synonyms.extend([row["ae"], row["term_llt_or_pt"]])
    linker.use_vocabulary(list(terms.values()))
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


def _rows(path: Path) -> list[dict[str, str]]:
    if not path.is_file():
        raise AdescopeError(
            f"{path} is missing. Get the splits from their authors, Portelli et al."
        )
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def spans_and_codes(nlp: Language, linker: ConceptLinker, converted: Path) -> Table:
    """SMM4H 2021's task 1c. The vocabulary is the training set's codes, with their mentions."""
    test = read_split(converted, "smm4h2021", "test")
    train = without(read_split(converted, "smm4h2021", "train"), test)
    linker.use_vocabulary(_terms(event for doc in train for event in labelled(doc.ents, ADE)))
    examples = list(map(Example, nlp.pipe(doc.text for doc in test), test))
    for doc in (example.x for example in examples):
        codes = {event: linker.link(event.text)[1] or "" for event in labelled(doc.ents, ADE)}
        doc.set_ents([Span(doc, e.start, e.end, ADE, kb_id=code) for e, code in codes.items()])
    scores: dict[str, Any] = score_smm4h(examples)
    table = Table("SMM4H 2021 validation set, overlapping spans")
    for name, key in (("1b: span", "span_overlap"), ("1c: span and code", "code_overlap")):
        cells = {m: percent(scores[f"{key}_{m[0].lower()}"]) for m in ("P", "R", "F1")}
        table.add({"Task": name} | cells, scores)
    return table


def _terms(events: Iterable[Span]) -> list[Term]:
    mentions = defaultdict(list)
    for event in events:
        mentions[event.kb_id_].append(event.text.lower())
    return [
        Term(max(sorted(words), key=words.count), code, words) for code, words in mentions.items()
    ]
