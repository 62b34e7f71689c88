from pathlib import Path

import adescope
from adescope.benchmarks.attribution import attribution
from adescope.benchmarks.concepts import normalisation, spans_and_codes
from adescope.cli import make_app, run
from adescope.corpora.catalogue import read_split
from adescope.corpora.gold import Dropped, to_doc
from adescope.corpora.synthetic import read_synthetic
from adescope.loading import concept_linker
from adescope.tables import save
from adescope.training.concept_classifier import ENCODER, ClassifierTrainer

HELD_OUT = Path("corpus/held_out")

app = make_app()


@app.command()
def main(model: str, converted: Path, data: Path, output: Path, encoder: str = ENCODER) -> None:
    """Score an exported pipeline's attribution, concepts and codes."""
    nlp = adescope.load(model)
    linker, splits = concept_linker(nlp), data / "normalisation"
    held_out = {
        "Synthetic posts, dev": read_split(converted, "posts", "dev"),
        "Synthetic posts, held out": [to_doc(p) for p in read_synthetic(HELD_OUT, Dropped())],
        "PHEE, test": read_split(converted, "phee", "test"),
    }
    train = ClassifierTrainer(linker, encoder).train
    tables = [
        attribution(nlp, held_out),
        normalisation(linker, train, splits),
        spans_and_codes(nlp, linker, train, converted, splits),
    ]
    save(tables, output)


if __name__ == "__main__":
    run(app)
