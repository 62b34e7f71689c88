"""A copy of the spaCy project with a tiny encoder, to run the real commands in."""

import shutil

import torch
from tokenizers import BertWordPieceTokenizer
from transformers import BertConfig, BertModel, BertTokenizer

from helpers import ROOT, python

FOLDERS = ["components", "configs", "scripts"]
FILES = ["project.yml", "setup.cfg", "pyproject.toml", "README.md", "LICENSE", "assets/README.md"]


def copy_project(folder, *extra_files):
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.egg-info"))
    for name in [*FILES, *extra_files]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)


def save_tiny_encoder(folder, lines):
    pieces = BertWordPieceTokenizer()
    pieces.train_from_iterator(lines, vocab_size=1500, show_progress=False)
    BertTokenizer(vocab=pieces.get_vocab()).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=1500, num_hidden_layers=1, **sizes)).save_pretrained(folder)


def run_project(folder, command, **variables):
    options = [part for name, value in variables.items() for part in (f"--vars.{name}", value)]
    return python("-m", "spacy", "project", "run", command, ".", *options, cwd=folder)
