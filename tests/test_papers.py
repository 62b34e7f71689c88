"""Runs each paper's workflow with a tiny encoder, on invented rows in the corpora's formats."""

import json
import subprocess
import sys
import zipfile
from itertools import product

import numpy as np
import pytest
import spacy
from spacy.training import Example

from adescope.corpora.gold import GoldPost, Mark, to_doc
from adescope.papers.joint.scorer import score_smm4h
from helpers import write
from tiny import copy_project, run_project, save_tiny_encoder

DRUGS = ["zorb", "quil", "fenta", "morax", "plim", "dovo", "krin", "sulo"]
CODES = {"gas": "1", "hives": "2", "dry mouth": "3"}
PAIRS = list(product(DRUGS, CODES))
LEARNING_RATE = (
    '[paths]\nencoder = "tiny"\n[training]\n[training.optimizer]\n'
    "[training.optimizer.learn_rate]\ninitial_rate = 0.003\n"
)


def lines(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def report(drug, event, ending=""):
    text = f"{drug} gave me {event}{ending}"
    return text, text.index(event), text.index(event) + len(event)


def snax_files():
    reports = [report(*pair, ending) for ending in ("", " again") for pair in PAIRS]
    others = [f"{drug} is cheap" for drug in DRUGS]
    others += ["zorb never gave me gas", "quil maybe gave me hives", "plim is dear"]
    spans = [(i, a, b, "ADR", text[a:b], "x", text) for i, (text, a, b) in enumerate(reports)]
    samples = [
        (f"{name}_{i}_id", f"{drug} {cue} gave me {event}")
        for i, (drug, event) in enumerate(PAIRS)
        for name, cue in (("N", "never"), ("S", "maybe"))
    ]
    ids = {"train": [*range(4, 48), *range(100, 108)], "A": range(4)}
    ids |= {"N": [108], "S": [109], "X": [110]}
    return {
        "smm4h2020/task3_training.tsv": lines([["header"], *spans]),
        "smm4h2020/task3_validation.tsv": "header\n",
        "smm4h2020/task2_en_training.tsv": "header\n"
        + lines((i, 0, 0, text) for i, text in enumerate(others, 100)),
        "smm4h2020/task2_en_validation.tsv": "header\n",
        "snax/neg_spec_samples.csv": lines([("tweet_id", "tweet"), *samples], ","),
        **{f"snax/{name}.id": lines([f"{i}_id"] for i in ids[name]) for name in ids},
    }


def bioscope_files():
    documents = "".join(
        f'<Document><DocID>{i}</DocID><sentence>{drug} <xcope id="1"><cue type="{kind}" ref="1">'
        f"{cue}</cue> gave me {event}</xcope></sentence>"
        f"<sentence>{drug} gave me {event}</sentence></Document>"
        for i, ((drug, event), (kind, cue)) in enumerate(
            product(PAIRS, [("negation", "never"), ("speculation", "maybe")])
        )
    )
    return {"bioscope/abstracts.xml": f"<A>{documents}</A>", "bioscope/full_papers.xml": "<A/>"}


def smm4h2021_files():
    files = {}
    for split, pairs in (("train", PAIRS[3:]), ("valid", PAIRS[:3])):
        reports = [report(*pair) for pair in pairs]
        others = [f"{drug} is cheap {n}" for n, (drug, _) in enumerate(pairs)]
        tweets = [*((text, "ADE") for text, *_ in reports), *((text, "noADE") for text in others)]
        spans = [(i, "ADE", a, b, t[a:b], CODES[t[a:b]]) for i, (t, a, b) in enumerate(reports)]
        folder = f"smm4h2021/task1/{split}"
        files[f"{folder}/tweets.tsv"] = lines((i, text) for i, (text, _) in enumerate(tweets))
        files[f"{folder}/class.tsv"] = lines((i, name) for i, (_, name) in enumerate(tweets))
        files[f"{folder}/spans_norm.tsv"] = lines(spans)
        covid = [
            (0, f"{opening} {event} {drug}", label)
            for drug, event in pairs
            for opening, label in (("i have", "Self"), ("mum has", "Other"), ("study on", "News"))
        ]
        files[f"smm4h2021/task6/{split}.tsv"] = lines([("tweet_id", "tweet", "label"), *covid])
    return files


def save_upos_tagger(folder):
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{}]], {"POS": "NOUN"})
    ruler.add([[{"LOWER": "gave"}]], {"POS": "VERB"})
    nlp.to_disk(folder)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers")
    copy_project(folder, "tests/assertion_cases.jsonl")
    files = snax_files() | bioscope_files() | smm4h2021_files()
    files |= {"cadec/train.id": "A.1\n", "cadec/validation.id": "", "cadec/test.id": ""}
    files["negex/Annotations-1-120.txt"] = (
        "header\n1\tchest  ache\tDenies CHEST ACHE.\tNegated\n2\tgout\tHas GOUT.\tAffirmed\n"
    )
    write(folder / "assets", files)
    write(folder, {"corpus/posts/none.txt": "", "configs/encoders/tiny.cfg": LEARNING_RATE})
    with zipfile.ZipFile(folder / "assets/cadec/CADEC.v2.zip", "w") as archive:
        archive.writestr("cadec/text/A.1.txt", "It works.\nBad cramps.\n")
        archive.writestr("cadec/original/A.1.ann", "T1\tADR 14 20\tcramps\n")
        archive.writestr("cadec/meddra/A.1.ann", "TT1\t4 + 5 14 20\tcramps\n")
    save_tiny_encoder(folder / "tiny", "".join(files.values()).splitlines())
    save_upos_tagger(folder / "upos")
    return folder


