"""The examples in the docs. Those of `spacy project` are run by the tests that train models."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from helpers import ROOT, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>>" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_the_python_examples_run(page):
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted
    assert not failed


def test_the_commands_run(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples/posts.csv", tmp_path)
    release = {"pt.asc": "1$Sleep lacking$\n", "llt.asc": "2$Insomnia$1$$$$$$$Y$$\n"}
    write(tmp_path / "meddra/MedAscii", release)
    write(tmp_path, {"terms.csv": "name\nInsomnia\n"})
    book = openpyxl.Workbook()
    book.active.append(["text", "date", "author"])
    book.active.append(["zoloft gave me insomnia", "today", "someone"])
    book.save(tmp_path / "export.xlsx")
    manual = "\n".join(page.read_text("utf-8") for page in PAGES)
    commands = re.findall(
        r"(?:^|(?<=\.venv/bin/))(?:echo .*\| )?adescope [etr]\w+ [^&\n]*", manual, re.M
    )
    assert len(commands) >= 10
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "HOME": str(tmp_path)}
    subprocess.run(["sh", "-ec", "\n".join(commands)], cwd=tmp_path, env=environment, check=True)
    for name in ("report.html", "pairs.csv", "events.xlsx", "post.html"):
        assert (tmp_path / name).stat().st_size
