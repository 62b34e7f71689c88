"""Trains a tiny pipeline with the real `spacy project` commands, in a copy of the project."""

import json
import os
import shutil
import subprocess
import sys
import venv
from itertools import product

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import DocBin

from adescope import AdescopeError
from helpers import ROOT, python, texts, write
from tiny import copy_project, run_project, save_tiny_encoder

POST = "zoloft gave me insomnia but no nausea"
DRUGS = {"zoloft": "sertraline", "lexapro": "escitalopram", "cipro": "ciprofloxacin"}
EVENTS = ["insomnia", "nausea", "weight gain", "dry mouth", "acne", "back pain"]
FRAMES = [
    "{drug} gave me {event}",
    "<neg><c>no</c> {event} on {drug}</neg>",
    "<spec><c>does</c> {drug} cause {event}</spec>",
    "{drug} gave me {event} but <neg><c>no</c> [gas](ADE:flatulence>1)</neg>",
    "{drug} gave me {event}, [prozac](DRUG:fluoxetine) helped",
    "picking up my {drug}",
]
POSTS = [
    frame.format(drug=f"[{drug}](DRUG:{DRUGS[drug]})", event=f"[{event}](ADE:{event}>1)") + ending
    for frame, drug, event, ending in product(FRAMES, DRUGS, EVENTS, ["", " today", " lol", " ok"])
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a project")
    copy_project(folder, "corpus/names/drugs.csv", "corpus/names/concepts.csv")
    (folder / "my data/mine").mkdir(parents=True)
    row = {"text": "zorblax gave me gas", "events": [{"start": 16, "end": 19}]}
    (folder / "my data/mine/train.jsonl").write_text(json.dumps(row))
    write(folder, {"corpus/posts/simple.txt": "\n".join(POSTS)})
    save_tiny_encoder(folder / "tiny", POSTS)
    config = folder / "configs/adescope.cfg"  # the tiny encoder is not pretrained
    config.write_text(config.read_text().replace("initial_rate = 0.0002", "initial_rate = 0.003"))
    settings = {"encoder": "tiny", "steps": 200, "scout_posts": 8000}
    run_project(folder, "all", data="my data", train="posts,mine", **settings)
    return folder


@pytest.fixture(scope="module")
def torch_nlp(project):
    return spacy.load(project / "training/model-best")


def test_it_learns_and_spacy_evaluate_uses_our_scorer(project):
    command = "-m spacy evaluate training/model-int8 corpus/dev.spacy -o scores.json"
    python(*command.split(), cwd=project)
    scores, int8, original = (
        json.loads((project / name).read_text())
        for name in ("scores.json", "metrics/int8.json", "metrics/torch.json")
    )
    assert scores["ade_relaxed_f"] == pytest.approx(int8["ade_relaxed_f"])
    assert original["ade_relaxed_f"] > 0.8
    meta = json.loads((project / "training/model-best/meta.json").read_text())
    assert meta["performance"]["ade_relaxed_f"] == pytest.approx(
        original["ade_relaxed_f"], abs=0.01
    )


def test_int8_is_held_to_the_torch_pipeline(project, torch_nlp):
    everything = {"onnx_encoder": {"skip_below": 0.0}, "ade_filter": {"min_score": 0.0}}
    int8_nlp = spacy.load(project / "training/model-int8", config={"components": everything})
    posts = [
        d.text for d in DocBin().from_disk(project / "corpus/dev.spacy").get_docs(int8_nlp.vocab)
    ]
    awkward = [" ".join(posts), "and so on " * 300, "😩🙌🏽" * 400 + POST, "a  b\n\n&amp; \u200b c"]
    pairs = list(zip(torch_nlp.pipe(posts + awkward), int8_nlp.pipe(posts + awkward), strict=True))
    listener = torch_nlp.get_pipe("ade_ner").model.get_ref("tok2vec")
    for original, exported in pairs:
        [vectors] = listener.predict([original])
        error = np.linalg.norm(vectors - exported.tensor, axis=1)
        assert (error <= 0.1 * np.linalg.norm(vectors, axis=1)).all()

    def found(doc):
        return texts(doc.ents), {key: texts(spans) for key, spans in doc.spans.items()}

    assert any(doc.ents and len(doc.spans["negation"]) for doc, _ in pairs)
    assert np.mean([found(a) == found(b) for a, b in pairs[: len(posts)]]) > 0.85


def test_the_scout_learns_to_tag_drugs(project):
    only_the_scout = {"components.onnx_encoder.skip_below": 2.0}
    nlp = spacy.load(project / "training/model-int8", config=only_the_scout)
    for drug in DRUGS:
        assert (drug, "DRUG") in texts(nlp(f"picking up my {drug} today").ents)


def test_a_recipe_goes_on_from_a_trained_model_and_an_export_needs_no_scout(project):
    shutil.copytree(project / "training/model-best", project / "training/research/model-best")
    recipe = ["--recipe", "configs/recipes/research_silver.cfg", "--encoder", "tiny"]
    python("scripts/train.py", "configs/adescope.cfg", "corpus", "other", 2, *recipe, cwd=project)
    config = spacy.util.load_config(project / "other/model-best/config.cfg")
    assert config["corpora"]["train"]["weights"]["snax"] == [1.5, 1]
    python("scripts/export.py", "other/model-best", "corpus", "assets", "plain", cwd=project)
    assert not (project / "plain/onnx_encoder/scout.onnx").exists()
    assert texts(spacy.load(project / "plain")("cipro gave me acne").ents)[-1] == ("acne", "ADE")


def test_the_export_holds_no_training_word_and_no_local_path(project):
    for path in (project / "training/model-int8").rglob("*"):
        if path.is_file():
            for private in ("zorblax", str(project), sys.prefix + os.sep):
                assert private.encode() not in path.read_bytes(), path


def test_heads_need_the_transformer_before_them(torch_nlp):
    with pytest.raises(AdescopeError, match="Put the transformer component before it"):
        torch_nlp(POST, disable=["transformer"])
    assert [len(doc) for doc in torch_nlp.pipe(["", POST, ""])] == [0, 7, 0]


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_a_missing_gpu_gets_a_message(project):
    command = [sys.executable, "-m", "spacy", "project", "run", "train", ".", "--vars.gpu", "0"]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert done.returncode != 0
    assert "No GPU is usable" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_wheels_work_in_a_clean_environment_without_torch_or_network(project, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    clean = {"executable": tmp_path / "env/bin/python", "cwd": tmp_path}
    python("-m", "pip", "install", "--no-compile", *project.glob("packages/*.whl"), **clean)
    script = f"""
import importlib.util, sys

def refuse_sockets(event, args):
    assert event not in ("socket.connect", "socket.getaddrinfo"), args

sys.addaudithook(refuse_sockets)
assert importlib.util.find_spec("torch") is None
import spacy
print(*spacy.load("en_adescope")({POST!r}).spans)
import adescope
print(*adescope.load()({POST!r}).ents)
"""
    assert python("-c", script, **clean) == "negation speculation ade_filtered\nzoloft insomnia\n"
    example = ROOT / "examples/posts.csv"
    python("env/bin/adescope", "extract", example, "-o", "events.jsonl", **clean)
    assert len((tmp_path / "events.jsonl").read_text().splitlines()) == 54
