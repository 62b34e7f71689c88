from pathlib import Path

import adescope
from adescope.cli import make_app, run
from adescope.corpora.catalogue import read_docs
from adescope.training.export import export
from adescope.training.linkers import add_linkers
from adescope.training.tuning import can_tune, tune

app = make_app()


@app.command()
def main(
    trained: Path,
    corpus: Path,
    data: Path,
    output: Path,
    scout_posts: int = 0,
    sets: Path | None = None,
) -> None:
    """Save a trained pipeline with an int8 encoder, which needs no torch, and the two linkers.

    SETS is the folder of its train.spacy and dev.spacy, if that is not CORPUS.
    """
    sets = sets or corpus
    original, products = adescope.load(trained), data / "drugs/Products.txt"
    if not products.is_file():
        print(f"There is no {products}, so ingredients come from the project's own names alone.")
    nlp = export(original, sets / "train.spacy", scout_posts)
    if can_tune(nlp):
        print("Chosen on dev:", tune(nlp, read_docs(sets / "dev.spacy")))
    add_linkers(nlp, original, corpus, products if products.is_file() else None)
    nlp.to_disk(output)
    print(f"Wrote {output}")


if __name__ == "__main__":
    run(app)
