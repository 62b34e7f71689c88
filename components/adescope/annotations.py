"""Where adescope's results live on a `Doc`. Gold documents use the same places."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span

# Entity labels
ADE = "ADE"
DRUG = "DRUG"

# Keys of `doc.spans`
NEGATION = "negation"
SPECULATION = "speculation"
FILTERED = "ade_filtered"
OVERLAPPING = "ade_overlapping"  # gold only: reported events that do not fit in `doc.ents`
UNLABELLED = "unlabelled"  # gold only: stretches in which the span's label was not marked

# The label that each kind of scope gives a filtered event. Where both apply, the first wins.
REASONS = {SPECULATION: "SPECULATED", NEGATION: "NEGATED"}


def register_extensions() -> None:
    if not Span.has_extension("score"):
        Span.set_extension("score", default=None)
    if not Span.has_extension("cue"):
        Span.set_extension("cue", getter=get_cue)


def cued_span(span: Span, label: str, cue: Span | None) -> Span:
    """Copy a span, with a new label and its cue.

    The cue's offsets from the span's start are kept as the span's id, which every spaCy
    serialiser saves, `DocBin` without user data too.
    """
    place = ""
    if cue is not None:
        place = f"cue:{cue.start_char - span.start_char}:{cue.end_char - span.start_char}"
    return Span(span.doc, span.start, span.end, label=label, kb_id=span.kb_id, span_id=place)


def get_cue(span: Span) -> Span | None:
    if not span.id_.startswith("cue:"):
        return None
    start, end = (span.start_char + int(offset) for offset in span.id_.split(":")[1:])
    return span.doc.char_span(start, end, alignment_mode="expand")


def group(doc: Doc, key: str) -> list[Span]:
    """The spans under a key of `doc.spans`; none if the key is missing."""
    return list(doc.spans[key]) if key in doc.spans else []


def labelled(spans: Iterable[Span], *labels: str) -> list[Span]:
    return [span for span in spans if span.label_ in labels]
