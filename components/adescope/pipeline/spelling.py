"""Finds the words that a misspelt one may stand for."""

from rapidfuzz import process
from rapidfuzz.distance import OSA

ONE_TYPO_FROM, TWO_TYPOS_FROM = 6, 9  # letters, in both words


def nearest_words(word: str, known: list[str]) -> list[str]:
    """All that are equally near; none if the nearest is too far for words of that length."""
    if any(map(str.isdigit, word)):  # vitamin B12 is no slip for vitamin B1
        return []
    matches = process.extract(
        word, known, scorer=OSA.distance, score_cutoff=_typos(word), limit=None
    )
    near = [
        (distance, other)
        for other, distance, _ in matches
        if distance <= _typos(other) and (distance < 2 or other[:2] == word[:2])
    ]
    return [other for distance, other in near if distance == near[0][0]]


def _typos(word: str) -> int:
    return (len(word) >= ONE_TYPO_FROM) + (len(word) >= TWO_TYPOS_FROM)
