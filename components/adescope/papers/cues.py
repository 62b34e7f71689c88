"""The rule systems of Scaboro et al. (2022), as cue lists for the scope components."""

from collections import Counter, defaultdict

from spacy.tokens import Doc

from ..annotations import SPECULATION, get_cue
from ..pipeline.lexicon import negspacy_cues


def specex_cues(bioscope: list[Doc]) -> dict[str, list[str]]:
    """Every speculation cue of BioScope, on the side where most of its scopes lie.

    The terminators are NegEx's.
    """
    sides: dict[str, Counter[str]] = defaultdict(Counter)
    for scope in (scope for doc in bioscope for scope in doc.spans[SPECULATION]):
        if cue := get_cue(scope):
            leads = scope.end - cue.end >= cue.start - scope.start
            sides[cue.text.lower()]["preceding" if leads else "following"] += 1
    cues = {"preceding": [], "following": [], "terminator": negspacy_cues()["terminator"]}
    for phrase in sorted(sides):
        cues[sides[phrase].most_common(1)[0][0]].append(phrase)
    return cues
