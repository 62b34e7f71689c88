"""Finds the words that a misspelt one may stand for."""

from collections.abc import Iterable
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

ONE_TYPO_FROM, TWO_TYPOS_FROM = 6, 9  # letters, in both words


class Speller:
    def __init__(self, known: Iterable[str]) -> None:
        words = list(known)

        @cache
        def near_length(length: int) -> list[str]:
            return [word for word in words if abs(len(word) - length) <= _typos(len(word))]

        self._near_length = near_length

    def nearest(self, word: str) -> list[str]:
        """All that are equally near; none if the nearest is too far for words of that length."""
        typos = _typos(len(word))
        if not typos or any(map(str.isdigit, word)):  # vitamin B12 is no slip for vitamin B1
            return []
        matches = process.extract(
            word, self._near_length(len(word)), scorer=OSA.distance, score_cutoff=typos, limit=None
        )
        near = [
            (distance, other)
            for other, distance, _ in matches
            if distance <= _typos(len(other)) and (distance < 2 or other[:2] == word[:2])
        ]
        return [other for distance, other in near if distance == near[0][0]]


def _typos(length: int) -> int:
    return (length >= ONE_TYPO_FROM) + (length >= TWO_TYPOS_FROM)
