import copy

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from negspacy.termsets import termset
from spacy.training import Example

from adescope import AdescopeError
from adescope.corpora.gold import to_doc
from adescope.corpora.synthetic import parse_markup
from helpers import CASES, marked


def status(nlp, post):
    doc = nlp(marked(nlp, post))
    removed = doc.spans["ade_filtered"]
    return removed[0].label_.lower() if len(removed) else "affirmed"


def scopes(doc, kind):
    return [(scope.text, scope._.cue.text) for scope in doc.spans[kind]]


@pytest.mark.parametrize(
    "case", [case for case in CASES if case["expect"] != "not_ade"], ids=lambda case: case["kind"]
)
def test_reported_faults_of_other_tools(rules, case):
    post = case["text"].replace(case["mention"], f"[{case['mention']}]")
    assert status(rules, post) == case["expect"]


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        ("I haven't had [cramps]", "negated"),
        ("it WON’T give you [cramps]", "negated"),
        ("zero [cramps]", "negated"),
        ("a month w/o [cramps]", "negated"),
        ("it does not cause [cramps]", "negated"),
        ("three days [headache]-free", "negated"),
        ("I don't think it gave me [cramps]", "negated"),
        ("not only no [cramps]", "negated"),
        ("[cramps]? nope", "negated"),
        ("no rash, [cramps] though", "affirmed"),
        ("it gave me [cramps] and he said no", "affirmed"),
        ("no rash. [Cramps] all day", "affirmed"),
        ("can't stop [sweating]", "affirmed"),
        ("is giving me [cramps]", "affirmed"),
        ("@user does it give you [cramps]", "speculated"),
        ("the [cramps] might be from the pill", "speculated"),
        ("hope it doesn't give me [cramps]", "speculated"),
    ],
)
def test_informal_cues(rules, post, expected):
    assert status(rules, post) == expected


def test_scopes_hold_their_cue_and_end_with_their_clause(rules):
    doc = rules("No rash, itch or hives but I wonder about my liver. Fine otherwise")
    assert scopes(doc, "negation") == [("No rash, itch or hives", "No")]
    assert scopes(doc, "speculation") == [("wonder about my liver", "wonder")]


def test_users_cues_overrule_ours_and_are_saved(tmp_path):
    before = copy.deepcopy(termset("en_clinical").get_patterns())
    nlp = spacy.blank("en")
    cues = {"preceding": ["nary a"], "pseudo": ["zero"], "terminator": ["meanwhile"]}
    nlp.add_pipe("negation_scope", config={"cues": cues})
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("Nary a cramp meanwhile zero hour nears")
    assert scopes(doc, "negation") == [("Nary a cramp", "Nary a")]
    assert termset("en_clinical").get_patterns() == before


def test_only_the_given_cues():
    nlp = spacy.blank("en")
    nlp.add_pipe("negation_scope", config={"cues": {"preceding": ["nary"]}, "builtin_cues": False})
    assert scopes(nlp("no gas. nary a cramp"), "negation") == [("nary a cramp", "nary")]


def test_scopes_are_scored_by_token_and_exactly(rules):
    gold = to_doc(parse_markup("<neg><c>no</c> gas</neg>. <neg>it is <c>not</c> so</neg>. if so"))
    scores = rules.evaluate([Example(rules.make_doc(gold.text), gold)])
    assert (scores["negation_token_p"], scores["negation_token_r"]) == (1, 4 / 6)
    assert (scores["negation_exact_f"], scores["speculation_token_p"]) == (0.5, 0)


@pytest.mark.parametrize(
    ("cues", "message"),
    [({"before": ["nil"]}, "Unknown role 'before'"), ({"pseudo": [" "]}, "list of phrases")],
)
def test_bad_cues_are_refused(cues, message):
    with pytest.raises(AdescopeError, match=message):
        spacy.blank("en").add_pipe("negation_scope", config={"cues": cues})


PIECES = [
    "no",
    "free",
    "none",
    "if",
    "does",
    "can't",
    "but",
    "might be",
    "rash",
    "or",
    "😩",
    "\u200b",
]


@given(
    st.lists(st.sampled_from([*PIECES, *" \n,.?:-"]) | st.text(max_size=3)),
    st.sampled_from(["", " "]),
)
def test_every_scope_holds_its_cue(rules, pieces, glue):
    doc = rules(glue.join(pieces))
    for scope in [*doc.spans["negation"], *doc.spans["speculation"]]:
        assert scope.start <= scope._.cue.start < scope._.cue.end <= scope.end
