"""Tables 2 to 5 of Scaboro et al. (2022), from the predictions of every finished run."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, stdev
from typing import NamedTuple

import spacy
from spacy.tokens import Doc

from ..annotations import NEGATION, SPECULATION
from ..corpora.catalogue import read_docs, read_split
from ..pipeline.lexicon import negspacy_cues
from ..scorer import score_events
from ..tables import Table
from .cues import specex_cues
from .snax_grid import AUGMENTED, SCOPE_MODELS
from .systems import PREDICTIONS, is_finished, predictions

MEASURES = ("FP", "S", "N", "A", "X", "P", "R", "F1")

Figures = dict[str, float]


class System(NamedTuple):
    trained_on: str
    filters: str = ""  # joined by °, as in the paper


BASELINE, BOTH = System("A+X"), System("N+S", "NegB°SpecB")
TABLES = {
    "Table 2: baseline": [BASELINE],
    "Table 3: data augmentation": [System(name) for name in ("N", "S", "N+S", AUGMENTED)],
    "Table 4: model combination": [
        System("A+X", filters) for filters in ("NegEx", "NegB", "SpecEx", "SpecB", "NegB°SpecB")
    ],
    "Table 5: both strategies": [BOTH],
}


@dataclass
class Result:
    runs: list[Figures]
    published: Figures | None

    def mean(self) -> Figures:
        return {name: mean(run[name] for run in self.runs) for name in MEASURES}

    def spread(self) -> Figures | None:
        """The standard deviation over seeds."""
        if len(self.runs) < 2:
            return None
        return {name: stdev(run[name] for run in self.runs) for name in MEASURES}


Results = dict[tuple[str, System], Result]  # by encoder and system


def collect(converted: Path, output: Path) -> Results:
    gold, printed = read_split(converted, "snax", "test"), published()
    finders = _scope_finders(converted, output)
    ade_filter = spacy.blank("en").create_pipe("ade_filter", config={"plain_overlap": True})
    trained = sorted(path.name for path in (output / "extractors").glob("*"))
    results = {}
    for encoder in dict.fromkeys([*trained, *(encoder for encoder, _ in printed)]):
        for system in (system for systems in TABLES.values() for system in systems):
            filters = system.filters.split("°") if system.filters else []
            folders = sorted((output / "extractors" / encoder / system.trained_on).glob("*"))
            runs = []
            for folder in filter(is_finished, folders) if set(filters) <= set(finders) else ():
                examples = predictions(folder, gold)
                for example in examples if filters else ():
                    for name in filters:
                        finders[name](example.x)
                    ade_filter(example.x)
                runs.append(_figures(score_events(examples)))
            results[encoder, system] = Result(runs, printed.get((encoder, system)))
    return results


def _scope_finders(converted: Path, output: Path) -> dict[str, Callable[[Doc], object]]:
    def rules(kind: str, cues: dict[str, list[str]]) -> Callable[[Doc], Doc]:
        config = {"cues": cues, "builtin_cues": False}
        return spacy.blank("en").create_pipe(f"{kind}_scope", config=config)

    def learnt(kind: str, folder: Path) -> Callable[[Doc], None]:
        scopes = {doc.text: doc.spans.to_bytes() for doc in read_docs(folder / PREDICTIONS)}

        def restore(doc: Doc) -> None:
            others = dict(doc.spans)
            doc.spans.from_bytes(scopes[doc.text]).update(others)

        return restore

    finders: dict[str, Callable[[Doc], object]] = {
        "NegEx": rules(NEGATION, negspacy_cues()),
        "SpecEx": rules(SPECULATION, specex_cues(read_split(converted, "bioscope", "train"))),
    }
    for name, kind in (("NegB", NEGATION), ("SpecB", SPECULATION)):
        if is_finished(folder := output / SCOPE_MODELS[kind]):
            finders[name] = learnt(kind, folder)
    return finders


def _figures(scores: dict) -> Figures:
    shares = {name: 100 * (scores[f"ade_relaxed_{name[0].lower()}"] or 0) for name in MEASURES[-3:]}
    classes = {name: scores["ade_fp_per_class"].get(name, 0) for name in "SNAX"}
    return {"FP": scores["ade_fp"], **classes, **shares}


def published() -> dict[tuple[str, System], Figures]:
    with Path(__file__).with_name("snax_published.csv").open(encoding="utf-8") as file:
        return {
            (row["encoder"], System(row["trained_on"], row["filters"])): {
                name: float(row[name]) for name in MEASURES
            }
            for row in csv.DictReader(file)
        }


def tables(results: Results) -> list[Table]:
    made = []
    for title, systems in TABLES.items():
        table = Table(title)
        for (encoder, system), result in results.items():
            if system in systems and (result.runs or result.published):
                _add_row(table, encoder, system, result)
        made.append(table)
    return made


def _add_row(table: Table, encoder: str, system: System, result: Result) -> None:
    means, spread = result.mean() if result.runs else None, result.spread()
    cells = {"Encoder": encoder, "System": ", ".join(filter(None, system))}
    cells["Seeds"] = str(len(result.runs) or "not run")
    for name in MEASURES:
        cells[name] = f"{means[name]:.1f}" if means else ""
        if spread and name in ("FP", "P", "R", "F1"):
            cells[name] += f" ±{spread[name]:.1f}"
    paper = result.published
    cells["Paper: FP (S, N, A, X)"] = "{FP} ({S}, {N}, {A}, {X})".format(**paper) if paper else ""
    cells["Paper: P, R, F1"] = "{P:.2f}, {R:.2f}, {F1:.2f}".format(**paper) if paper else ""
    table.add(cells, {"mean": means, "spread": spread, "runs": result.runs, "published": paper})
