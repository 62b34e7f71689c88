from pathlib import Path
from typing import Any

import adescope
from adescope.benchmarks import links
from adescope.cli import make_app, run
from adescope.corpora.catalogue import read_split
from adescope.corpora.gold import Dropped, to_doc
from adescope.corpora.synthetic import read_synthetic
from adescope.tables import save

HELD_OUT = Path("corpus/held_out")

app = make_app()


@app.command()
def main(model: str, converted: Path, data: Path, output: Path) -> None:
    """Score an exported pipeline's attribution, concepts and codes."""
    nlp = adescope.load(model)
    linker: Any = nlp.get_pipe("concept_linker")
    held_out = {
        "Synthetic posts, dev": read_split(converted, "posts", "dev"),
        "Synthetic posts, held out": [to_doc(p) for p in read_synthetic(HELD_OUT, Dropped())],
        "PHEE, test": read_split(converted, "phee", "test"),
    }
    tables = [
        links.attribution(nlp, held_out),
        links.normalisation(linker, data / "normalisation"),
        links.spans_and_codes(nlp, linker, converted),
    ]
    save(tables, output)


if __name__ == "__main__":
    run(app)
