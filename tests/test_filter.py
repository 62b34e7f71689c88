import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from adescope import AdescopeError
from helpers import marked, results, texts


def pipeline(*names, **filter_config):
    nlp = spacy.blank("en")
    for name in names:
        component = nlp.add_pipe(name, config=filter_config if name == "ade_filter" else {})
        if name == "entity_ruler":
            patterns = {"nausea": "ADE", "rash": "ADE", "cipro": "DRUG", "gout": "DISEASE"}
            component.add_patterns([{"pattern": p, "label": x} for p, x in patterns.items()])
    return nlp


def test_removed_events_keep_reason_and_cue_and_other_labels_stay():
    nlp = pipeline("entity_ruler", "negation_scope", "speculation_scope", "ade_filter")
    doc = nlp("No nausea or gout on cipro but a rash. Could the nausea come later? Maybe a rash")
    assert texts(doc.ents) == [("gout", "DISEASE"), ("cipro", "DRUG"), ("rash", "ADE")]
    assert [(s.text, s.label_, s._.cue.text) for s in doc.spans["ade_filtered"]] == [
        ("nausea", "NEGATED", "No"),
        ("nausea", "SPECULATED", "Could"),
        ("rash", "SPECULATED", "Maybe"),
    ]


def test_other_event_labels():
    nlp = pipeline("entity_ruler", "negation_scope", "ade_filter", labels=["DISEASE"])
    assert texts(nlp("no gout or rash").ents) == [("rash", "ADE")]


@pytest.mark.parametrize(
    "post",
    [
        "[no appetite] on this stuff",
        "I [can't sleep]",
        "[zero sex drive] and [headaches]",
        "[not hungry] at all",
        "my [legs won't work]",
    ],
)
def test_a_negative_word_in_the_event_removes_it_only_under_plain_overlap(rules, post):
    assert len(rules(marked(rules, post)).ents) == post.count("[")
    plain = pipeline("negation_scope", "ade_filter", plain_overlap=True)
    assert not plain(marked(plain, post)).ents


@pytest.mark.parametrize("post", ["[no weight gain]", "[possible rash]", "I'm [pain free]"])
def test_a_cue_in_the_span_still_removes_a_harm(rules, post):
    assert not rules(marked(rules, post)).ents


def test_scopes_from_elsewhere_need_no_cue():
    nlp = pipeline("ade_filter")
    doc = marked(nlp, "never a [rash]")
    doc.spans["negation"] = [doc[:]]
    assert results(nlp(doc))["ade_filtered"] == [("rash", "NEGATED", None, None)]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["entity_ruler", "ade_filter"], "Put negation_scope or speculation_scope before it"),
        (["negation_scope", "ade_filter", "entity_ruler"], "Put it after entity_ruler"),
        (["negation_scope", "ade_filter", "speculation_scope"], "Put it after speculation_scope"),
    ],
)
def test_wrong_order(names, message):
    with pytest.raises(AdescopeError, match=message):
        pipeline(*names)("no nausea")


def test_cues_survive_a_docbin(rules):
    doc = rules(marked(rules, "so far no [rash]"))
    [copy] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert results(copy) == results(doc)
    assert copy.spans["ade_filtered"][0]._.cue.text == "no"


@given(st.lists(st.sampled_from(["[rash]", "[no sleep]", "no", "if", "but", ".", "today"])))
def test_every_event_is_kept_or_listed_once(rules, words):
    doc = marked(rules, " ".join(words))
    before = [(event.start, event.end) for event in doc.ents]
    once = results(rules(doc))
    assert sorted((s.start, s.end) for s in [*doc.ents, *doc.spans["ade_filtered"]]) == before
    assert results(rules(doc)) == once
