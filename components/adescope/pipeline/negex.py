"""NegEx (Chapman et al. 2001) for informal text: a cue reaches to the end of its clause.

It reads the text itself, so it needs neither sentence boundaries nor a particular tokenizer.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from ..caching import WordCache
from .lexicon import WORD, Lexicon, fold

MAX_REACH = 25  # words
MAX_LIST_ITEM = 4  # words
_JOINERS = {"", "-", "/", "&", "+", "#", "%", "*", '"', "“", "”", ","}
_CONJUNCTIONS = {"or", "nor", "and", "&"}
_BEFORE_ANSWER = {":", "-", "–", "—", "=", "?", "??", "???"}
_OPEN_NO_SCOPE = {"pseudo", "terminator"}
_CHUNK = re.compile(r"[\r\n]|\S+")  # no word reaches over white space
CHUNK_WORDS = WordCache(lambda chunk: [fold(match[0]) for match in WORD.finditer(chunk)])

Offsets = tuple[int, int]


def find_scopes(text: str, lexicon: Lexicon) -> Iterator[tuple[Offsets, Offsets]]:
    """The character offsets of each scope, cue included, and of its cue."""
    words = _words(text)
    matches = list(lexicon.matches(words))
    if all(roles <= _OPEN_NO_SCOPE for _, _, roles in matches):
        return
    places = list(WORD.finditer(text))
    terminators = [(start, end) for start, end, roles in matches if "terminator" in roles]
    clauses = _Clauses(text, places, words, terminators)
    for start, end, roles in matches:
        first, last = clauses.scope(start, end, roles)
        while first < start and not words[first][:1].isalnum():
            first += 1
        while last > end and not words[last - 1][:1].isalnum():
            last -= 1
        if (first, last) != (start, end):
            yield (
                (places[first].start(), places[last - 1].end()),
                (places[start].start(), places[end - 1].end()),
            )


def find_pseudo_cues(text: str, lexicon: Lexicon) -> Iterator[Offsets]:
    pseudo = [match for match in lexicon.matches(_words(text)) if "pseudo" in match[2]]
    places = list(WORD.finditer(text)) if pseudo else []
    for start, end, _ in pseudo:
        yield places[start].start(), places[end - 1].end()


@lru_cache(maxsize=1)  # one kind of scope follows another on the same text
def _words(text: str) -> list[str]:
    return [word for chunk in _CHUNK.findall(text) for word in CHUNK_WORDS[chunk]]


class _Clauses:
    def __init__(
        self, text: str, places: list[re.Match[str]], words: list[str], terminators: list[Offsets]
    ) -> None:
        self.text = text
        self.places = places
        self.words = words
        self.terminator_starts = {start for start, _ in terminators}
        self.terminator_ends = {end for _, end in terminators}

    def scope(self, start: int, end: int, roles: set[str]) -> Offsets:
        """The words that a phrase with these roles covers."""
        first, last = start, end
        asks = "opening" in roles or ("question" in roles and self._in_question(end))
        if "preceding" in roles or (asks and self._starts_clause(start)):
            last = self._clause_end(end)
        elif "next_word" in roles and not self._is_break(end):
            last = end + 1
        if "following" in roles:
            first = self._clause_start(start)
        elif "previous_word" in roles:
            first = max(self._clause_start(start), start - 1 - (self.words[start - 1] == "-"))
        elif "answer" in roles and start and self._answers(start, end):
            first = self._clause_start(start - 1)
        return first, last

    def _is_break(self, i: int) -> bool:
        """Punctuation, an emoji, a line break or an end of the text."""
        if not 0 <= i < len(self.words):
            return True
        word = self.words[i]
        if word == "-":  # a dash, not a hyphen
            return self.text[self.places[i].end() : self.places[i].end() + 1].isspace()
        return not word[:1].isalnum() and word not in _JOINERS

    def _starts_clause(self, i: int) -> bool:
        return self._is_break(i - 1) or self.words[i - 1] == "," or i in self.terminator_ends

    def _answers(self, start: int, end: int) -> bool:
        closed = self._is_break(end) or self.words[end] == "," or end in self.terminator_starts
        return closed and self.words[start - 1] in _BEFORE_ANSWER

    def _in_question(self, start: int) -> bool:
        words = self.words[start : start + 2 * MAX_REACH]
        return next((word[0] for word in words if word and word[0] in ".!?\r\n"), "") == "?"

    def _clause_start(self, end: int) -> int:
        return next(
            (i for i in range(end, end - MAX_REACH, -1) if self._starts_clause(i)), end - MAX_REACH
        )

    def _clause_end(self, start: int) -> int:
        in_list = False
        for i in range(start, start + MAX_REACH):
            # A terminator right after the cue is part of its clause: "if it makes me ..."
            if self._is_break(i) or (i in self.terminator_starts and i > start):
                return i
            if self.words[i] == ",":
                if i == start or not self._list_goes_on(i + 1, in_list):
                    return i
                in_list = True
        return start + MAX_REACH

    def _list_goes_on(self, start: int, in_list: bool) -> bool:
        """Whether a list item follows a comma: "no rash, itch or hives"."""
        for i in range(start, start + MAX_LIST_ITEM + 1):
            if self._is_break(i) or i in self.terminator_starts:
                return in_list
            if self.words[i] == "," or self.words[i] in _CONJUNCTIONS:
                return in_list or i > start or self.words[i] in ("or", "nor")
        return False
