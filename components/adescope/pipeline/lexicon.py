"""The phrases that the scope rules look for: negspacy's, ours (in `cues/`) and the user's."""

import html
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from negspacy.termsets import termset

from ..annotations import NEGATION
from ..errors import AdescopeError
from ..tokenizer import APOSTROPHES, TOKEN

ROLES = (
    "preceding",  # reaches forward through its clause
    "following",  # reaches back through its clause
    "next_word",  # reaches one word forward: "can't sleep"
    "previous_word",  # reaches one word back: "pain free"
    "opening",  # reaches forward from the start of a clause: "does it cause ..."
    "question",  # the same, if a question mark ends the sentence
    "answer",  # ends a clause and answers what stands before it: "nausea: none"
    "pseudo",  # holds a cue but opens no scope: "not only"
    "terminator",  # ends a scope: "but"
)
_NEGSPACY_ROLES = {
    "preceding_negations": "preceding",
    "following_negations": "following",
    "pseudo_negations": "pseudo",
    "termination": "terminator",
}

WORD = re.compile(rf"[\r\n]|{TOKEN.pattern}")
_IGNORED = str.maketrans("", "", APOSTROPHES + "\u00ad\u200b\u200c\u200d\u2060\ufeff")

Phrase = tuple[str, ...]


def fold(word: str) -> str:
    """Ignore letter case and apostrophes, be they straight, curly or HTML escapes."""
    return html.unescape(word).lower().translate(_IGNORED)


def _phrase(text: str) -> Phrase:
    return tuple(fold(match[0]) for match in WORD.finditer(text))


def negspacy_cues() -> dict[str, list[str]]:
    """NegEx's terms, as negspacy has them."""
    terms = termset("en_clinical").get_patterns()
    return {role: list(terms[key]) for key, role in _NEGSPACY_ROLES.items()}


class Lexicon:
    """Phrases with their roles. A later source overrules what earlier ones say of a phrase."""

    def __init__(self, kind: str, extra: dict[str, list[str]], builtin: bool = True) -> None:
        negex = negspacy_cues() if kind == NEGATION else {}
        sources = [negex, _read("shared"), _read(kind), extra] if builtin else [extra]
        self._roles: dict[Phrase, set[str]] = {}
        for source in sources:
            self._roles.update(_roles_by_phrase(source))
        self._longest = {phrase[0]: len(phrase) for phrase in sorted(self._roles, key=len)}

    def matches(self, words: list[str]) -> Iterator[tuple[int, int, set[str]]]:
        """The start, end and roles of each phrase, leftmost and longest first."""
        free = 0
        for start, word in enumerate(words):
            if word in self._longest and start >= free:
                for end in range(min(start + self._longest[word], len(words)), start, -1):
                    if roles := self._roles.get(tuple(words[start:end])):
                        yield start, end, roles
                        free = end
                        break


def _roles_by_phrase(source: dict[str, list[str]]) -> dict[Phrase, set[str]]:
    roles: dict[Phrase, set[str]] = {}
    for role, phrases in source.items():
        if role not in ROLES:
            raise AdescopeError(f"Unknown role {role!r} in cues. The roles: {', '.join(ROLES)}.")
        if isinstance(phrases, str) or not all(isinstance(p, str) and p.strip() for p in phrases):
            raise AdescopeError(f"The {role!r} cues must be a list of phrases: {phrases!r}")
        for phrase in phrases:
            roles.setdefault(_phrase(phrase), set()).add(role)
    return roles


def names_a_harm(text: str) -> bool:
    """Whether words name something unwanted ("swelling"), not something missed ("appetite")."""
    return bool(_harm().fullmatch(" ".join(_phrase(text.replace("-", " ")))))


@cache
def _harm() -> re.Pattern[str]:
    words = {key: "|".join(patterns) for key, patterns in _read("harms").items()}
    return re.compile(rf"(?!(?:{words['unless_after']})\b)(?:\w+ ){{0,2}}(?:{words['harms']})s?")


def _read(name: str) -> Any:
    return json.loads((Path(__file__).parent / "cues" / f"{name}.json").read_text("utf-8"))
