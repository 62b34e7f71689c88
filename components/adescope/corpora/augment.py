"""Turns a post's reported events into denied or speculated ones, by putting in cue words."""

import random
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..annotations import (
    ADE,
    FILTERED,
    NEGATION,
    OVERLAPPING,
    REASONS,
    SPECULATION,
    cued_span,
    group,
    labelled,
)
from ..pipeline.lexicon import fold
from .catalogue import read_split, write_train_split
from .gold import SOURCE
from .rewrite import Change, rewrite

REACH = 6  # tokens from an event back to its verb
_CLASSES = {NEGATION: "N", SPECULATION: "S"}
_VERBS = [
    ("make", "makes", "made", "making"),
    ("give", "gives", "gave", "giving"),
    ("cause", "causes", "caused", "causing"),
    ("have", "has", "had", "having"),
    ("get", "gets", "got", "getting"),
    ("feel", "feels", "felt", "feeling"),
    ("keep", "keeps", "kept", "keeping"),
    ("leave", "leaves", "left", "leaving"),
    ("put", "puts", "put", "putting"),
    ("turn", "turns", "turned", "turning"),
]
_FORMS = {
    word: (form, verb[0])
    for verb in _VERBS
    for form, word in zip(("base", "third", "past", "ing"), verb, strict=True)
}
_BE = {"am", "im", "is", "are", "was", "were"}
_AUXILIARIES = {"ive", "have", "has", "can", "will", "would"}
_DETERMINERS = {"a", "an", "the", "my", "this", "these", "your", "his", "her"}
_FILLERS = {"so", "really", "very", "bad", "severe", "#", *_DETERMINERS}
_NEGATIVE = {"no", "not", "never", "cant", "cannot", "couldnt", "dont", "didnt", "doesnt", "wont"}
_LIST_JOINERS = {",", "and", "or", "&", "/", "+", *_FILLERS}
_MODALS = ("might", "may", "could", "can", "will probably", "could possibly")
_CUES = {
    NEGATION: {
        "base": ("don't", "do not", "never", "no longer"),
        "third": ("doesn't", "does not", "won't"),
        "past": ("didn't", "did not"),
        "ing": ("not", "no longer"),
        "noun": ("no", "no", "no more", "zero", "not a hint of"),
        "phrase": ("never had", "didn't get", "without"),
    },
    SPECULATION: {
        **dict.fromkeys(("base", "third", "past"), _MODALS),
        "ing": ("maybe", "possibly", "supposedly", "perhaps"),
        "noun": ("possible", "risk of", "maybe", "potential", "possibly"),
        "phrase": ("worried about", "scared of", "maybe"),
    },
}


class _Edit(NamedTuple):
    """A cue goes before the token at `start` and reaches to `end`."""

    start: int
    end: int
    form: str
    word: str


def augment(converted: Path, name: str, seed: int = 0) -> str:
    """Write variants of a corpus's training posts as the corpus NAME_augmented."""
    rng, posts = random.Random(seed), read_split(converted, name, "train")
    made = [doc for post in posts for kind in REASONS if (doc := variant(post, kind, rng))]
    count = write_train_split(converted, f"{name}_augmented", made)
    return f"{name}_augmented: {count} variants of the {len(posts)} training posts of {name}."


def variant(gold: Doc, kind: str, rng: random.Random) -> Doc | None:
    """The post with all its events in a scope. None if it reports none, or a denial would
    make a double negative ("no can't sleep")."""
    edits: list[_Edit] = []
    for event in labelled(gold.ents, ADE):
        free = edits[-1].end if edits else 0
        if edits and all(fold(token.text) in _LIST_JOINERS for token in gold[free : event.start]):
            edits[-1] = edits[-1]._replace(end=event.end)
        else:
            edits.append(_edit(event, free))
    words = {fold(token.text) for edit in edits for token in gold[edit.start : edit.end]}
    if not edits or (kind == NEGATION and words & _NEGATIVE):
        return None
    changes = [Change(token.text) for token in gold]
    for edit in edits:
        changes[edit.start] = Change(edit.word, rng.choice(_CUES[kind][edit.form]))
    doc, places = rewrite(gold, changes)
    scopes = [doc[places[edit.start] - 1 : places[edit.end - 1] + 1] for edit in edits]
    doc.spans[kind] = group(doc, kind) + [cued_span(s, kind.upper(), s[:1]) for s in scopes]
    events = labelled(doc.ents, ADE)
    removed = [cued_span(event, REASONS[kind], None) for event in events]
    doc.spans[FILTERED] = group(doc, FILTERED) + removed
    doc.set_ents([], outside=events, default="unmodified")
    doc.spans.pop(OVERLAPPING, None)
    doc.cats = {_CLASSES[kind]: 1.0}
    doc.user_data[SOURCE] = gold.text
    return doc


def _edit(event: Span, free: int) -> _Edit:
    """At the nearest verb that leads to the event in its clause; else before the event itself."""
    doc = event.doc
    for i in range(event.start, max(event.start - REACH, free) - 1, -1):
        word = fold(doc[i].text)
        if word in _FORMS:
            form, base = _FORMS[word]
            if i and fold(doc[i - 1].text) in _AUXILIARIES:  # like -ing, it takes an adverb
                form = "ing"
            return _Edit(i, event.end, form, doc[i].text if form == "ing" else base)
        if word in _BE | _AUXILIARIES and i < event.start:
            return _Edit(i + 1, event.end, "ing", doc[i + 1].text)
        if not word.isalnum() and word != "#":
            break
    start = event.start
    while start > free and doc[start - 1].lower_ in _FILLERS:
        start -= 1
    form = "phrase" if doc[start].lower_ in _DETERMINERS else "noun"
    return _Edit(start, event.end, form, doc[start].text)
