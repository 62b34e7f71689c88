"""A labelled post in character offsets, and its gold `Doc`."""

import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple, cast

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..annotations import (
    ADE,
    CAUSES,
    DRUG,
    FILTERED,
    OVERLAPPING,
    REASONS,
    UNLABELLED,
    cued_span,
    labelled,
)
from ..pipeline.lexicon import Lexicon
from ..pipeline.negex import Offsets, find_scopes
from ..tokenizer import post_tokenizer

SOURCE, CORPUS = "source", "corpus"  # keys of `doc.user_data`

Dropped = Counter[str]  # what a converter left out, by reason


class Mark(NamedTuple):
    start: int
    end: int
    label: str  # ADE (reported), NEGATED, SPECULATED or DRUG; for a scope, its kind
    cue: Offsets | None = None
    code: str = ""  # a MedDRA code, a concept or an ingredient; it becomes the span's `kb_id`


@dataclass
class GoldPost:
    text: str
    split: str
    entities: list[Mark] = field(default_factory=list)
    scopes: dict[str, list[Mark]] = field(default_factory=dict)  # a missing kind is unknown
    unlabelled: list[Mark] = field(default_factory=list)
    causes: list[Mark] | None = None  # events, each with a responsible drug as its cue
    post_class: str | None = None
    source: str | None = None  # the text that an artificial sample was made from

    def without(self, *labels: str) -> "GoldPost":
        """Record that the corpus does not mark these labels."""
        self.unlabelled += [Mark(0, len(self.text), label) for label in labels]
        return self

    def reported_only(self) -> "GoldPost":
        """Record that denied and speculated events are unmarked: any scope may hold one."""
        for kind, reason in REASONS.items():
            scopes = find_scopes(self.text, _lexicon(kind))
            self.unlabelled += [Mark(*scope, reason) for scope, _ in scopes]
        return self


def split_by_key(key: str, dev: float, test: float = 0.0) -> str:
    """A stable split for corpora that come without one."""
    draw = zlib.crc32(key.encode(errors="replace")) / 2**32
    return "dev" if draw < dev else "test" if draw < dev + test else "train"


def to_doc(post: GoldPost) -> Doc:
    """The `Doc` that a faultless pipeline would give. Tokens are cut to fit the gold offsets."""
    scopes = [scope for marks in post.scopes.values() for scope in marks]
    cues = [Mark(*scope.cue, "") for scope in scopes if scope.cue]
    doc = _tokenize(post.text, [_trim(post.text, mark) for mark in post.entities + scopes + cues])

    def span(mark: Mark) -> Span:
        start, end, label, _, code = _trim(post.text, mark)
        return cast(Span, doc.char_span(start, end, label, code, alignment_mode="expand"))

    def spans(marks: Iterable[Mark]) -> list[Span]:
        return [
            cued_span(span(mark), mark.label.upper(), mark.cue and span(Mark(*mark.cue, "")))
            for mark in {mark[:4]: mark for mark in marks}.values()
            if post.text[mark.start : mark.end].strip()
        ]

    entities = spans(post.entities)
    events = filter_spans(labelled(entities, ADE))
    taken = {token.i for event in events for token in event}
    drugs = [drug for drug in labelled(entities, DRUG) if taken.isdisjoint(t.i for t in drug)]
    doc.set_ents(events + filter_spans(drugs))
    groups = {
        OVERLAPPING: [event for event in labelled(entities, ADE) if event not in events],
        FILTERED: labelled(entities, *REASONS.values()),
        UNLABELLED: spans(post.unlabelled),
    }
    doc.spans.update({key: group for key, group in groups.items() if group})
    for kind, marks in post.scopes.items():
        doc.spans[kind] = spans(marks)
    if post.causes is not None:
        doc.spans[CAUSES] = spans(post.causes)
    if post.post_class:
        doc.cats[post.post_class] = 1.0
    if post.source:
        doc.user_data[SOURCE] = post.source
    return doc


def _trim(text: str, mark: Mark) -> Mark:
    words = text[mark.start : mark.end]
    start = mark.end - len(words.lstrip())
    return mark._replace(start=start, end=start + len(words.strip()))


def _tokenize(text: str, marks: list[Mark]) -> Doc:
    cuts = {offset for mark in marks for offset in (mark.start, mark.end)}
    words, spaces = [], []
    for token in english().make_doc(text):
        inner = [i for i in range(1, len(token)) if token.idx + i in cuts]
        words += [token.text[start:end] for start, end in pairwise([0, *inner, len(token)])]
        spaces += [False] * len(inner) + [bool(token.whitespace_)]
    return Doc(english().vocab, words=words, spaces=spaces)


@cache
def english() -> Language:
    nlp = spacy.blank("en")
    nlp.tokenizer = post_tokenizer(nlp)
    return nlp


@cache
def _lexicon(kind: str) -> Lexicon:
    return Lexicon(kind, {})
