"""Counts each pair of a drug and an event."""

import json
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from .reports import Report
from .signals import Disproportionality, disproportionality

NO_DRUG = "(drug not identified)"
COUNTS = {"affirmed": "reported", "negated": "denied", "speculated": "speculated"}
COLUMNS = [
    *("drug", "event", "code", *COUNTS.values(), "copies", "indication"),
    *(f"{name}{part}" for name in ("prr", "ror", "ic") for part in ("", "_low", "_high")),
    *("chi_squared", "signal"),
]


@dataclass
class Pair:
    drug: str
    event: str
    code: str | None
    # For each status: the reports' positions, each with where the event first stands in it.
    posts: dict[str, dict[int, int]] = field(default_factory=lambda: {s: {} for s in COUNTS})
    copies: int = 0
    statistics: Disproportionality | None = None

    @property
    def reported(self) -> int:
        return len(self.posts["affirmed"])

    @property
    def is_indication(self) -> bool:
        """Whether the drug is commonly taken for the event, so that posts name both anyway."""
        return (self.drug, self.event.lower()) in _indications()

    def row(self) -> list[Any]:
        """A value for each of COLUMNS."""
        row: list[Any] = [
            self.drug,
            self.event,
            self.code,
            *map(len, self.posts.values()),
            self.copies,
        ]
        row.append("yes" if self.is_indication else "no")
        if found := self.statistics:
            numbers = (*found.prr, *found.ror, *found.ic, found.chi_squared)
            row += [*(round(number, 3) for number in numbers), "yes" if found.signal else "no"]
        return row + [None] * (len(COLUMNS) - len(row))


@cache
def _indications() -> set[tuple[str, str]]:
    uses = json.loads(Path(__file__).with_name("indications.json").read_text("utf-8"))
    return {
        (drug, e) for events in uses for e in events.split("|") for drug in uses[events].split(", ")
    }


def count_pairs(reports: list[Report]) -> list[Pair]:
    """The most reported first; indications and events without a drug last."""
    pairs: dict[tuple[str, str, str | None], Pair] = {}
    for position, report in enumerate(reports):
        seen = set()
        for event in report.events:
            for drug in event.drugs or (NO_DRUG,):
                if (key := (drug, event.name, event.code)) not in pairs:
                    pairs[key] = Pair(*key)
                pairs[key].posts[event.status].setdefault(position, event.start)
                seen.add(key)
        for key in seen:
            pairs[key].copies += report.copies
    _add_statistics([pair for pair in pairs.values() if pair.drug != NO_DRUG])
    return sorted(pairs.values(), key=_rank)


def _rank(pair: Pair) -> tuple[Any, ...]:
    mentions = sum(map(len, pair.posts.values()))
    return (
        pair.drug == NO_DRUG,
        pair.is_indication,
        -pair.reported,
        -mentions,
        pair.drug,
        pair.event,
    )


def _add_statistics(pairs: list[Pair]) -> None:
    """The unit is a reported pair: a post that reports two events counts for each."""
    by_drug, by_event = Counter[str](), Counter[tuple[str, str | None]]()
    for pair in pairs:
        by_drug[pair.drug] += pair.reported
        by_event[pair.event, pair.code] += pair.reported
    total = by_drug.total()
    for pair in pairs:
        a = pair.reported
        b, c = by_drug[pair.drug] - a, by_event[pair.event, pair.code] - a
        pair.statistics = disproportionality(a, b, c, total - a - b - c)
