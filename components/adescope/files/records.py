"""A post, and the record that holds its drugs and events."""

import json
from collections.abc import Mapping
from datetime import date, time
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..annotations import ADE, DRUG, REASONS, all_events, get_cue, group, labelled
from ..tokenizer import replace_surrogates

KEYS = ("id", "text", "drugs", "events")
STATUSES = {ADE: "affirmed"} | {reason: reason.lower() for reason in sorted(REASONS.values())}

Record = dict[str, Any]


class Post(NamedTuple):
    id: str
    text: str
    kept: Mapping[str, Any] = {}  # other columns, carried to the output


def to_record(post: Post, doc: Doc) -> Record:
    def words(span: Span) -> str:
        return post.text[span.start_char : span.end_char]

    def offsets(span: Span) -> Record:
        return {"start": span.start_char, "end": span.end_char}

    def event(span: Span) -> Record:
        score, cue = span._.score, get_cue(span)
        scope = None if cue is None else scopes.get((span.label_, cue.start))
        return {
            "text": words(span),
            **offsets(span),
            "status": STATUSES[span.label_],
            "score": None if score is None else round(score, 4),
            "cue": None if cue is None else words(cue),
            "scope": offsets(scope) | {"cue": offsets(cue)} if scope and cue else None,
            "drugs": span._.drugs,
            "concept": span._.concept,
            "code": span._.code,
        }

    events = all_events(doc)
    scopes = {
        (reason, cue.start): scope
        for kind, reason in (REASONS.items() if events else ())
        for scope in group(doc, kind)
        if (cue := get_cue(scope))
    }
    drugs = [
        {"text": words(drug), **offsets(drug), "ingredient": drug._.ingredient}
        for drug in labelled(doc.ents, DRUG)
    ]
    found = {"drugs": drugs, "events": [event(span) for span in events]}
    return {"id": post.id, "text": post.text, **found, **post.kept}


def as_text(value: Any) -> str | None:
    """A cell's value as a person would read it."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, default=as_text) if isinstance(value, list | dict) else str(value)


def without_surrogates(value: Any) -> Any:
    """For formats that hold only valid Unicode."""
    return json.loads(replace_surrogates(json.dumps(value, ensure_ascii=False)))
