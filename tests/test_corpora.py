"""Every row here is invented, in the format of its corpus."""

import json
import random
import zipfile
from collections import Counter

import openpyxl
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

from adescope import AdescopeError
from adescope.annotations import get_cue
from adescope.corpora.catalogue import convert, find_corpora
from adescope.corpora.gold import Dropped, GoldPost, to_doc
from adescope.corpora.guard import assemble
from adescope.corpora.silver import find_spans
from adescope.corpora.smm4h import read_snax
from adescope.corpora.synthetic import parse_markup, read_synthetic
from adescope.training.noise import make_noisy_corpus
from helpers import texts, write


def load(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


def converted(folder, name):
    """The report, and the documents of every split by their text."""
    report = convert(find_corpora(folder, folder)[name], folder / "out" / name)
    return report, {d.text: d for path in (folder / "out" / name).iterdir() for d in load(path)}


def jsonl(*rows):
    return "\n".join(map(json.dumps, rows))


def test_markup():
    doc = to_doc(
        parse_markup(
            "<spec><c>hope</c> [cipro](DRUG:x) <neg><c>won't</c> [itch](ADE:x>1)</neg></spec> "
            "<neg><c>no</c> [gas](ADE:x)</neg>, [gout](SYM) #[rash](ADE:x>1)day"
        )
    )
    assert doc.text == "hope cipro won't itch no gas, gout #rashday"
    assert texts(doc.ents) == [("cipro", "DRUG"), ("rash", "ADE")]
    assert texts(doc.spans["ade_filtered"]) == [("itch", "SPECULATED"), ("gas", "NEGATED")]
    scopes = [(scope.text, get_cue(scope).text) for scope in doc.spans["negation"]]
    assert scopes == [("won't itch", "won't"), ("no gas", "no")]
    causes = [(event.text, get_cue(event).text) for event in doc.spans["causes"]]
    assert causes == [("itch", "cipro"), ("rash", "cipro")]


@pytest.mark.parametrize(
    "line", ["<neg><c>no</c>", "a</neg>", "<neg>a</neg>", "[a](X)", "[a](ADE:x>1)", "<c>a</c>"]
)
def test_bad_markup_is_named_by_its_line(tmp_path, line):
    write(tmp_path, {"a.txt": f"fine\n\n{line}\n"})
    with pytest.raises(AdescopeError, match=r"a\.txt, line 3"):
        list(read_synthetic(tmp_path, Dropped()))


TAGS = [
    "<neg><c>no</c>",
    "</neg>",
    "<spec>",
    "</spec>",
    "<c>",
    "</c>",
    "[a b](ADE:x)",
    "[d](DRUG:x)",
    "[e](ADE:x>1,2)",
    "[",
    " ",
    "a",
]


@given(st.lists(st.sampled_from(TAGS) | st.text(max_size=2), max_size=8))
@settings(max_examples=500)
def test_markup_is_converted_or_refused(parts):
    try:
        post = parse_markup("".join(parts))
    except AdescopeError:
        return
    doc = to_doc(post)
    assert doc.text == post.text
    assert len(doc.ents) + len(doc.spans.get("ade_filtered", [])) == sum(
        "](" in part for part in parts
    )


def test_contrast_groups_stay_in_one_split(tmp_path):
    write(tmp_path, {"contrasts.txt": "".join(f"{i} a\n{i} b\n\n" for i in range(200))})
    splits = [post.split for post in read_synthetic(tmp_path, Dropped())]
    assert splits[::2] == splits[1::2]
    assert set(splits) == {"train", "dev"}


SMM4H = {
    "smm4h2020/task3_training.tsv": "header\n"
    '1\t22\t27\tADR\thives\tx\t"the ""mild"" one, so hives"\t1\tterm\t\t\r\n'
    "2\t0\t3\tADR\tgas\tx\twow gas again\t1\tterm\n"
    "2\t0\t3\tADR\tabsent\tx\twow gas again\t1\tterm\n"
    "3\t3\t7\tADR\trash\tx\tno rash here\t1\tterm\n",
    "smm4h2020/task3_validation.tsv": "header\n4\t0\t4\tADR\titch\tx\titch all day\t1\tterm\n",
    "smm4h2020/task2_en_training.tsv": 'header\n5\t0\t0\t"unclosed quote\n6\t0\t1\tunmarked\n',
    "smm4h2020/task2_en_validation.tsv": "header\n",
    "snax/train.id": "1_id\n2_id\n",
    "snax/A.id": "4_id\n",
    "snax/X.id": "",
    "snax/N.id": "3_id\n",
    "snax/S.id": "5_id\n99_id\n",
    "snax/neg_spec_samples.csv": "tweet_id,tweet\nN_2_id,wow no gas\nN_4_id,never an itch\n",
    "smm4h2021/task1/train/tweets.tsv": 'a\t"ugh, cramps"\nb\t@USER Itch, all DAY!\nc\tunmarked\n',
    "smm4h2021/task1/train/class.tsv": "a\tADE\nb\tnoADE\nc\tADE\n",
    "smm4h2021/task1/train/spans_norm.tsv": "a\tADE\t6\t12\tcramps\t1\n",
    "smm4h2021/task1/valid/tweets.tsv": "d\tfine\n",
    "smm4h2021/task1/valid/class.tsv": "d\tnoADE\n",
    "smm4h2021/task1/valid/spans_norm.tsv": "",
}


def test_snax(tmp_path):
    write(tmp_path, SMM4H)
    report, docs = converted(tmp_path, "snax")
    assert {text: ([e.text for e in doc.ents], *doc.cats) for text, doc in docs.items()} == {
        'the "mild" one, so hives': (["hives"], "A"),
        "wow gas again": (["gas"], "A"),
        "itch all day": (["itch"], "A"),
        "no rash here": ([], "N"),
        '"unclosed quote': ([], "S"),
        "wow no gas": ([], "N"),
        "never an itch": ([], "N"),
    }
    assert "1 spans whose words are not in the tweet; 1 ids without a tweet" in report


def test_tweets_with_an_unmarked_event_are_no_negatives(tmp_path):
    write(tmp_path, SMM4H)
    for name in ("smm4h2020", "smm4h2021"):
        report, docs = converted(tmp_path, name)
        assert "unmarked" not in docs
        assert "without a span" in report
    assert texts(docs["ugh, cramps"].ents) == [("cramps", "ADE")]


def test_the_guard(tmp_path):
    write(
        tmp_path, SMM4H | {"mine/dev.jsonl": jsonl({"text": "RT @x: UGH cramps http://t.example"})}
    )
    for name in ("snax", "smm4h2021", "mine"):
        converted(tmp_path, name)
    assert "never an itch" in [doc.text for doc in load(tmp_path / "out/snax/train.spacy")]
    report = list(assemble(tmp_path / "out", ["snax", "smm4h2021"], ["mine"], tmp_path))
    trained_on = {doc.text for doc in load(tmp_path / "train.spacy")}
    assert trained_on <= {'the "mild" one, so hives', "wow gas again", "wow no gas"}
    assert trained_on
    assert report[-1] == "train: 0 from smm4h2021, after removing 2 leaks"


def test_missing_corpora_name_their_publisher(tmp_path):
    with pytest.raises(AdescopeError, match="Get it from CSIRO"):
        list(assemble(tmp_path, ["cadec"], [], tmp_path))
    (tmp_path / "phee").mkdir()
    with pytest.raises(AdescopeError, match=r"train\.json is missing\. Get it from github"):
        converted(tmp_path, "phee")


def test_cadec(tmp_path):
    write(tmp_path, {"cadec/train.id": "A.1\n", "cadec/validation.id": "", "cadec/test.id": ""})
    with zipfile.ZipFile(tmp_path / "cadec/CADEC.v2.zip", "w") as archive:
        archive.writestr("cadec/text/A.1.txt", "Zorb: arm and leg pain\ngout")
        archive.writestr("cadec/meddra/A.1.ann", "TT2\t17 6 9;18 22\tarm pain\n")
        archive.writestr(
            "cadec/original/A.1.ann",
            "T1\tDrug 0 4\tZorb\nT2\tADR 6 9;18 22\tarm pain\n#1\tAnnotatorNotes T2\tnote\n"
            "T3\tADR 14 22\tleg pain\nT4\tDisease 23 27\tgout\n",
        )
    report, docs = converted(tmp_path, "cadec")
    [doc] = docs.values()
    assert texts(doc.ents) == [("Zorb", "DRUG"), ("arm and leg pain", "ADE")]
    assert texts(doc.spans["ade_overlapping"]) == [("leg pain", "ADE")]
    assert doc.ents[1].kb_id_ == "17"
    assert "1 gaps" in report


def test_psytar(tmp_path):
    sheets = {
        "Sentence_Labeling": [
            [1, 1, "zorb.1", 1, "Dry mouth and zaps.", 1, 1],
            [2, 1, "zorb.1", 2, "My hair fell out.", 1, None],
            [3, 1, "zorb.1", 3, "It helped.", None, None],
        ],
        "ADR_Identified": [[1, "zorb.1", 1, "", "dry mouth "], [2, "zorb.1", 2, "", "hair loss"]],
        "WD_Identified": [[1, "zorb.1", 1, "", "zaps"]],
    }
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in [["header"], *rows]:
            sheet.append(row)
    (tmp_path / "psytar").mkdir()
    book.save(tmp_path / "psytar/PsyTAR_dataset.xlsx")
    report, docs = converted(tmp_path, "psytar")
    events = {text: [event.text for event in doc.ents] for text, doc in docs.items()}
    assert events == {"Dry mouth and zaps.": ["Dry mouth", "zaps"], "It helped.": []}
    assert "1 sentences whose events are reworded" in report


def test_phee(tmp_path):
    def part(words, start):
        return {"text": [[words]], "start": [[start]]}

    events = [
        {"event_type": "Adverse_event", "Effect": part("rash", 11)}
        | {"Treatment": {"Drug": part("Zorb", 0)}},
        {"event_type": "Adverse_event", "Effect": part("gout", 21), "Negated": {"value": True}},
        {"event_type": "Adverse_event", "Effect": part("gout", 0)},
        {"event_type": "Potential_therapeutic_event", "Effect": part("gave", 5)},
    ]
    row = {"context": "Zorb gave: rash, not gout", "annotations": [{"events": events}]}
    write(tmp_path, {"phee/train.json": jsonl(row), "phee/dev.json": "", "phee/test.json": ""})
    report, docs = converted(tmp_path, "phee")
    [doc] = docs.values()
    assert texts(doc.ents) == [("Zorb", "DRUG"), ("rash", "ADE")]
    assert texts(doc.spans["ade_filtered"]) == [("gout", "NEGATED")]
    assert "1 spans with wrong offsets" in report


def test_bioscope(tmp_path):
    sentence = (
        '<sentence>It <xcope id="1"><cue type="speculation" ref="1">may</cue> <xcope id="2">'
        '<cue type="negation" ref="2">not</cue> bind</xcope></xcope> here.</sentence>'
    )
    xml = f"<A><Document><DocID>1</DocID>{sentence}</Document></A>"
    write(tmp_path, {"bioscope/abstracts.xml": xml, "bioscope/full_papers.xml": "<A/>"})
    doc = converted(tmp_path, "bioscope")[1]["It may not bind here."]
    scopes = [
        (s.text, get_cue(s).text) for s in [*doc.spans["speculation"], *doc.spans["negation"]]
    ]
    assert scopes == [("may not bind", "may"), ("not bind", "not")]
    assert [span.label_ for span in doc.spans["unlabelled"]] == ["ADE", "DRUG"]


def test_own_jsonl(tmp_path):
    row = {
        "text": "gas, no rash",
        "events": [{"start": 0, "end": 3}, {"start": 8, "end": 12, "status": "negated"}],
        "negation": [{"start": 5, "end": 12, "cue": {"start": 5, "end": 7}}],
    }
    write(tmp_path, {"mine/train.jsonl": jsonl(row, {"text": " "})})
    report, docs = converted(tmp_path, "mine")
    doc = docs["gas, no rash"]
    assert texts(doc.ents) == [("gas", "ADE")]
    assert {key: texts(spans) for key, spans in doc.spans.items()} == {
        "ade_filtered": [("rash", "NEGATED")],
        "negation": [("no rash", "NEGATION")],
        "unlabelled": [("gas, no rash", "DRUG")],
    }
    assert report == "1 train. Dropped: 1 empty posts."


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"words": "gas"}, "'text' is missing"),
        ({"text": "gas", "events": [{"start": 0, "end": 9}]}, "do not fit"),
        ({"text": "gas", "drugs": [{"start": 0, "end": 2, "text": "gas"}]}, "do not fit"),
        ({"text": "gas", "events": [{"start": 0, "end": 3, "status": "no"}]}, "'status' must be"),
    ],
)
def test_bad_own_jsonl(tmp_path, row, message):
    write(tmp_path, {"mine/posts.jsonl": jsonl({"text": "fine"}, row)})
    with pytest.raises(AdescopeError, match=f"line 2: .*{message}"):
        converted(tmp_path, "mine")


