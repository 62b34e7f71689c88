"""`negation_scope` and `speculation_scope`: from rules, from a model, or from both."""

from collections.abc import Callable, Iterable
from typing import Any, cast

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotations import NEGATION, SPECULATION, cued_span, get_cue, prepare
from ..errors import AdescopeError
from ..scorer import score_scopes
from .lexicon import Lexicon
from .negex import find_pseudo_cues, find_scopes
from .tagger import BioTagger, Targets, runs

SCOPE, CUE = "SCOPE", "CUE"

Scope = tuple[Span, Span]  # with its cue


def _scope_factory(kind: str) -> Callable:
    @Language.factory(
        f"{kind}_scope",
        assigns=["doc.spans"],
        default_config={
            "cues": {},
            "builtin_cues": True,
            "model": None,
            "threshold": 0.5,
            "with_rules": False,
        },
    )
    def make_scope(
        nlp: Language,
        name: str,
        cues: dict[str, list[str]],
        builtin_cues: bool,
        model: Model | None,
        threshold: float,
        with_rules: bool,
    ) -> "RuleScopes | LearntScopes":
        prepare(nlp)
        rules = RuleScopes(kind, Lexicon(kind, cues, builtin_cues))
        if model is None:
            return rules
        if cues and not with_rules:
            raise AdescopeError(f"{name} has a model, so its cues count only with with_rules=true.")
        return LearntScopes(nlp.vocab, model, name, threshold, kind, rules if with_rules else None)

    return make_scope


make_negation_scope = _scope_factory(NEGATION)
make_speculation_scope = _scope_factory(SPECULATION)


def _text(doc: Doc) -> str:
    """`doc.text` builds a `Token` for each word, which takes longer than the rules do."""
    strings, rows = doc.vocab.strings, doc.to_array([ORTH, SPACY]).tolist()
    return "".join([strings[word] + " " if space else strings[word] for word, space in rows])


class _Scopes:
    kind: str

    def store(self, doc: Doc, scopes: list[Scope]) -> None:
        doc.spans[self.kind] = [cued_span(scope, self.kind.upper(), cue) for scope, cue in scopes]

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        return score_scopes(examples, self.kind)


class RuleScopes(_Scopes):
    def __init__(self, kind: str, lexicon: Lexicon) -> None:
        self.kind = kind
        self.lexicon = lexicon

    def __call__(self, doc: Doc) -> Doc:
        self.store(doc, self.find(doc, _text(doc)))
        return doc

    def find(self, doc: Doc, text: str) -> list[Scope]:
        def tokens(offsets: tuple[int, int]) -> Span:
            return cast(Span, doc.char_span(*offsets, alignment_mode="expand"))

        return [(tokens(scope), tokens(cue)) for scope, cue in find_scopes(text, self.lexicon)]

    def amend(self, doc: Doc, learnt: list[Scope]) -> list[Scope]:
        """Drop the learnt scopes that stem from a pseudo-cue, and add those of the rules."""
        text = _text(doc)
        pseudo_cues = find_pseudo_cues(text, self.lexicon) if learnt else ()
        barred = {i for offsets in pseudo_cues for i in range(*offsets)}
        by_cue = {cue.start: (scope, cue) for scope, cue in learnt if cue.start_char not in barred}
        for scope, cue in self.find(doc, text):
            other, cue = by_cue.get(cue.start, (scope, cue))
            by_cue[cue.start] = doc[min(scope.start, other.start) : max(scope.end, other.end)], cue
        return [by_cue[start] for start in sorted(by_cue)]


class LearntScopes(_Scopes, BioTagger):
    """B marks the start of a scope; the label tells its cue from its other tokens."""

    tag_labels = (SCOPE, CUE)

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        threshold: float,
        kind: str,
        rules: RuleScopes | None,
    ) -> None:
        super().__init__(vocab, model, name, threshold)
        self.rules = rules
        self.kind = kind

    def fill_targets(self, targets: Targets, gold: Doc) -> None:
        if self.kind not in gold.spans:
            # Not even its reported events count as outside. A corpus that shows only that
            # side teaches the head that posts in its style hold no scope.
            targets.allow(gold[:], SCOPE)
            targets.allow(gold[:], CUE)
            return
        scopes = sorted(gold.spans[self.kind], key=len, reverse=True)
        for scope in scopes:
            targets.require(scope, SCOPE)
        for scope in scopes:
            if (cue := get_cue(scope)) is not None:
                targets.require(cue, CUE, begins=cue.start == scope.start)

    def annotate(self, doc: Doc, probabilities: np.ndarray) -> None:
        scopes = []
        for run in runs(doc, self.tags(doc, probabilities, self.threshold), one_label=False):
            cue = next(runs(doc, [tag for tag in run if tag.label == CUE], one_label=True), None)
            if cue:  # a scope that no word accounts for is left out
                scopes.append((doc[run[0].i : run[-1].i + 1], doc[cue[0].i : cue[-1].i + 1]))
        self.store(doc, self.rules.amend(doc, scopes) if self.rules else scopes)
