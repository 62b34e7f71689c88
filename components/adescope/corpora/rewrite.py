"""Changes the words of a gold document and keeps its labels in place."""

from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..annotations import cued_span, get_cue


class Change(NamedTuple):
    """A token's new spelling, and the words to put before it."""

    word: str
    before: str = ""


def rewrite(gold: Doc, changes: list[Change], ending: str = "") -> tuple[Doc, list[int]]:
    """The new document, and each token's position in it. What goes before a token is one token."""
    words, spaces, places = [], [], []
    for token, (word, before) in zip(gold, changes, strict=True):
        if before:
            words.append(before)
            spaces.append(before != "#")
        places.append(len(words))
        words.append(word)
        spaces.append(bool(token.whitespace_))
    if ending:
        spaces[-1] = spaces[-1] or ending[0].isalpha()
        words.append(ending)
        spaces.append(False)
    doc = Doc(gold.vocab, words=words, spaces=spaces)

    def move(span: Span) -> Span:
        cue = get_cue(span)
        moved = Span(doc, places[span.start], places[span.end - 1] + 1, kb_id=span.kb_id)
        return cued_span(moved, span.label_, cue and move(cue))

    unknown = [move(gold[token.i : token.i + 1]) for token in gold if token.ent_iob_ == ""]
    doc.set_ents([move(entity) for entity in gold.ents], missing=unknown)
    for key, spans in gold.spans.items():
        doc.spans[key] = [move(span) for span in spans]
    doc.cats = dict(gold.cats)
    return doc, places
