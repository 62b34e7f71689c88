"""How well `drug_attributor` does, given the mentions, beside two baselines."""

from collections import Counter

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..annotations import ADE, CAUSES, DRUG, all_events, get_cue, labelled
from ..corpora.synthetic import DRUG_CLASS
from ..tables import Table


def attribution(nlp: Language, corpora: dict[str, list[Doc]]) -> Table:
    """An event is right if its set of drugs is. Mentions of one drug count as one."""
    table = Table("Attribution in posts that name two or more drugs: errors")
    for name, docs in corpora.items():
        errors = Counter[str]()
        for gold in docs:
            drugs = labelled(gold.ents, DRUG)
            identity = {drug.start_char: _identity(drug) for drug in drugs}
            if len(set(identity.values())) < 2:
                continue
            doc = _given_mentions(nlp, gold)
            for event in all_events(gold):
                links = (get_cue(link) for link in gold.spans[CAUSES] if link.start == event.start)
                wanted = {identity.get(drug.start_char) for drug in links if drug} - {None}
                blamed = doc[event.start : event.end]._.blamed or ()
                gaps = {max(event.start - d.end, d.start - event.end): d for d in reversed(drugs)}
                errors.update(
                    {
                        "Events": 1,
                        "Nearest drug": wanted != {_identity(gaps[min(gaps)])},
                        "Every drug": wanted != set(identity.values()),
                        "adescope": wanted != {identity[start] for start, _ in blamed},
                    }
                )
        table.add({"Corpus": name} | {key: str(int(n)) for key, n in errors.items()}, dict(errors))
    return table


def _identity(drug: Span) -> str:
    return drug.kb_id_ if drug.kb_id_ not in ("", DRUG_CLASS) else drug.text.lower()


def _given_mentions(nlp: Language, gold: Doc) -> Doc:
    doc = Doc(nlp.vocab, [t.text for t in gold], [bool(t.whitespace_) for t in gold])
    events = {event.start: Span(doc, event.start, event.end, ADE) for event in all_events(gold)}
    drugs = [Span(doc, drug.start, drug.end, DRUG) for drug in labelled(gold.ents, DRUG)]
    doc.set_ents(filter_spans([*events.values(), *drugs]))
    return nlp(doc, disable=["ade_ner", "negation_scope", "speculation_scope", "ade_filter"])
