"""The bundled pipeline."""

import pickle
from collections import deque

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin
from spacy.training import Example

import adescope
from adescope.corpora.gold import Dropped, to_doc
from adescope.corpora.smm4h import read_snax_real
from adescope.files.events import extract
from adescope.files.records import Post
from adescope.loading import BUNDLED_MODEL, configure
from helpers import CASES, links, python, results, texts

POSTS = [case["text"] for case in CASES] + ["", " ", "\u200b"]


@pytest.fixture(scope="module")
def lenient():
    return adescope.load(min_score=0)


@pytest.mark.parametrize(
    ("post", "entities", "filtered"),
    [
        (
            "zoloft gave me insomnia but no nausea",
            [("zoloft", "DRUG"), ("insomnia", "ADE")],
            [("nausea", "NEGATED")],
        ),
        ("does lexapro cause hair loss?", [("lexapro", "DRUG")], [("hair loss", "SPECULATED")]),
        ("I can't sleep on prednisone", [("can't sleep", "ADE"), ("prednisone", "DRUG")], []),
        ("zoloft  gave me no  weight  gain", [("zoloft", "DRUG")], [("weight  gain", "NEGATED")]),
        ("picking up my metformin later", [("metformin", "DRUG")], []),
    ],
)
def test_reports_denials_and_questions(nlp, post, entities, filtered):
    doc = nlp(post)
    assert (texts(doc.ents), texts(doc.spans["ade_filtered"])) == (entities, filtered)


@pytest.mark.parametrize(
    "start",
    [
        "We drove up to the lake and had lunch there. " * 300,
        "and then we went out " * 500,
        "😩🙌🏽" * 2000,
        "https://x.example/" + "aZ9-" * 2000 + " ",
    ],
    ids=["sentences", "no punctuation", "emoji", "link"],
)
def test_events_at_the_far_end_are_found(nlp, start):
    assert texts(nlp(start + "zoloft gave me insomnia").ents)[-1] == ("insomnia", "ADE")


@pytest.mark.parametrize("post", ["https://t.co/a {}", "{} https://t.co/a"])
@pytest.mark.parametrize("report", ["cipro gave me a rash", "Lipitor is giving me headaches"])
def test_a_link_does_not_hide_a_report(nlp, post, report):
    assert [span.label_ for span in nlp(post.format(report)).ents] == ["DRUG", "ADE"]


def test_a_result_does_not_depend_on_the_batch(nlp):
    for doc, post in zip(nlp.pipe(POSTS), POSTS, strict=True):
        alone = nlp(post)
        assert (doc.tensor == alone.tensor).all()
        assert texts(doc.ents) == texts(alone.ents)


def test_a_live_stream_gets_each_answer_at_once(nlp):
    queue = deque(POSTS[:2])
    next(nlp.pipe(iter(queue.popleft, None), batch_size=1))
    assert len(queue) == 1


def test_a_fault_in_the_stream_loses_no_whole_batch(nlp):
    done = []
    with pytest.raises(IndexError):
        done.extend(nlp.pipe(iter(deque(POSTS[:40]).popleft, None), batch_size=20))
    assert len(done) == 40


def test_copies_give_the_same_results(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    stored = DocBin(docs=map(nlp, POSTS), store_user_data=True).to_bytes()
    expected = [(results(doc), links(doc)) for doc in map(nlp, POSTS)]
    for docs in (
        map(adescope.load(tmp_path), POSTS),
        map(pickle.loads(pickle.dumps(nlp)), POSTS),
        DocBin().from_bytes(stored).get_docs(nlp.vocab),
    ):
        assert [(results(doc), links(doc)) for doc in docs] == expected


@pytest.mark.parametrize(
    "post",
    [
        "ZOLOFT GAVE ME INSOMNIA & I DIDN'T GET NAUSEA",
        "zoloft gave me insomnia &amp; i didn’t get nausea",
        "zoloft gave me insomnia &#x26; i didn&#39;t get nausea",
        "😩zoloft gave me insomnia😩& i didn't get nausea!!!",
        "\u200bzoloft gave me in\u200bsomnia & i\u00a0didn't get nausea\u200b",
        "\0zoloft gave me insomnia & i didn't get nausea\ud83d",
    ],
)
def test_text_as_people_type_it(nlp, post):
    [record] = extract(nlp, [Post("1", post)])
    assert [(e["concept"], e["status"], e["drugs"]) for e in record["events"]] == [
        ("insomnia", "affirmed", ["sertraline"]),
        ("nausea", "negated", ["sertraline"]),
    ]


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_two_processes(start_method, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"""
import multiprocessing, adescope
if __name__ == "__main__":
    multiprocessing.set_start_method({start_method!r})
    posts = ["no nausea on zoloft", "no rash on cipro"] * 2
    for doc in adescope.load().pipe(posts, n_process=2, batch_size=1):
        [event] = doc.spans["ade_filtered"]
        print(event._.cue, event._.concept, *event._.drugs, event._.score > 0.5)
""")
    assert (
        python(script).splitlines()
        == ["no nausea sertraline True", "no rash ciprofloxacin True"] * 2
    )


@given(st.floats(0, 1))
def test_a_stricter_score_only_leaves_out_reports(lenient, least):
    post = "zoloft gave me insomnia, odd thoughts and a meh sort of week but no nausea"
    configure(lenient, "ade_filter", min_score=0.0)
    everything = results(lenient(post))
    configure(lenient, "ade_filter", min_score=least)
    kept = [span for span in everything["ents"] if span[1] == "DRUG" or span[2] >= least]
    assert results(lenient(post)) == everything | {"ents": kept}


def test_a_chosen_score_is_saved_with_the_pipeline(tmp_path):
    adescope.load(min_score=1).to_disk(tmp_path)
    assert texts(adescope.load(tmp_path)("zoloft gave me insomnia").ents) == [("zoloft", "DRUG")]


@given(st.lists(st.text(st.characters()) | st.sampled_from(["\ud83d", "\0", *POSTS]), max_size=4))
def test_offsets_index_any_text(nlp, pieces):
    text = "".join(pieces)
    [record] = extract(nlp, [Post("1", text)])
    assert record["text"] == text
    assert len(nlp(text).text) == len(text)
    for span in record["drugs"] + record["events"]:
        assert text[span["start"] : span["end"]] == span["text"] != ""


def test_heads_need_their_encoder(nlp):
    with pytest.raises(adescope.AdescopeError, match="Put onnx_encoder before them"):
        nlp("zoloft gave me insomnia", disable=["onnx_encoder"])


def test_drawing_shows_every_layer_and_keeps_markup_as_text(nlp):
    html = adescope.render(nlp("zoloft gave me insomnia but no nausea. <script>alert(1)</script>"))
    assert all(label in html for label in ("DRUG", "ADE", "NEGATED", "NEGATION"))
    assert "<script" not in html
    assert "&lt;" in html


def test_stays_under_30_mb():
    assert sum(path.stat().st_size for path in BUNDLED_MODEL.rglob("*")) < 30e6


def test_score_on_its_dev_set(nlp, data):
    gold = map(to_doc, read_snax_real(data / "snax", Dropped()))
    scores = nlp.evaluate([Example(nlp.make_doc(doc.text), doc) for doc in gold])
    assert scores["ade_relaxed_f"] > 0.5
