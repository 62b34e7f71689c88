import os
import sys
from pathlib import Path

import pytest
import spacy
from hypothesis import settings

from adescope import load
from adescope.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def nlp():
    return load()


@pytest.fixture(scope="session")
def rules():
    """The rule components on a blank pipeline."""
    nlp = spacy.blank("en")
    for name in ("negation_scope", "speculation_scope", "ade_filter"):
        nlp.add_pipe(name)
    return nlp


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora, which the project cannot ship."""
    folder = Path(os.environ.get("ADESCOPE_DATA", "assets")).resolve()
    if not all((folder / name).is_dir() for name in ("snax", "smm4h2020")):
        pytest.skip("set ADESCOPE_DATA to a folder that holds snax/ and smm4h2020/")
    return folder


@pytest.fixture
def adescope(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder with posts.csv, and gives its exit value and output."""
    monkeypatch.chdir(tmp_path)
    Path("posts.csv").write_text("id,text\n17,zoloft gave me insomnia but no nausea\n18,\n")

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["adescope", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr()

    return run
