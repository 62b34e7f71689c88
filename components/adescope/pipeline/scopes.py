"""`negation_scope` and `speculation_scope`: from rules, or learnt when given a model."""

from collections.abc import Callable
from typing import cast

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotations import (
    ADE,
    NEGATION,
    SPECULATION,
    cued_span,
    get_cue,
    labelled,
    register_extensions,
)
from ..errors import AdescopeError
from .lexicon import Lexicon
from .negex import find_scopes
from .tagger import BioTagger, Tag, Targets, runs

SCOPE, CUE = "SCOPE", "CUE"


def _scope_factory(kind: str) -> Callable:
    @Language.factory(
        f"{kind}_scope",
        assigns=["doc.spans"],
        default_config={"cues": {}, "model": None, "threshold": 0.5},
    )
    def make_scope(
        nlp: Language, name: str, cues: dict[str, list[str]], model: Model | None, threshold: float
    ) -> "RuleScopes | LearntScopes":
        register_extensions()
        if model is None:
            return RuleScopes(kind, Lexicon(kind, cues))
        if cues:
            raise AdescopeError(f"{name} takes cues or a model, not both: cues are for its rules.")
        return LearntScopes(nlp.vocab, model, name, threshold, kind)

    return make_scope


make_negation_scope = _scope_factory(NEGATION)
make_speculation_scope = _scope_factory(SPECULATION)


def _store(doc: Doc, kind: str, scopes: list[tuple[Span, Span]]) -> None:
    doc.spans[kind] = [cued_span(scope, kind.upper(), cue) for scope, cue in scopes]


class RuleScopes:
    def __init__(self, kind: str, lexicon: Lexicon) -> None:
        self.kind = kind
        self.lexicon = lexicon

    def __call__(self, doc: Doc) -> Doc:
        def tokens(offsets: tuple[int, int]) -> Span:
            return cast(Span, doc.char_span(*offsets, alignment_mode="expand"))

        found = find_scopes(doc.text, self.lexicon)
        _store(doc, self.kind, [(tokens(scope), tokens(cue)) for scope, cue in found])
        return doc


class LearntScopes(BioTagger):
    """B marks the start of a scope; the label tells its cue from its other tokens."""

    tag_labels = (SCOPE, CUE)

    def __init__(self, vocab: Vocab, model: Model, name: str, threshold: float, kind: str) -> None:
        super().__init__(vocab, model, name, threshold)
        self.kind = kind

    def fill_targets(self, targets: Targets, gold: Doc) -> None:
        if self.kind not in gold.spans:  # all that is known: no scope covers a reported event
            targets.allow(gold[:], SCOPE)
            targets.allow(gold[:], CUE)
            for event in labelled(gold.ents, ADE):
                targets.forbid(event)
            return
        scopes = sorted(gold.spans[self.kind], key=len, reverse=True)
        for scope in scopes:
            targets.require(scope, SCOPE)
        for scope in scopes:
            if (cue := get_cue(scope)) is not None:
                targets.require(cue, CUE, begins=cue.start == scope.start)

    def annotate(self, doc: Doc, tags: list[Tag]) -> None:
        scopes = []
        for run in runs(doc, tags, one_label=False):
            cue = next(runs(doc, [tag for tag in run if tag.label == CUE], one_label=True), None)
            if cue:  # a scope that no word accounts for is left out
                scopes.append((doc[run[0].i : run[-1].i + 1], doc[cue[0].i : cue[-1].i + 1]))
        _store(doc, self.kind, scopes)
