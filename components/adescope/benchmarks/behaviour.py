"""Accuracy by kind of post, on small sets that are kept apart from the training posts."""

import json
from collections import defaultdict
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import ADE, all_events
from ..corpora.gold import to_doc
from ..corpora.synthetic import parse_markup
from ..files.records import STATUSES
from ..scorer import overlaps, reports
from ..tables import Table, percent

NO_EVENT = "not_ade"


def by_kind(nlp: Language, folder: Path, cases: Path) -> Table:
    """A post is right if each event has its status and nothing else is reported."""
    outcomes = defaultdict(list)
    for path in sorted(folder.glob("*.txt")):
        for line in filter(str.strip, path.read_text("utf-8").splitlines()):
            gold = to_doc(parse_markup(line))
            outcomes[path.stem].append(_faults(nlp(gold.text), gold))
    for case in map(json.loads, cases.read_text("utf-8").splitlines()):
        start = case["text"].index(case["mention"])
        status = _status(nlp(case["text"]), start, start + len(case["mention"]))
        outcomes[cases.stem].append([status != case["expect"]])
    table = Table("Behaviour")
    for kind, posts in outcomes.items():
        checks = [fault for faults in posts for fault in faults]
        shares = {
            "Posts right": sum(not any(faults) for faults in posts) / len(posts),
            "Checks right": checks.count(False) / len(checks),
        }
        cells = {key: percent(share) for key, share in shares.items()}
        table.add({"Kind": kind, "Posts": str(len(posts))} | cells, shares)
    return table


def _faults(doc: Doc, gold: Doc) -> list[bool]:
    """A check for each true event, one for each stray report, and one for a post with neither."""
    events = all_events(gold)
    wrong = [_status(doc, e.start_char, e.end_char) != STATUSES[e.label_] for e in events]
    stray = [
        True for start, end in reports(doc) if not any(overlaps(e, start, end) for e in events)
    ]
    return wrong + stray or [False]


def _status(doc: Doc, start: int, end: int) -> str:
    labels = [event.label_ for event in all_events(doc) if overlaps(event, start, end)]
    return STATUSES[ADE if ADE in labels else labels[0]] if labels else NO_EVENT
