"""`ade_filter`: moves denied and speculated events from `doc.ents` to `doc.spans`."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..annotations import (
    ADE,
    FILTERED,
    REASONS,
    cued_span,
    get_cue,
    group,
    labelled,
    prepare,
    register_extensions,
)
from ..errors import AdescopeError
from ..scorer import SCORE_WEIGHTS, SCORER
from .lexicon import names_a_harm

_SCOPE_FACTORIES = {f"{kind}_scope" for kind in REASONS}


@Language.factory(
    "ade_filter",
    requires=["doc.ents", "doc.spans"],
    assigns=["doc.ents", "doc.spans"],
    default_config={"labels": [ADE], "plain_overlap": False, "min_score": 0.0, "scorer": SCORER},
    default_score_weights=SCORE_WEIGHTS,
)
def make_ade_filter(
    nlp: Language,
    name: str,
    labels: list[str],
    plain_overlap: bool,
    min_score: float,
    scorer: Callable | None,
) -> "AdeFilter":
    prepare(nlp)
    return AdeFilter(nlp, name, labels, plain_overlap, min_score, scorer)


class AdeFilter:
    def __init__(
        self,
        nlp: Language,
        name: str,
        labels: list[str],
        plain_overlap: bool,
        min_score: float,
        scorer: Callable | None,
    ) -> None:
        self.nlp = nlp
        self.name = name
        self.event_labels = labels
        self.plain_overlap = plain_overlap
        self.min_score = min_score
        self.scorer = scorer
        self._checked: list[str] | None = None  # the order of components that was found right

    def __call__(self, doc: Doc) -> Doc:
        self._check_order()
        if doc.spans.keys().isdisjoint(REASONS):
            raise AdescopeError(
                f"{self.name} found no scopes. Put negation_scope or speculation_scope before it."
            )
        events = labelled(doc.ents, *self.event_labels)
        removed = self.find_unreported(doc, events) if events else []
        explained = {event.start for event in removed}
        _score_by_evidence([event for event in events if event.start not in explained])
        if gone := [e for e in events if e.start in explained or not self._is_likely(e)]:
            doc.set_ents([], outside=gone, default="unmodified")
        by_place = {(span.start, span.end): span for span in group(doc, FILTERED) + removed}
        doc.spans[FILTERED] = [by_place[place] for place in sorted(by_place)]
        return doc

    def find_unreported(self, doc: Doc, events: list[Span]) -> list[Span]:
        """The events that overlap a scope, each with its reason as label, and its cue."""
        event_at = {i: event for event in events for i in range(event.start, event.end)}
        removed: dict[int, Span] = {}
        for kind, reason in REASONS.items():
            for scope in sorted(group(doc, kind), key=len):  # the tightest scope gives the cue
                cue = get_cue(scope)
                if not self.plain_overlap and cue and _is_part_of(cue, event_at.get(cue.end - 1)):
                    continue
                for i in range(scope.start, scope.end):
                    if (event := event_at.get(i)) and event.start not in removed:
                        removed[event.start] = cued_span(event, reason, cue)
        return list(removed.values())

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        return self.scorer(examples, **settings) if self.scorer else {}

    def _is_likely(self, report: Span) -> bool:
        return not self.min_score or report._.score is None or report._.score >= self.min_score

    def _check_order(self) -> None:
        if self._checked == (names := self.nlp.pipe_names):
            return
        for name, component in reversed(
            self.nlp.pipeline if self.name in self.nlp.pipe_names else []
        ):
            if component is self:
                break
            finds_events = not set(self.event_labels).isdisjoint(getattr(component, "labels", ()))
            if finds_events or self.nlp.get_pipe_meta(name).factory in _SCOPE_FACTORIES:
                raise AdescopeError(f"{self.name} runs before {name}. Put it after {name}.")
        self._checked = list(names)


def _score_by_evidence(reports: list[Span]) -> None:
    """A report's score becomes the tagger's evidence for it, where there is any."""
    if reports:
        register_extensions()  # a spawned worker never ran the factory
    for report in reports:
        if (score := report._.reported) is not None:
            report._.score = score


def _is_part_of(cue: Span, event: Span | None) -> bool:
    """Whether the cue helps to name the event: so in "no appetite", but not in "no swelling"."""
    if event is None:
        return False
    denied = (
        cue.doc[cue.end : event.end] if cue.end < event.end else cue.doc[event.start : cue.start]
    )
    return not names_a_harm(denied.text)
