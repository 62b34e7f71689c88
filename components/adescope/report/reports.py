"""The distinct posts of a result file: a retweet or a copy is not another report."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import AdescopeError
from ..files.lines import describe
from ..files.records import STATUSES, Record
from ..files.results import read_records
from ..tokenizer import LINK

_RETWEET = re.compile(r"(\s*rt\s*@\w+\s*:?)+", re.IGNORECASE)
_LINK_OR_SPACE = re.compile(rf"{LINK}|\s+")

Mark = tuple[int, int, str]  # offsets, and what to highlight there


class Event(NamedTuple):
    name: str
    code: str | None
    status: str
    drugs: tuple[str, ...]
    start: int


@dataclass(slots=True)
class Report:
    is_retweet: bool
    id: str = ""
    text: str = ""  # kept only if there are events
    events: list[Event] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    copies: int = 0


def read_reports(path: Path) -> list[Report]:
    """Of a post's copies, the first that is no retweet stands for all."""
    reports: dict[bytes, Report] = {}
    for place, record in read_records(path):
        try:
            key, report = _copy_key(record["text"]), _report(record)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            cause = f"the key {error} is missing" if isinstance(error, KeyError) else error
            raise AdescopeError(
                f"{describe(path)}, {place}: not a result of adescope extract ({cause})."
            ) from None
        if earlier := reports.get(key):
            report = report if earlier.is_retweet and not report.is_retweet else earlier
            report.copies = earlier.copies + 1
        reports[key] = report
    return list(reports.values())


def _copy_key(text: str) -> bytes:
    retweet = _RETWEET.match(text)
    core = _LINK_OR_SPACE.sub("", text[retweet.end() if retweet else 0 :]).casefold()
    return hashlib.blake2b(core.encode(errors="surrogatepass"), digest_size=16).digest()


def _report(record: Record) -> Report:
    report = Report(bool(_RETWEET.match(record["text"])))
    if not record["events"]:
        return report
    report.id, report.text = str(record["id"]), record["text"]
    report.marks = [_mark(drug, "drug") for drug in record["drugs"]]
    # From a pipeline that attributes nothing, every drug in the post counts.
    named = [d.get("ingredient") or d["text"].lower() for d in record["drugs"]]
    for event in record["events"]:
        if (status := event["status"]) not in STATUSES.values():
            raise ValueError(f"unknown status {status!r}")
        drugs = named if event.get("drugs") is None else event["drugs"]
        parts = tuple(part for drug in drugs for part in drug.split("/"))
        name = event.get("concept") or f"“{' '.join(event['text'].lower().split())}”"
        code = event.get("code") and str(event["code"])
        report.events.append(Event(str(name), code, status, parts, int(event["start"])))
        report.marks.append(_mark(event, status))
        if scope := event.get("scope"):
            report.marks += [_mark(scope, f"{status}-scope"), _mark(scope["cue"], "cue")]
    return report


def _mark(span: dict[str, Any], kind: str) -> Mark:
    return int(span["start"]), int(span["end"]), kind
