"""Runs a pipeline over posts, in memory that does not grow with their number."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import ADE, register_extensions
from ..errors import AdescopeError
from ..tokenizer import replace_surrogates
from .records import Post, Record, to_record

CHUNK_POSTS = 1024
CHUNK_CHARS = 200_000

Result = TypeVar("Result")


def extract(nlp: Language, posts: Iterable[Post]) -> Iterator[Record]:
    """A record for each post, in order."""
    return process(nlp, posts, to_record)


def process(
    nlp: Language, posts: Iterable[Post], read: Callable[[Post, Doc], Result]
) -> Iterator[Result]:
    """`read` must not hold on to the `Doc`, whose words are freed after its chunk."""
    if not any(ADE in getattr(component, "labels", ()) for _, component in nlp.pipeline):
        raise AdescopeError(f"The model has no component that finds {ADE} entities.")
    register_extensions()
    for chunk in _chunks(posts):
        with nlp.memory_zone():
            docs = nlp.pipe(replace_surrogates(post.text) for post in chunk)
            results = [read(post, doc) for doc, post in zip(docs, chunk, strict=True)]
        yield from results


def _chunks(posts: Iterable[Post]) -> Iterator[list[Post]]:
    chunk, size = [], 0
    try:
        for post in posts:
            chunk.append(post)
            size += len(post.text)
            if len(chunk) == CHUNK_POSTS or size >= CHUNK_CHARS:
                yield chunk
                chunk, size = [], 0
    except AdescopeError:
        yield chunk  # the posts before a bad row are still done
        raise
    yield chunk
