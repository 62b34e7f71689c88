"""A corpus reader that roughens tidy training posts in the ways that real ones are rough."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin, Token
from spacy.training import Example
from spacy.util import registry

from ..annotations import ADE, DRUG, labelled
from ..corpora.gold import CORPUS
from ..corpora.rewrite import Change, rewrite
from ..errors import AdescopeError

# Not all, as some layers may be labelled in the named corpora alone.
NAMED_SHARE = 0.75
# In synthetic posts links come with news, and a model would take any post with one for news.
LINK, LINK_SHARE = "http://url", 0.1


@registry.readers("adescope.NoisyCorpus.v1")
def make_noisy_corpus(
    path: Path,
    noise: float,
    weights: Mapping[str, Sequence[float]] | None = None,
    named: Sequence[str] = (),
) -> Callable[[Language], Iterator[Example]]:
    """Read once and shuffled on every pass, with the share `noise` of its posts changed.

    `weights` says how often a pass holds a corpus's posts with a report, and those without.
    Posts of the `named` corpora start with that name, so that the model can keep their span
    conventions apart from those of the others, which it then follows on plain text.
    """
    docs: list[Doc] = []

    def read(nlp: Language) -> Iterator[Example]:
        if not docs:
            docs.extend(DocBin(store_user_data=True).from_disk(path).get_docs(nlp.vocab))
        if not docs:
            raise AdescopeError(f"{path} holds no posts to train on.")
        drugs = sorted({drug for doc in docs for drug in _one_word_drugs(doc)})
        drawn = [doc for doc in docs for _ in range(_copies(doc, weights or {}))]
        for gold in random.sample(drawn, len(drawn)):
            corpus = gold.user_data.get(CORPUS, "")
            if random.random() < noise:
                gold = _roughen(gold, drugs)
            if corpus in named and random.random() < NAMED_SHARE:
                gold = rewrite(gold, [Change(t.text, "" if t.i else corpus) for t in gold])[0]
            yield Example(nlp.make_doc(gold.text), gold)

    return read


def _copies(gold: Doc, weights: Mapping[str, Sequence[float]]) -> int:
    with_report, without = weights.get(gold.user_data.get(CORPUS, ""), (1, 1))
    return int((with_report if labelled(gold.ents, ADE) else without) + random.random())


def _one_word_drugs(gold: Doc) -> list[str]:
    return [drug.text for drug in labelled(gold.ents, DRUG) if len(drug) == 1]


def _roughen(gold: Doc, drugs: list[str]) -> Doc:
    swaps = {drug.lower(): random.choice(drugs) for drug in _one_word_drugs(gold)}
    case: Callable[[str], str] = str.lower if random.random() < 1 / 3 else str
    changes = [Change(case(_typo(swaps.get(t.lower_, t.text))), _prefix(t)) for t in gold]
    return rewrite(gold, changes, _ending(gold))[0]


def _ending(gold: Doc) -> str:
    if random.random() < LINK_SHARE:
        return LINK
    return random.choice("....!") if gold[-1].text.isalnum() and random.random() < 0.5 else ""


def _prefix(token: Token) -> str:
    if token.i == 0 and random.random() < LINK_SHARE:
        return LINK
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