def test_noise_keeps_labels_on_their_words(nlp, tmp_path):
    lines = [f"[{drug}](DRUG:x) <neg><c>no</c> [gas](ADE:x)</neg> today" for drug in ("Ab", "Cd")]
    DocBin(docs=[to_doc(parse_markup(line)) for line in lines * 50]).to_disk(tmp_path / "a.spacy")
    random.seed(0)
    docs = [example.reference for example in make_noisy_corpus(tmp_path / "a.spacy", 1.0)(nlp)]
    assert len({doc.text for doc in docs}) > 4
    for doc in docs:
        assert doc.ents[0].text in ("Ab", "Cd", "ab", "cd")
        assert texts(doc.spans["ade_filtered"]) == [("gas", "NEGATED")]
        assert get_cue(doc.spans["negation"][0]).text == "no"


def test_corpora_are_weighted_named_and_joined_without_copies(tmp_path, nlp):
    report, plain = {"text": "gas again", "events": [{"start": 0, "end": 3}]}, {"text": "all well"}
    write(tmp_path, {"a/train.jsonl": jsonl(report, plain | {"events": []})})
    write(tmp_path, {"b/train.jsonl": jsonl(plain, report | {"text": "gas today"})})
    for name in "ab":
        converted(tmp_path, name)
    lines = list(assemble(tmp_path / "out", ["a", "b"], [], tmp_path))
    assert lines[-1] == "train: 1 from b, after removing 0 leaks and 1 copies"
    random.seed(0)
    read = make_noisy_corpus(tmp_path / "train.spacy", 0.0, {"a": [3, 0], "b": [40, 1]}, ["b"])
    docs = [example.reference for example in read(nlp)]
    counts = Counter(doc.text for doc in docs)
    assert counts.keys() == {"gas again", "gas today", "b gas today"}
    assert (counts["gas again"], counts.total()) == (3, 43)
    assert all(texts(doc.ents) == [("gas", "ADE")] for doc in docs)


def test_a_model_marks_the_spans_of_posts_known_to_hold_a_report(nlp):
    known = [("zoloft gave me insomnia", "A"), ("lunch time", "A"), ("cipro gave me hives", "X")]
    posts = [to_doc(GoldPost(text, "train", post_class=name)) for text, name in known]
    [doc] = find_spans(nlp, posts)
    assert texts(doc.ents) == [("insomnia", "ADE")]
    assert texts(doc.spans["unlabelled"]) == [(doc.text, "DRUG")]


def test_the_real_snax_test_set_has_the_papers_size(data):
    posts = [post for post in read_snax(data / "snax", Dropped()) if post.split == "test"]
    assert Counter(post.post_class for post in posts) == {"A": 200, "X": 194, "N": 73, "S": 73}
    assert sum(len(set(post.entities)) for post in posts) == 284
