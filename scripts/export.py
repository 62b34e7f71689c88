from pathlib import Path

import adescope
from adescope.cli import make_app, run
from adescope.corpora.catalogue import read_docs
from adescope.training.export import export
from adescope.training.linkers import add_linkers
from adescope.training.tuning import tune

app = make_app()


@app.command()
def main(trained: Path, corpus: Path, data: Path, output: Path, scout_posts: int = 0) -> None:
    """Save a trained pipeline with an int8 encoder, which needs no torch, and the two linkers."""
    original, products = adescope.load(trained), data / "drugs/Products.txt"
    if not products.is_file():
        print(f"There is no {products}, so ingredients come from the project's own names alone.")
    nlp = export(original, corpus / "train.spacy", scout_posts)
    if "ade_ner" in nlp.pipe_factories.values():
        print("Chosen on dev:", tune(nlp, read_docs(corpus / "dev.spacy")))
    add_linkers(nlp, original, corpus, products if products.is_file() else None)
    nlp.to_disk(output)
    print(f"Wrote {output}")


if __name__ == "__main__":
    run(app)
