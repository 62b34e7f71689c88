"""Adds `ingredient_linker` and `concept_linker` to an exported pipeline."""

import json
from pathlib import Path
from typing import Any

from spacy.language import Language
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from ..annotations import DRUG
from ..corpora.gold import Dropped, Mark
from ..corpora.synthetic import read_synthetic
from ..files.vocabulary import read_vocabulary
from ..loading import BUNDLED_MODEL
from ..pipeline import concepts, ingredients
from ..pipeline.concepts import Term, pack_terms
from ..pipeline.phrases import pack_table
from .concept_table import train_table
from .drug_names import build_names
from .export import wordpieces


def add_linkers(nlp: Language, trained: Language, corpus: Path, products: Path | None) -> None:
    """They learn from CORPUS/names and the synthetic posts alone, never from users' posts."""
    mentions = [
        (post.text[mark.start : mark.end], mark)
        for post in read_synthetic(corpus / "posts", Dropped())
        for mark in post.entities
        if post.split == "train" and mark.code
    ]
    labels = [(words, mark.code) for words, mark in mentions if mark.label == DRUG]
    names = build_names(read_vocabulary(corpus / "names/drugs.csv"), labels, products)
    linker: Any = nlp.add_pipe("ingredient_linker")
    linker.set_files({ingredients.NAMES: json.dumps(names).encode()})

    terms = _with_mentions(read_vocabulary(corpus / "names/concepts.csv"), mentions)
    files = {concepts.OWN_TERMS: pack_terms(terms), concepts.USER_TERMS: pack_terms([])}
    linker = nlp.add_pipe("concept_linker")
    linker.set_files(_phrase_encoder(trained, terms) | files)


def _phrase_encoder(trained: Any, terms: list[Term]) -> dict[str, bytes]:
    encoder = trained.get_pipe("transformer").model
    pieces = wordpieces(encoder.tokenizer)
    tokenizer = Tokenizer.from_buffer(pieces)
    if not isinstance(tokenizer.model, WordPiece):  # others split a word by where it stands
        folder = BUNDLED_MODEL / "concept_linker"
        return {
            name: (folder / name).read_bytes() for name in (concepts.WORDPIECES, concepts.TABLE)
        }
    embeddings = encoder.transformer.get_input_embeddings().weight.detach()
    table = pack_table(train_table(embeddings, tokenizer, terms))
    return {concepts.WORDPIECES: pieces, concepts.TABLE: table}


def _with_mentions(terms: list[Term], mentions: list[tuple[str, Mark]]) -> list[Term]:
    """A post's label may be a term's name or one of its synonyms."""
    by_label = {label: term for term in terms for label in (term.name, *term.synonyms)}
    for words, mark in mentions:
        if mark.label != DRUG and mark.code in by_label:
            by_label[mark.code].synonyms.append(words)
    return terms
