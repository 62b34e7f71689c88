"""The report as one HTML page that needs nothing else."""

import base64
import hashlib
import json
from pathlib import Path
from string import Template
from typing import Any

from .pairs import COLUMNS, NO_DRUG, Pair
from .reports import Report


def render_page(reports: list[Report], pairs: list[Pair]) -> str:
    """Posts travel as JSON, and the script only ever writes them as text."""
    summary = {
        "posts": len(reports) + sum(report.copies for report in reports),
        "distinct": len(reports),
        "reporting": sum(any(e.status == "affirmed" for e in r.events) for r in reports),
        "noDrug": NO_DRUG,
        "columns": COLUMNS,
        "pairs": [pair.row() for pair in pairs],
    }
    details = {
        "posts": {i: (r.id, r.text, r.marks, r.copies) for i, r in enumerate(reports) if r.events},
        "byPair": [[list(posts.items()) for posts in pair.posts.values()] for pair in pairs],
    }
    script = _asset("page.js")
    return Template(_asset("page.html")).substitute(
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        summary=_embedded(summary),
        details=_embedded(details),
        empty=""
        if pairs
        else f"No events were found in the {summary['posts']:,} posts of this file.",
    )


def _embedded(value: Any) -> str:
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