def results(project, name):
    tables = json.loads((project / f"metrics/{name}.json").read_text())
    return [row for rows in tables.values() for row in rows]


SNAX = {"paper_encoder": "tiny", "scope_encoder": "tiny", "epochs": 25, "seeds": 2}


@pytest.fixture(scope="module")
def snax(project):
    run_project(project, "snax", sets="A+X,N+S,augment", **SNAX)
    rows = results(project, "snax")
    return {(row["cells"]["Encoder"], row["cells"]["System"]): row for row in rows}


def test_snax_tables_show_what_each_strategy_removes(project, snax):
    def false_positives(system):
        means = snax["tiny", system]["figures"]["mean"]
        assert means["R"] == 100
        return means["N"], means["S"]

    assert false_positives("A+X") == (1, 1)
    assert false_positives("A+X, NegEx") == false_positives("A+X, NegB") == (0, 1)
    assert false_positives("A+X, SpecEx") == false_positives("A+X, SpecB") == (1, 0)
    assert false_positives("A+X, NegB°SpecB") == false_positives("N+S") == (0, 0)
    assert snax["tiny", "augment"]["cells"]["Seeds"] == "2"
    paper = snax["endr-bert", "N+S"]
    assert (paper["cells"]["Seeds"], paper["figures"]["published"]["F1"]) == ("not run", 64.83)
    assert (project / "metrics/snax.png").read_bytes().startswith(b"\x89PNG")


def test_the_grid_resumes_with_the_unfinished_run(project, snax):
    (project / "training/papers/snax/extractors/tiny/N+S/1/predictions.spacy").unlink()
    output = run_project(project, "train_extractors", sets="A+X,N+S", **SNAX)
    assert output.count("is trained already") == 3
    assert output.count("Training training") == 1


def test_scope_quality(project, snax):
    run_project(project, "score_scopes")
    rows = [list(row["cells"].values()) for row in results(project, "scopes")]
    assert ["adescope's rules", "100.0", "100.0", "100.0"] in rows
    assert ["adescope's rules", "16 of 16", "13 of 13", "24 of 24"] in rows
    assert ["negation", "Learnt on BioScope (negb)", "100.0", "100.0"] in rows


@pytest.fixture(scope="module")
def joint(project):
    run_project(project, "joint", paper_encoder="tiny", epochs=40, upos=project / "upos")
    return spacy.load(project / "training/papers/joint/tiny/Full/model")


def test_the_joint_model_learns_classes_spans_and_codes(project, joint):
    full = results(project, "joint")[2]["figures"]
    assert full["class_f"] == full["span_exact_f"] == full["code_overlap_f"] == 1
    doc, odd, empty = joint.pipe(["quil gave me dry mouth", "✨ gave", ""])
    assert (doc.ents[0].text, doc.ents[0].kb_id_) == ("dry mouth", "3")
    assert (odd[1].pos_, doc.cats["A"] > 0.5, empty.ents) == ("VERB", True, ())
    tagger = joint.get_pipe("joint_tagger")
    assert tagger.tag_labels == ("1", "2", "3", "4")
    [alphabet] = (n.attrs["characters"] for n in tagger.model.walk() if n.name == "characters")
    assert "e" in alphabet
    assert "B" not in alphabet


def test_joint_decoding(joint):
    tags = ["O", "B1", "I1", "B2", "I2", "B3", "I3", "B4", "I4"]
    doc = joint.make_doc("a b c d e f g")
    best = [tags.index(tag) for tag in ["I1", "I1", "B1", "I1", "I2", "O", "I2"]]
    joint.get_pipe("joint_tagger").set_annotations([doc], [np.eye(len(tags))[best]])
    spans = [(event.text, event.kb_id_) for event in doc.ents]
    assert spans == [("a b", "1"), ("c d", "1"), ("e", "2"), ("g", "2")]


def test_smm4h_measures():
    def doc(post_class, *marks):
        events = [Mark(start, end, "ADE", code=code) for start, end, code in marks]
        return to_doc(GoldPost("aa bb cc dd", "test", events, post_class=post_class))

    gold = doc("A", (0, 5, "1"), (6, 8, "2"))
    predicted = doc("A", (0, 2, "1"), (3, 5, "1"), (6, 8, "9"), (9, 11, "2"))
    scores = score_smm4h([Example(predicted, gold), Example(doc("A"), doc("X"))])
    names = ["class", "span_exact", "span_overlap", "code_overlap"]
    expected = [(1 / 2, 1), (1 / 4, 1 / 2), (2 / 4, 1), (1 / 4, 1 / 2)]
    assert [(scores[f"{name}_p"], scores[f"{name}_r"]) for name in names] == expected


def test_covid(project):
    run_project(project, "covid", paper_encoder="tiny", epochs=15)
    ours, paper = results(project, "covid")
    assert (ours["cells"]["Micro F1"], paper["cells"]["Micro F1"]) == ("100.0", "98.6")


def test_a_missing_corpus_names_its_publisher(tmp_path):
    copy_project(tmp_path)
    command = [sys.executable, "-m", "spacy", "project", "run", "train_extractors"]
    (tmp_path / "corpus/converted").mkdir(parents=True)
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode != 0
    assert "Get it from github.com/AilabUdineGit/SNAX" in done.stderr
    assert "Traceback" not in done.stderr
