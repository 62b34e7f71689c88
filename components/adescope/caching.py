"""A cache for work on words, whose memory no input can blow up."""

from collections.abc import Callable
from typing import TypeVar

MAX_WORDS, MAX_CHARS = 30_000, 64

Value = TypeVar("Value")


class WordCache(dict[str, Value]):
    """Index it with a word. It keeps no long one, and starts afresh when it is full."""

    def __init__(self, work: Callable[[str], Value]) -> None:
        self.work = work

    def __missing__(self, word: str) -> Value:
        value = self.work(word)
        if len(self) >= MAX_WORDS:
            self.clear()
        if len(word) <= MAX_CHARS:
            self[word] = value
        return value
