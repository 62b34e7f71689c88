"""`concept_linker`: gives each event the term of a vocabulary whose phrases are most like it."""

import json
import re
from collections import Counter
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import all_events, prepare, register_extensions
from ..stored import StoredPipe
from .phrases import PhraseClassifier, PhraseEncoder, phrase_key
from .spelling import Speller

WORDPIECES, TABLE = "wordpieces.json", "table.npz"
OWN_TERMS, USER_TERMS = "terms.json", "user_terms.json"
CLASSIFIER, CLASSIFIER_WORDPIECES = "classifier.onnx", "classifier_wordpieces.json"
SHARPNESS = 30.0  # how much more a near phrase's vote counts than a far one's
CLASSIFIER_SHARPNESS = 65.0

# Such words differ from their neighbours, even their opposites, by a letter or a wordpiece.
_CLINICAL = re.compile(r"(hypo|hyper|dys|brady|tachy)\w{4,}|\w{4,}(penia|philia|cytosis)")
_STRETCHED = re.compile(r"([a-z])\1{2,}")
_UP = re.compile(r"\b(hyper\w{4}|tachy|(increased?|high|raised|elevated)\b)")
_DOWN = re.compile(r"\b(hypo\w{4}|brady|(decreased?|low|reduced)\b)")


class Term(NamedTuple):
    name: str
    code: str | None
    synonyms: list[str]  # one that is repeated counts for more


def pack_terms(terms: list[Term]) -> bytes:
    """Each term's name and code, and how often each phrase stands for it."""
    rows = [(t.name, t.code, Counter(map(phrase_key, [t.name, *t.synonyms]))) for t in terms]
    return json.dumps(rows).encode()


@Language.factory(
    "concept_linker",
    requires=["doc.ents"],
    assigns=["span._.concept", "span._.code"],
    default_config={"min_similarity": 0.6},
)
def make_concept_linker(nlp: Language, name: str, min_similarity: float) -> "ConceptLinker":
    prepare(nlp)
    return ConceptLinker(name, min_similarity)


class ConceptLinker(StoredPipe):
    file_names = (WORDPIECES, TABLE, OWN_TERMS, USER_TERMS)
    optional_names = (CLASSIFIER, CLASSIFIER_WORDPIECES)  # trained on the user's terms

    def __init__(self, name: str, min_similarity: float) -> None:
        super().__init__(name, min_similarity)
        self.min_similarity = min_similarity

    def use_vocabulary(self, terms: list[Term]) -> None:
        """Link to these terms from now on. They are saved with the pipeline."""
        self.require_files()
        untrained = {name: self.files[name] for name in self.file_names}
        self.set_files(untrained | {USER_TERMS: pack_terms(terms)})

    def read_files(self) -> None:
        self.__dict__.pop("_index", None)
        self.link = lru_cache(maxsize=20_000)(self._link)

    @cached_property
    def _index(self) -> "_Index":
        own, user = (json.loads(self.files[name]) for name in (OWN_TERMS, USER_TERMS))
        _lend_phrases(own, user)
        trained = [self.files[name] for name in self.optional_names if name in self.files]
        encode = PhraseEncoder(self.files[WORDPIECES], self.files[TABLE])
        return _Index(user or own, encode, PhraseClassifier(*trained) if trained else None)

    def __call__(self, doc: Doc) -> Doc:
        self.require_files()
        register_extensions()
        for event in all_events(doc):
            event._.concept, event._.code = self.link(event.text)
        return doc

    def nearest(self, mention: str) -> tuple[tuple[str, str | None], float]:
        """The best term's name and code, however poor, and its similarity."""
        return self._index.nearest(phrase_key(mention))

    def _link(self, mention: str) -> tuple[str | None, str | None]:
        term, similarity = self.nearest(mention)
        return term if similarity >= self.min_similarity else (None, None)


def _lend_phrases(own: list, user: list) -> None:
    """A user's term that goes by the name of one of ours gains our everyday phrases for it."""
    owners = {key: phrases for _, _, phrases in user for key in phrases}
    owners |= {phrase_key(name): phrases for name, _, phrases in user}
    for name, _, phrases in own if user else ():
        if (borrower := owners.get(phrase_key(name))) is not None:
            borrower.update({key: count for key, count in phrases.items() if key not in owners})


class _Index:
    def __init__(
        self, terms: list, encode: PhraseEncoder, classify: PhraseClassifier | None
    ) -> None:
        self.terms = [(name, code) for name, code, _ in terms]
        entries = [(n, i, key) for i, term in enumerate(terms) for key, n in term[2].items()]
        counts, owners, keys = zip(*sorted(entries), strict=True)
        # The commonest owner comes last. A classifier is right more often than one example is.
        self.exact = {} if classify else dict(zip(keys, owners, strict=True))
        names = [phrase_key(name) for name, _ in self.terms]
        self.exact |= {key: i for key, i in zip(keys, owners, strict=True) if key == names[i]}
        self.owners, self.weights = np.array(owners), np.sqrt(counts)
        self.directions = np.array([_direction(key) for key in keys])
        self.encode, self.classify, self.vectors = encode, classify, encode(list(keys))
        self.words = dict.fromkeys(word for key in reversed(keys) for word in key.split())
        self.speller = Speller(self.words)

    def nearest(self, key: str) -> tuple[tuple[str, str | None], float]:
        """The term with the most votes, and its similarity: its nearest phrase's or learnt."""
        key = " ".join(map(self._corrected, key.split()))
        if key and key in self.exact:
            return self.terms[self.exact[key]], 1.0
        # Not a matrix product, whose idle threads would spin against the encoder's.
        similarity = np.einsum("ij,j->i", self.vectors, self.encode([key])[0])
        opposite = self.directions * _direction(key) < 0
        similarity[opposite] = 0
        votes = np.bincount(self.owners, self.weights * np.exp(SHARPNESS * (similarity - 1)))
        learnt = np.zeros_like(votes)
        if self.classify and key:
            np.copyto(learnt, self.classify(key), where=np.bincount(self.owners, ~opposite) > 0)
        best = int((votes * np.exp(CLASSIFIER_SHARPNESS * learnt)).argmax())
        if any(_CLINICAL.fullmatch(word) and not self._knows(word) for word in key.split()):
            return self.terms[best], 0.0
        return self.terms[best], float(max(similarity[self.owners == best].max(), learnt[best]))

    def _knows(self, word: str) -> bool:
        return word in self.words or self.encode.knows(word)

    def _corrected(self, word: str) -> str:
        if not self._knows(word):
            unstretched = (_STRETCHED.sub(letters, word) for letters in (r"\1\1", r"\1"))
            word = next(filter(self._knows, unstretched), word)
        near = [] if self._knows(word) else self.speller.nearest(word)
        if _CLINICAL.fullmatch(word):  # only between British and American spelling
            near = [other for other in near if _american(other) == _american(word)]
        return next(iter(near), word)


def _direction(key: str) -> int:
    return bool(_UP.search(key)) - bool(_DOWN.search(key))


def _american(word: str) -> str:
    return re.sub("[ao]e", "e", word)
