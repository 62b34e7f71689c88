"""Where adescope's results live on a `Doc`. Gold documents use the same places."""

from collections.abc import Iterable

from spacy.language import Language
from spacy.tokens import Doc, Span

from .errors import AdescopeError

FORMAT = 3  # of saved pipelines, which record it in their meta.json

# Entity labels
ADE = "ADE"
DRUG = "DRUG"

# Keys of `doc.spans`
NEGATION = "negation"
SPECULATION = "speculation"
FILTERED = "ade_filtered"
OVERLAPPING = "ade_overlapping"  # gold only: reported events that do not fit in `doc.ents`
UNLABELLED = "unlabelled"  # gold only: stretches in which the span's label was not marked
CAUSES = "causes"  # gold only: an event once for each responsible drug, with that drug as its cue

# The label that each kind of scope gives a filtered event. Where both apply, the first wins.
REASONS = {SPECULATION: "SPECULATED", NEGATION: "NEGATED"}


def prepare(nlp: Language) -> None:
    """What every component's factory does first."""
    if (saved := nlp.meta.setdefault("adescope_format", FORMAT)) > FORMAT:
        raise AdescopeError(
            f"The pipeline has format {saved}, and this adescope reads up to {FORMAT}. Upgrade it."
        )
    register_extensions()


def register_extensions() -> None:
    for name in ("score", "reported", "ingredient", "blamed", "concept", "code"):
        if not Span.has_extension(name):
            Span.set_extension(name, default=None)
    for name, getter in (("cue", get_cue), ("drugs", get_drugs)):
        if not Span.has_extension(name):
            Span.set_extension(name, getter=getter)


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


def get_drugs(event: Span) -> list[str] | None:
    """The ingredients of the mentions that the event is blamed on."""
    if event._.blamed is None:
        return None
    mentions = (event.doc.char_span(*offsets) for offsets in event._.blamed)
    names = [drug._.ingredient for drug in mentions if drug is not None and drug._.ingredient]
    return list(dict.fromkeys(part for name in names for part in name.split("/")))


def all_events(doc: Doc) -> list[Span]:
    """Reported, denied and speculated, in the order of the text."""
    return sorted(labelled(doc.ents, ADE) + group(doc, FILTERED), key=lambda span: span.start)


def group(doc: Doc, key: str) -> list[Span]:
    """The spans under a key of `doc.spans`; none if the key is missing."""
    return list(doc.spans[key]) if key in doc.spans else []


def labelled(spans: Iterable[Span], *labels: str) -> list[Span]:
    return [span for span in spans if span.label_ in labels]
