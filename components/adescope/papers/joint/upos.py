"""`upos_tagger`: borrows UPOS tags from another spaCy pipeline, whatever its tokenizer."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch

from ...errors import AdescopeError
from ...loading import load

_UNNEEDED = ("parser", "lemmatizer", "ner")


@Language.factory("upos_tagger", assigns=["token.pos"], default_config={"source": "en_core_web_sm"})
def make_upos_tagger(nlp: Language, name: str, source: str) -> "UposTagger":
    return UposTagger(name, source)


class UposTagger(Pipe):
    def __init__(self, name: str, source: str) -> None:
        self.name = name
        self.source = source

    @cached_property
    def tagger(self) -> Language:
        nlp = load(self.source)
        nlp.select_pipes(disable=[name for name in _UNNEEDED if name in nlp.pipe_names])
        if not nlp("It works.").has_annotation("POS"):
            raise AdescopeError(f"The pipeline {self.source} gives no UPOS tags.")
        return nlp

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            new = [doc for doc in docs if not doc.has_annotation("POS")]  # once, not each epoch
            for doc, tagged in zip(new, self.tagger.pipe(d.text for d in new), strict=True):
                tags = [tag.pos for tag in tagged for _ in tag.text_with_ws]
                for token in doc:
                    token.pos = tags[token.idx]
            yield from docs
