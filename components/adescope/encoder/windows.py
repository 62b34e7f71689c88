"""The text that an encoder reads: tidied words, in windows that it cannot overflow."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator

from spacy.attrs import ORTH
from spacy.tokens import Doc, Span

from ..caching import WordCache
from ..tokenizer import APOSTROPHES, HANDLE, LINK

# A wordpiece covers at least one byte, so a window fits an encoder with 512 positions.
WINDOW_BYTES = 500
WORD_CHARS = 40
OVERLAP_WORDS = 12

_PLAIN_QUOTES = str.maketrans(dict.fromkeys(APOSTROPHES, "'") | dict.fromkeys("“”", '"'))
_STRETCH = re.compile(r"(\D)\1{3,}")


def tidy(word: str) -> str:
    """One token as the encoder sees it."""
    if word.isspace():
        return "." if "\n" in word or "\r" in word else " "
    if re.fullmatch(HANDLE, word):
        return "@user"
    if re.fullmatch(LINK, word):
        return "http"
    word = unicodedata.normalize("NFKC", html.unescape(word).translate(_PLAIN_QUOTES))
    word = "".join(char for char in word if char.isprintable())
    return _STRETCH.sub(r"\1\1\1", word)[:WORD_CHARS] or " "


TIDIED = WordCache(tidy)


def tidy_words(doc: Doc) -> list[str]:
    strings = doc.vocab.strings
    return [TIDIED[strings[word]] for word in doc.to_array(ORTH).tolist()]


def windows(words: list[str]) -> Iterator[slice]:
    """Cover the words with windows, cut between sentences or else overlapping."""
    if words and len(" ".join(words).encode()) < WINDOW_BYTES:
        yield slice(0, len(words))
        return
    start = 0
    while start < len(words):
        end = _reach(words, start)
        if end == len(words):
            yield slice(start, end)
            return
        middle = (start + end) // 2
        stop = next((i for i in range(end, middle, -1) if words[i - 1][0] in ".!?"), None)
        yield slice(start, stop or end)
        start = stop or max(end - OVERLAP_WORDS, middle + 1)


def _reach(words: list[str], start: int) -> int:
    size = 0
    for i in range(start, len(words)):
        size += len(words[i].encode()) + 1
        if size > WINDOW_BYTES:
            return i
    return len(words)


# Registered by its entry point alone: the registry for it comes with spacy-transformers.
def make_window_getter() -> Callable[[list[Doc]], list[list[Span]]]:
    return get_windows


def get_windows(docs: list[Doc]) -> list[list[Span]]:
    """Spans for spacy-transformers, on tidied copies that keep each token's position."""
    spans = []
    for doc in docs:
        words = tidy_words(doc)
        copy = Doc(doc.vocab, words=words)
        spans.append([copy[window] for window in windows(words)])
    return spans
