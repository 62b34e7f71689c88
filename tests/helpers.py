import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
CASES = [
    json.loads(line)
    for line in (ROOT / "tests/assertion_cases.jsonl").read_text("utf-8").splitlines()
]


def marked(nlp, post, label="ADE"):
    """An unprocessed Doc whose entities are the [bracketed] words."""
    doc = nlp.make_doc(re.sub(r"[\[\]]", "", post))
    doc.ents = [
        doc.char_span(m.start() - 2 * i, m.end() - 2 * i - 2, label, alignment_mode="expand")
        for i, m in enumerate(re.finditer(r"\[.*?\]", post))
    ]
    return doc


def texts(spans):
    return [(span.text, span.label_) for span in spans]


def results(doc):
    """All that a pipeline wrote, in plain values."""
    groups = {"ents": doc.ents, **doc.spans}
    return {
        key: [(s.text, s.label_, s._.score, s._.cue and s._.cue.text) for s in spans]
        for key, spans in groups.items()
    }


def links(doc):
    spans = [*doc.ents, *doc.spans["ade_filtered"]]
    return [(span._.ingredient, span._.drugs, span._.concept, span._.code) for span in spans]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")


def python(*args, cwd=None, executable=sys.executable):
    done = subprocess.run([executable, *map(str, args)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
