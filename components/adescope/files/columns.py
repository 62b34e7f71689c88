"""Finds the text, the id and the columns to carry along among a file's column names."""

from dataclasses import dataclass
from typing import NamedTuple

from ..errors import AdescopeError

TEXT_NAMES = ("text", "full_text", "tweet", "post", "body", "selftext", "review")
ID_NAMES = ("id_str", "id", "tweet_id", "post_id")  # the first that exists


class Positions(NamedTuple):
    text: int
    id: int | None
    kept: dict[str, int]  # of those that exist


@dataclass(frozen=True)
class Columns:
    """The names that the user gave. None stands for the usual ones, and an empty id for none."""

    text: str | None = None
    id: str | None = None
    keep: tuple[str, ...] = ()

    @property
    def given(self) -> list[str]:
        return [name for name in (self.text, self.id, *self.keep) if name]

    def fit(self, names: list[str]) -> int:
        return 1 + bool(self._ids(names)) if self._texts(names) else 0

    def locate(self, names: list[str]) -> Positions:
        texts, ids = self._texts(names), self._ids(names)
        if len(texts) != 1:
            raise _unknown("text", self.text, texts, names)
        if len(ids) > 1 or (self.id and not ids):
            raise _unknown("id", self.id, ids, names)
        kept = {name: found[0] for name in self.keep if (found := positions(names, name))}
        return Positions(texts[0], ids[0] if ids else None, kept)

    def _texts(self, names: list[str]) -> list[int]:
        return positions(names, self.text) if self.text else positions(names, *TEXT_NAMES)

    def _ids(self, names: list[str]) -> list[int]:
        candidates = ID_NAMES if self.id is None else filter(None, [self.id])
        return next((found for name in candidates if (found := positions(names, name))), [])


def positions(names: list[str], *wanted: str) -> list[int]:
    """In any letter case, and with or without spaces, dashes and underscores."""

    def fold(name: str) -> str:
        return "".join(name.lower().replace("_", " ").replace("-", " ").split())

    exact = [i for i, name in enumerate(names) if (name,) == wanted]
    return exact or [i for i, name in enumerate(names) if fold(name) in map(fold, wanted)]


def listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:50])


def _unknown(role: str, given: str | None, found: list[int], names: list[str]) -> AdescopeError:
    count = "more than one" if found else "no"
    column = f"column {given!r}" if given else f"{role} column"
    return AdescopeError(f"{count} {column} among {listed(names)}. Name one with --{role}-column.")
