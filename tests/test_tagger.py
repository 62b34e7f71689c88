import numpy as np
import pytest
import spacy
from spacy.training import Example

from adescope import AdescopeError
from adescope.corpora.gold import GoldPost, Mark, to_doc
from adescope.corpora.synthetic import parse_markup
from adescope.pipeline.ner import DEFAULT_MODEL
from helpers import results, texts


def train(nlp, gold_docs, steps=60):
    spacy.util.fix_random_seed(0)
    examples = [Example(nlp.make_doc(gold.text), gold) for gold in gold_docs]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


@pytest.fixture(scope="module")
def trained():
    nlp = spacy.blank("en")
    nlp.add_pipe("ade_ner")
    nlp.add_pipe("negation_scope", config={"model": DEFAULT_MODEL})
    nlp.add_pipe("ade_filter")
    full = parse_markup("[cipro](DRUG:x) : <neg><c>no</c> [dry mouth](ADE:x)</neg> , [gas](ADE:x)")
    # The same words from corpora that mark no drugs, or nothing: they must not unteach them.
    events_only = GoldPost(full.text, "train", [Mark(23, 26, "ADE")]).without("DRUG")
    nothing = GoldPost(full.text, "train").without("ADE", "DRUG")
    posts = [full, *[events_only.reported_only(), nothing] * 3]
    return train(nlp, [to_doc(post) for post in posts])


def test_learns_from_corpora_that_label_only_some_layers(trained):
    doc = trained("cipro : no dry mouth , gas")
    assert texts(doc.ents) == [("cipro", "DRUG"), ("gas", "ADE")]
    assert results(doc)["negation"] == [("no dry mouth", "NEGATION", None, "no")]
    [(text, label, score, cue)] = results(doc)["ade_filtered"]
    assert (text, label, cue) == ("dry mouth", "NEGATED", "no")
    assert 0.5 < score <= 1


def test_saved_and_loaded(trained, tmp_path):
    trained.to_disk(tmp_path)
    post = "cipro : no dry mouth , gas"
    assert results(spacy.load(tmp_path)(post)) == results(trained(post))


def test_earlier_entities_are_kept(trained):
    doc = trained.make_doc("cipro : no dry mouth , gas")
    doc.ents = [doc.char_span(0, 5, "BRAND")]
    assert texts(trained(doc).ents) == [("cipro", "BRAND"), ("gas", "ADE")]


def test_learns_from_plain_entities():
    nlp = spacy.blank("en")
    nlp.add_pipe("ade_ner")
    gold = Example.from_dict(
        nlp.make_doc("rash hives today"), {"entities": ["U-ADE", "U-ADE", "O"]}
    )
    assert texts(train(nlp, [gold.reference])("rash hives today").ents) == [
        ("rash", "ADE"),
        ("hives", "ADE"),
    ]


def test_the_filter_weighs_the_taggers_evidence_with_the_scopes():
    nlp = spacy.blank("en")
    nlp.add_pipe("ade_ner", config={"evidence": True})
    post = "<neg><c>no</c> [gas](ADE:x)</neg> . <neg><c>nix</c> [acne](ADE:x)</neg> . [itch](ADE:x)"
    gold = to_doc(parse_markup(post))
    found = train(nlp, [gold])(gold.text).ents
    assert [(span.label_, round(span._.reported)) for span in found] == [
        ("ADE", n) for n in (0, 0, 1)
    ]
    nlp.add_pipe("negation_scope")  # the rules do not know "nix"
    nlp.add_pipe("ade_filter", config={"min_score": 0.5})
    doc = nlp(gold.text)
    assert texts(doc.ents) == [("itch", "ADE")]
    assert texts(doc.spans["ade_filtered"]) == [("gas", "NEGATED")]


@pytest.mark.parametrize(
    ("edge", "expected"), [(0.0, ["hair", "out"]), (0.6, ["hair falls out"]), (1.0, ["hair"])]
)
def test_edge_keeps_an_unsure_span_whole(edge, expected):
    nlp = spacy.blank("en")
    tagger, doc = nlp.add_pipe("ade_ner", config={"edge": edge}), nlp.make_doc("my hair falls out")
    inside = [[1 - p, 0, p, 0, 0] for p in (0.2, 0.6, 0.45, 0.55)]
    tagger.set_annotations([doc], [np.array(inside)])
    assert [span.text for span in doc.ents] == expected


def test_rules_beside_a_model_add_scopes_and_bar_pseudo_cues(trained, tmp_path):
    trained.to_disk(tmp_path)
    cues = {"pseudo": ["no dry"], "preceding": [","]}
    config = {"components": {"negation_scope": {"with_rules": True, "cues": cues}}}
    doc = spacy.load(tmp_path, config=config)("cipro : no dry mouth , gas")
    assert texts(doc.spans["ade_filtered"]) == [("gas", "NEGATED")]


def test_attribution_is_learnt_against_the_nearest_drug():
    posts = [
        "[aa](DRUG:a) unlike [bb](DRUG:b) gave [gas](ADE:x>1)",
        "[aa](DRUG:a) then [bb](DRUG:b) gave [gas](ADE:x>2)",
        "[aa](DRUG:a) plus [bb](DRUG:b) gave [gas](ADE:x>1,2)",
        "[aa](DRUG:a) [bb](DRUG:b) fine , jab gave [gas](ADE:x)",
    ]
    nlp = spacy.blank("en")
    nlp.add_pipe("ade_ner")
    nlp.add_pipe("drug_attributor")
    gold = [to_doc(parse_markup(post)) for post in posts]
    docs = list(train(nlp, gold, steps=150).pipe(doc.text for doc in gold))
    blamed = [[doc.text[a:b] for a, b in doc.ents[-1]._.blamed] for doc in docs]
    assert blamed == [["aa"], ["bb"], ["aa", "bb"], []]


@pytest.mark.parametrize(
    ("name", "config", "message"),
    [
        ("ade_ner", {"threshold": 50}, "between 0 and 1"),
        (
            "negation_scope",
            {"model": DEFAULT_MODEL, "cues": {"pseudo": ["no"]}},
            "only with with_rules",
        ),
    ],
)
def test_bad_settings(name, config, message):
    with pytest.raises(AdescopeError, match=message):
        spacy.blank("en").add_pipe(name, config=config)
