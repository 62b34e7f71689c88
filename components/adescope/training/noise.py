"""A corpus reader that roughens tidy training posts in the ways that real ones are rough."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span, Token
from spacy.training import Example
from spacy.util import registry

from ..annotations import DRUG, cued_span, get_cue, labelled
from ..errors import AdescopeError


@registry.readers("adescope.NoisyCorpus.v1")
def make_noisy_corpus(path: Path, noise: float) -> Callable[[Language], Iterator[Example]]:
    """Read once and shuffled on every pass, with the share `noise` of its posts changed."""
    docs: list[Doc] = []

    def read(nlp: Language) -> Iterator[Example]:
        if not docs:
            docs.extend(DocBin().from_disk(path).get_docs(nlp.vocab))
        if not docs:
            raise AdescopeError(f"{path} holds no posts to train on.")
        drugs = sorted({drug for doc in docs for drug in _one_word_drugs(doc)})
        for gold in random.sample(docs, len(docs)):
            if random.random() < noise:
                gold = _rewrite(gold, _roughen(gold, drugs))
            yield Example(nlp.make_doc(gold.text), gold)

    return read


def _one_word_drugs(gold: Doc) -> list[str]:
    return [drug.text for drug in labelled(gold.ents, DRUG) if len(drug) == 1]


def _roughen(gold: Doc, drugs: list[str]) -> list[tuple[str, str]]:
    """For each token, a word to put before it (or "") and its new spelling."""
    swaps = {drug.lower(): random.choice(drugs) for drug in _one_word_drugs(gold)}
    return [(_prefix(token), _typo(swaps.get(token.lower_, token.text))) for token in gold]


def _prefix(token: Token) -> str:
    if token.i == 0 and random.random() < 0.25:
        return "@user"
    return "#" if token.ent_iob_ == "B" and random.random() < 0.08 else ""


def _typo(word: str) -> str:
    if len(word) < 5 or not word.isalpha() or random.random() > 0.04:
        return word
    i = random.randrange(1, len(word) - 1)
    return (
        word[:i]
        + random.choice([word[i + 1], word[i] * 2 + word[i + 1], word[i + 1] + word[i]])
        + word[i + 2 :]
    )


def _rewrite(gold: Doc, changes: list[tuple[str, str]]) -> Doc:
    words, spaces, places = [], [], []
    for token, (prefix, word) in zip(gold, changes, strict=True):
        if prefix:
            words.append(prefix)
            spaces.append(prefix != "#")
        places.append(len(words))
        words.append(word)
        spaces.append(bool(token.whitespace_))
    doc = Doc(gold.vocab, words=words, spaces=spaces)

    def move(span: Span) -> Span:
        cue = get_cue(span)
        return cued_span(
            doc[places[span.start] : places[span.end - 1] + 1], span.label_, cue and move(cue)
        )

    unknown = [move(gold[token.i : token.i + 1]) for token in gold if token.ent_iob_ == ""]
    doc.set_ents([move(entity) for entity in gold.ents], missing=unknown)
    for key, spans in gold.spans.items():
        doc.spans[key] = [move(span) for span in spans]
    doc.cats = gold.cats
    return doc
