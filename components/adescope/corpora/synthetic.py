"""The model-written posts in `corpus/posts`, whose labels are inline markup."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..annotations import ADE, DRUG, NEGATION, REASONS, SPECULATION
from ..errors import AdescopeError
from .gold import Dropped, GoldPost, Mark, split_by_key

DRUG_CLASS = "class"  # in place of an ingredient, for "my meds" or "an SSRI"
_KINDS = {"neg": NEGATION, "spec": SPECULATION}
_MARKUP = re.compile(
    r"\[(?P<words>[^\[\]<>]+)\]\((?P<label>ADE|DRUG|SYM)"
    r"(?::(?P<name>[^()>]*))?(?:>(?P<causes>\d{1,3}(?:,\d{1,3})*))?\)"
    r"|<(?P<open>neg|spec|c)>|</(?P<close>neg|spec|c)>"
    r"|(?P<plain>[^\[\]<>]+)|(?P<stray>.)"
)


def read_synthetic(folder: Path, dropped: Dropped) -> Iterator[GoldPost]:
    for path in sorted(folder.glob("*.txt")):
        group = ""  # in contrasts*.txt, the first post since an empty line
        for number, line in enumerate(path.read_text("utf-8-sig").split("\n"), 1):
            group = group if group and line.strip() and path.match("contrasts*") else line.strip()
            try:
                if line.strip():
                    yield parse_markup(line.strip(), split_by_key(group, dev=0.05))
            except AdescopeError as error:
                raise AdescopeError(f"{path}, line {number}: {error}") from None


def parse_markup(line: str, split: str = "train") -> GoldPost:
    post = GoldPost("", split, scopes={kind: [] for kind in _KINDS.values()})
    opened: list[Mark] = []
    links: list[tuple[Mark, int]] = []
    for part in _MARKUP.finditer(line):
        here = len(post.text)
        post.text += part["plain"] or part["words"] or ""
        if part["label"] in (ADE, DRUG):
            kinds = {_KINDS.get(tag.label) for tag in opened if part["label"] == ADE}
            label = next((REASONS[kind] for kind in REASONS if kind in kinds), part["label"])
            post.entities.append(Mark(here, len(post.text), label, code=part["name"] or ""))
            links += [(post.entities[-1], int(n)) for n in re.findall(r"\d+", part["causes"] or "")]
        elif part["open"]:
            opened.append(Mark(here, here, part["open"]))
        elif part["close"]:
            if not opened or opened[-1].label != part["close"]:
                raise AdescopeError(f"{part[0]} closes nothing.")
            _close(opened.pop()._replace(end=here), opened, post)
        elif part["stray"]:
            raise AdescopeError(f"{part[0]!r} at column {part.start() + 1} is not valid markup.")
    if opened:
        raise AdescopeError(f"<{opened[-1].label}> is never closed.")
    post.causes = list(_causes(links, [mark for mark in post.entities if mark.label == DRUG]))
    return post


def _causes(links: list[tuple[Mark, int]], drugs: list[Mark]) -> Iterator[Mark]:
    """Every mention of a responsible ingredient counts, not only the numbered one."""
    for event, number in links:
        if not 1 <= number <= len(drugs):
            raise AdescopeError(f"there is no drug number {number}.")
        named = drugs[number - 1]
        for drug in drugs:
            if drug == named or drug.code == named.code != DRUG_CLASS:
                yield Mark(event.start, event.end, ADE, (drug.start, drug.end))


def _close(tag: Mark, opened: list[Mark], post: GoldPost) -> None:
    if not post.text[tag.start : tag.end].strip():
        raise AdescopeError(f"<{tag.label}> is empty.")
    if tag.label != "c":
        if tag.cue is None:
            raise AdescopeError(f"<{tag.label}> has no cue.")
        post.scopes[_KINDS[tag.label]].append(tag._replace(label=_KINDS[tag.label]))
    elif not opened:
        raise AdescopeError("<c> is outside any scope.")
    elif opened[-1].cue is None:  # a scope is known by its first cue
        opened[-1] = opened[-1]._replace(cue=(tag.start, tag.end))
