import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example

from adescope.corpora.gold import GoldPost, Mark, to_doc
from helpers import marked

NLP = spacy.blank("en")
score = spacy.registry.scorers.get("adescope.relaxed_scorer.v1")()


def example(predicted, gold, post_class=None):
    reference = marked(NLP, gold)
    reference.cats = {post_class: 1.0} if post_class else {}
    return Example(marked(NLP, predicted), reference)


def prf(scores, kind):
    return [scores[f"ade_{kind}_{key}"] for key in "prf"]


def test_counts_worked_out_by_hand():
    scores = score(
        [
            example("[rash] and [hives]", "[rash] and [hives]", "A"),  # 2 TP
            example("a [bad] dry mouth", "a bad [dry mouth]", "A"),  # adjacent: FP, FN
            example("[hair] loss , gas", "[hair loss] , [gas]", "A"),  # Par, FN
            example("no [rash] or [gas]", "no rash or gas", "N"),  # 2 FP
            example("[gas] ?", "gas ?", "S"),  # FP
            example("fine", "fine", "X"),
        ]
    )
    assert [scores[f"ade_{key}"] for key in ("tp", "partial", "fp", "fn")] == [2, 1, 4, 2]
    assert prf(scores, "relaxed") == pytest.approx([2.5 / 7, 2.5 / 5, 5 / 12])
    assert prf(scores, "strict") == pytest.approx([2 / 7, 2 / 5, 1 / 3])
    assert scores["ade_fp_per_class"] == {"A": 1, "X": 0, "N": 2, "S": 1}


def test_partial_matches_are_counted_by_prediction():
    one_for_two = score([example("[rash and hives]", "[rash] and [hives]")])
    two_for_one = score([example("[rash] and [hives]", "[rash and hives]")])
    assert (one_for_two["ade_partial"], one_for_two["ade_fn"]) == (1, 0)
    assert (two_for_one["ade_partial"], two_for_one["ade_fn"]) == (2, 0)


def test_gold_spans_may_overlap_or_cover_part_of_a_token():
    text = "back and hip aches #cipropain"
    marks = [Mark(0, 18, "ADE"), Mark(9, 18, "ADE"), Mark(25, 29, "ADE")]
    predicted = marked(NLP, "back and [hip aches] #[cipropain]")
    scores = score([Example(predicted, to_doc(GoldPost(text, "test", marks)))])
    assert [scores[f"ade_{key}"] for key in ("tp", "partial", "fp", "fn")] == [1, 1, 0, 0]


def test_unfiltered_scores_count_removed_events(rules):
    gold = marked(rules, "[rash] but no gas")
    scores = rules.evaluate([Example(marked(rules, "[rash] but no [gas]"), gold)])
    assert (scores["ade_relaxed_p"], scores["ade_unfiltered_p"]) == (1.0, 0.5)


def test_posts_without_event_labels_are_not_scored():
    unlabelled = [NLP.make_doc("rash"), to_doc(GoldPost("rash", "test").without("ADE"))]
    scores = score([Example(marked(NLP, "[rash]"), gold) for gold in unlabelled])
    assert prf(scores, "relaxed") == [None, None, None]


SPANS = st.sampled_from(["a b", "[a] b", "a [b]", "[a b]", "[a] [b]"])


@given(st.lists(st.tuples(SPANS, SPANS)))
def test_scores_lie_in_order_between_0_and_1(pairs):
    predicted, gold = (" ".join(["[a]", *(pair[i] for pair in pairs)]) for i in (0, 1))
    scores = score([example(predicted, gold)])
    assert scores["ade_strict_p"] <= scores["ade_relaxed_p"]
    assert all(0 <= value <= 1 for value in prf(scores, "relaxed") + prf(scores, "strict"))
    assert prf(score([example(gold, gold)]), "relaxed") == [1, 1, 1]
