"""From posts to the records that `adescope extract` writes."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations import (
    ADE,
    DRUG,
    FILTERED,
    REASONS,
    get_cue,
    group,
    labelled,
    register_extensions,
)
from ..errors import AdescopeError
from ..tokenizer import replace_surrogates
from .posts import Post

STATUSES = {ADE: "affirmed"} | {reason: reason.lower() for reason in sorted(REASONS.values())}
CHUNK_POSTS = 1024
CHUNK_CHARS = 200_000

Record = dict[str, Any]


def extract(nlp: Language, posts: Iterable[Post]) -> Iterator[Record]:
    """A record for each post, in order. Memory does not grow with their number."""
    if not any(ADE in getattr(component, "labels", ()) for _, component in nlp.pipeline):
        raise AdescopeError(f"The model has no component that finds {ADE} entities.")
    register_extensions()
    for chunk in _chunks(posts):
        with nlp.memory_zone():
            docs = nlp.pipe(replace_surrogates(post.text) for post in chunk)
            records = [_record(post, doc) for doc, post in zip(docs, chunk, strict=True)]
        yield from records


def _chunks(posts: Iterable[Post]) -> Iterator[list[Post]]:
    chunk, size = [], 0
    for post in posts:
        chunk.append(post)
        size += len(post.text)
        if len(chunk) == CHUNK_POSTS or size >= CHUNK_CHARS:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _record(post: Post, doc: Doc) -> Record:
    def words(span: Span) -> str:
        return post.text[span.start_char : span.end_char]

    def place(span: Span) -> Record:
        return {"text": words(span), "start": span.start_char, "end": span.end_char}

    def event(span: Span) -> Record:
        score, cue = span._.score, get_cue(span)
        return place(span) | {
            "status": STATUSES[span.label_],
            "score": None if score is None else round(score, 4),
            "cue": None if cue is None else words(cue),
        }

    entities = doc.ents
    events = sorted(labelled(entities, ADE) + group(doc, FILTERED), key=lambda span: span.start)
    return {
        "id": post.id,
        "text": post.text,
        "drugs": [place(drug) for drug in labelled(entities, DRUG)],
        "events": [event(span) for span in events],
    }
