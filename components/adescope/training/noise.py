"""A corpus reader that roughens tidy training posts in the ways that real ones are rough."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin, Token
from spacy.training import Example
from spacy.util import registry

from ..annotations import DRUG, labelled
from ..corpora.rewrite import Change, rewrite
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
                gold = _roughen(gold, drugs)
            yield Example(nlp.make_doc(gold.text), gold)

    return read


def _one_word_drugs(gold: Doc) -> list[str]:
    return [drug.text for drug in labelled(gold.ents, DRUG) if len(drug) == 1]


def _roughen(gold: Doc, drugs: list[str]) -> Doc:
    swaps = {drug.lower(): random.choice(drugs) for drug in _one_word_drugs(gold)}
    changes = [Change(_typo(swaps.get(t.lower_, t.text)), _prefix(t)) for t in gold]
    closes = gold[-1].text.isalnum() and random.random() < 0.5
    return rewrite(gold, changes, ending=random.choice("....!") if closes else "")[0]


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
