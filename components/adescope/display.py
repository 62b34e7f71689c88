"""A post's drugs, events and scopes, drawn with displaCy."""

from spacy import displacy
from spacy.tokens import Doc

from .annotations import FILTERED, NEGATION, SPECULATION, group

COLOURS = {
    "DRUG": "#8ecae6",
    "ADE": "#ff8a80",
    "NEGATED": "#a5d6a7",
    "NEGATION": "#dcedc8",
    "SPECULATED": "#ffcc66",
    "SPECULATION": "#fff0c2",
}


def render(doc: Doc, *, page: bool = False) -> str:
    """HTML for a processed post: a fragment, or a whole page."""
    spans = [*doc.ents, *group(doc, FILTERED), *group(doc, NEGATION), *group(doc, SPECULATION)]
    post = {
        "text": doc.text,
        "tokens": [token.text for token in doc],
        "spans": [{"start_token": s.start, "end_token": s.end, "label": s.label_} for s in spans],
    }
    options = {"colors": COLOURS}
    return displacy.render(post, "span", page=page, jupyter=False, options=options, manual=True)
