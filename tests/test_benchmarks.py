"""The tuning on dev, and the code behind the published figures, on the synthetic posts."""

import json

import numpy as np
import pytest
from spacy.tokens import DocBin

import adescope
from adescope.benchmarks import speed
from adescope.benchmarks.behaviour import by_kind
from adescope.corpora.gold import Dropped, to_doc
from adescope.corpora.guard import fingerprint
from adescope.corpora.synthetic import parse_markup, read_synthetic
from adescope.training.tuning import outcomes, predict, tune
from helpers import CASES, ROOT, python, write


@pytest.fixture(scope="module")
def behaviour():
    return list(read_synthetic(ROOT / "corpus/behaviour", Dropped()))


def test_no_test_post_is_a_training_post(behaviour):
    training = {fingerprint(post.text) for post in read_synthetic(ROOT / "corpus/posts", Dropped())}
    tests = [post.text for post in behaviour] + [case["text"] for case in CASES]
    assert not [text for text in tests if fingerprint(text) in training]


def test_each_kind_of_post_is_mostly_right(nlp):
    table = by_kind(nlp, ROOT / "corpus/behaviour", ROOT / "tests/assertion_cases.jsonl")
    right = {row["cells"]["Kind"]: row["figures"]["Checks right"] for row in table.rows}
    assert len(right) == 11
    assert min(right.values()) >= 0.65
    assert right["assertion_cases"] >= 0.94


def test_a_wrong_status_and_a_stray_report_are_faults(nlp, tmp_path):
    right = "zoloft gave me [insomnia](ADE:x)"
    wrong = ["zoloft gave me insomnia", f"<neg><c>so</c> {right}</neg>"]
    write(tmp_path, {"kind.txt": "\n".join([right, right, *wrong]), "cases.jsonl": ""})
    [row] = by_kind(nlp, tmp_path, tmp_path / "cases.jsonl").rows
    assert row["figures"] == {"Posts right": 0.5, "Checks right": 0.5}


def test_tuning_makes_scores_match_the_share_of_true_reports(behaviour, tmp_path):
    reports = [post.text for post in behaviour if any(m.label == "ADE" for m in post.entities)]
    true = [to_doc(post) for post in behaviour if post.text in reports[-80::2]]
    dev = true + [to_doc(parse_markup(text)) for text in reports[-79::2]]  # with no event marked
    nlp = adescope.load()
    chosen = tune(nlp, dev)
    nlp.to_disk(tmp_path)
    assert adescope.load(tmp_path).get_pipe("ade_filter").min_score == chosen["min_score"]
    examples = predict(adescope.load(tmp_path, min_score=0), dev)
    scores, truths = np.array([pair for example in examples for pair in outcomes(example)]).T
    assert scores.mean() == pytest.approx(truths.mean(), abs=0.05)
    assert scores.mean() < 0.7


def test_the_score_script_gives_intervals_and_a_plot(behaviour, tmp_path):
    docs = DocBin(docs=map(to_doc, behaviour[::4]), store_user_data=True)
    for corpus in ("snax", "smm4h2021", "cadec"):
        (tmp_path / corpus).mkdir()
        docs.to_disk(tmp_path / corpus / "test.spacy")
    python("scripts/score.py", "components/adescope/model", tmp_path, tmp_path / "s/open", cwd=ROOT)
    scores, _, curve = (
        [row["figures"] for row in rows]
        for rows in json.loads((tmp_path / "s/open.json").read_text()).values()
    )
    assert all(0 < row["low"] < row["f"] < row["high"] <= 1 for row in scores)
    assert [point["f"] for point in curve if point["default"]] == [scores[0]["f"]]
    assert curve[0]["r"] > curve[-1]["r"]
    assert (tmp_path / "s/trade_off.png").stat().st_size


def test_the_rules_are_timed_beside_negspacy():
    table = speed.rules({"Cases": [case["text"] for case in CASES]})
    assert [row["cells"]["Components"].count("_scope") for row in table.rows] == [1, 2]
