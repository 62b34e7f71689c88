"""Runs a pipeline over posts, in memory that does not grow with their number."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import ADE, register_extensions
from ..errors import AdescopeError
from ..tokenizer import replace_surrogates
from .records import Post, Record, to_record
from .workers import map_in_processes

CHUNK_POSTS = 1024
CHUNK_CHARS = 200_000

Result = TypeVar("Result")


def extract(nlp: Language, posts: Iterable[Post], processes: int = 1) -> Iterator[Record]:
    """A record for each post, in order."""
    return process(nlp, posts, to_record, processes)


def process(
    nlp: Language, posts: Iterable[Post], read: Callable[[Post, Doc], Result], processes: int = 1
) -> Iterator[Result]:
    """`read` must not hold on to the `Doc`, whose words are freed after its chunk."""
    if not any(ADE in getattr(component, "labels", ()) for _, component in nlp.pipeline):
        raise AdescopeError(f"The model has no component that finds {ADE} entities.")
    work = partial(_process_chunk, nlp, read)
    faults: list[AdescopeError] = []
    posts = _until_fault(posts, faults)  # the posts before a bad row are still done
    if processes > 1:  # only results come back, which is quicker than `n_process` with its Docs
        yield from map_in_processes(work, _chunks(posts, CHUNK_POSTS // 2), processes)
    else:
        for chunk in _chunks(posts, CHUNK_POSTS):
            yield from work(chunk)
    if faults:
        raise faults[0]


def _process_chunk(
    nlp: Language, read: Callable[[Post, Doc], Result], chunk: list[Post]
) -> Iterator[Result]:
    register_extensions()
    with nlp.memory_zone():
        docs = nlp.pipe(replace_surrogates(post.text) for post in chunk)
        for doc, post in zip(docs, chunk, strict=True):
            yield read(post, doc)


def _chunks(posts: Iterable[Post], most: int) -> Iterator[list[Post]]:
    chunk, size = [], 0
    for post in posts:
        chunk.append(post)
        size += len(post.text)
        if len(chunk) == most or size >= CHUNK_CHARS:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _until_fault(posts: Iterable[Post], faults: list[AdescopeError]) -> Iterator[Post]:
    try:
        yield from posts
    except AdescopeError as fault:
        faults.append(fault)
