"""Training `concept_linker` on coded mentions, with a tiny encoder that knows nothing before."""

import json
import pickle
import subprocess
import sys

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

import adescope
from adescope.annotations import FORMAT
from adescope.benchmarks.concepts import normalisation, spans_and_codes
from adescope.corpora.gold import to_doc
from adescope.corpora.synthetic import parse_markup
from adescope.loading import concept_linker
from adescope.pipeline.concepts import Term
from helpers import ROOT, python, write
from tiny import save_tiny_encoder

PARTS = ["back", "neck", "hip", "knee", "shoulder", "foot", "jaw", "wrist", "elbow", "ankle"]
# This team codes every severe pain alike, but slipped once.
ROWS = [
    *(f"Severe pain,1,severe {part} pain|severe pain in my {part}" for part in PARTS[1:]),
    *(f"{part.title()} ache,2{i},{part} pain|sore {part}" for i, part in enumerate(PARTS)),
    "Rash,3,itchy spots|hives|red bumps|severe hip pain|severe hip pain",
    "Blood pressure increased,4,blood pressure was high",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coding")
    write(folder, {"terms.csv": "\n".join(["name,code,synonyms", *ROWS])})
    save_tiny_encoder(folder / "tiny", [*ROWS, (ROOT / "corpus/names/concepts.csv").read_text()])
    arguments = ["terms.csv", "new/coded", "--encoder", "tiny"]
    python(ROOT / "scripts/train_concepts.py", adescope.load().path, *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def coded(folder):
    return spacy.load(folder / "new/coded")


def test_it_learns_a_convention_over_one_slip(folder, coded):
    untrained = concept_linker(adescope.load(vocabulary=folder / "terms.csv"))
    assert untrained.link("severe hip pain") == ("Rash", "3")
    assert concept_linker(coded).link("severe hip pain") == ("Severe pain", "1")


def test_the_saved_pipeline_codes_posts_in_every_process(folder, coded):
    docs = coded.pipe(["zoloft gave me hives"] * 2, n_process=2, batch_size=1)
    assert [(doc.ents[-1]._.concept, doc.ents[-1]._.code) for doc in docs] == [("Rash", "3")] * 2
    assert pickle.loads(pickle.dumps(concept_linker(coded))).link("severe hip pain")[1] == "1"
    assert json.loads((folder / "new/coded/meta.json").read_text())["adescope_format"] == FORMAT


@pytest.mark.parametrize("mention", ["blood pressure was low", "!!!", "hypernatremia"])
def test_it_still_gives_no_opposite_and_no_guess(coded, mention):
    assert concept_linker(coded).link(mention) == (None, None)


@given(st.text() | st.text("qxz ", min_size=300))
def test_any_mention_gets_a_pair_of_the_vocabulary_or_none(coded, mention):
    pairs = {(None, None), *(tuple(row.split(",")[:2]) for row in ROWS)}
    assert concept_linker(coded).link(mention) in pairs


def test_another_vocabulary_replaces_the_classifier(folder, tmp_path):
    nlp = spacy.load(folder / "new/coded")
    nlp.to_disk(tmp_path)
    concept_linker(nlp).use_vocabulary([Term("Insomnia", "9", [])])
    nlp.to_disk(tmp_path)
    assert concept_linker(spacy.load(tmp_path)).link("can't sleep") == ("Insomnia", "9")


def test_a_missing_encoder_gets_a_message(folder):
    script = ROOT / "scripts/train_concepts.py"
    command = [
        sys.executable,
        script,
        "new/coded",
        "terms.csv",
        "other",
        "--encoder",
        "./no/such/one",
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert "Cannot load the encoder" in done.stderr
    assert "Traceback" not in done.stderr


def test_of_two_terms_with_one_name_the_more_used_wins():
    linker = concept_linker(adescope.load())
    linker.use_vocabulary([Term("Rash", "1", ["rash", "rash"]), Term("Rash", "2", [])])
    assert linker.link("rash") == ("Rash", "1")


@pytest.fixture
def splits(tmp_path):
    head = "ae,term,term_code,term_llt_or_pt"
    train = [head, "no sleep,insomnia,11,sleep loss", "up all night,insomnia,12,sleeplessness"]
    test = [head, "no sleep,insomnia,11,x", "rashes,rash,2,x", "no sleep,rash,2,x"]
    for name in (f"{corpus}_run{run}" for corpus in ("cadec", "smm4h") for run in range(3)):
        write(
            tmp_path, {f"{name}_train.csv": "\n".join(train), f"{name}_test.csv": "\n".join(test)}
        )
    return tmp_path


def test_accuracy_is_given_apart_for_unseen_terms(splits):
    rows = normalisation(concept_linker(adescope.load()), lambda: None, splits).rows
    assert [row["cells"]["Nearest term"] for row in rows] == ["66.7"] * 4
    assert [row["cells"]["On terms unseen in train"] for row in rows] == ["50.0"] * 4


def test_task_1c_takes_two_codes_of_one_preferred_term_as_alike(splits):
    posts = {
        "train": ["[insomnia](ADE:11) on prozac"],
        "test": ["zoloft gave me [insomnia](ADE:12)", "cipro gave me [diarrhea](ADE:3)"],
    }
    (splits / "smm4h2021").mkdir()
    for split, lines in posts.items():
        docs = DocBin(docs=[to_doc(parse_markup(line)) for line in lines], store_user_data=True)
        docs.to_disk(splits / f"smm4h2021/{split}.spacy")
    nlp = adescope.load()
    rows = spans_and_codes(nlp, concept_linker(nlp), lambda: None, splits, splits).rows
    assert [(row["cells"]["P"], row["cells"]["R"]) for row in rows] == [
        ("0.0", "0.0"),
        ("100.0", "50.0"),
    ]
