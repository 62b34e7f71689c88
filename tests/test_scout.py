"""The bundled pipeline's cheap first stage, and the wordpieces that both stages read."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

import adescope
from adescope.annotations import all_events
from adescope.encoder.pieces import Pieces
from adescope.encoder.windows import tidy_words
from helpers import CASES, ROOT, texts

PLAIN = "picking up my metformin later"


@pytest.fixture(scope="module")
def thorough():
    return adescope.load(scout=False)


def test_a_plain_post_skips_the_transformer_and_keeps_its_drug(nlp, thorough):
    quick, full = nlp(PLAIN), thorough(PLAIN)
    assert (quick.tensor != full.tensor).any()
    assert texts(quick.ents) == texts(full.ents) == [("metformin", "DRUG")]
    assert quick.ents[0]._.ingredient == "metformin"


def test_reported_denied_and_speculated_events_are_all_still_listed(nlp, thorough):
    with (ROOT / "examples/posts.csv").open(encoding="utf-8") as file:
        posts = [row["text"] for row in csv.DictReader(file)] + [case["text"] for case in CASES]
    quick, full = ([texts(all_events(doc)) for doc in p.pipe(posts)] for p in (nlp, thorough))
    assert quick == full


def test_long_posts_and_earlier_entities_get_the_transformer(nlp, thorough):
    long = "We drove up to the lake and had lunch there. " * 20
    assert (nlp(long).tensor == thorough(long).tensor).all()
    doc = nlp.make_doc(PLAIN)
    doc.ents = [doc.char_span(0, 7, "ADE")]
    assert (nlp(doc).tensor == thorough(PLAIN).tensor).all()


@pytest.fixture(scope="module")
def splitters(nlp):
    wordpieces = nlp.get_pipe("onnx_encoder").files["wordpieces.json"]
    return Pieces(wordpieces), Tokenizer.from_buffer(wordpieces)


@given(st.text(st.characters(codec="utf-8"), max_size=60))
def test_wordpieces_word_by_word_are_those_of_the_whole_text(nlp, splitters, text):
    (pieces, whole), doc = splitters, nlp.make_doc(text)
    for window in pieces.windows(doc):
        assert window.ids == whole.encode(" ".join(tidy_words(doc)[window.tokens])).ids
        assert sum(window.lengths) == len(window.ids) - 2
