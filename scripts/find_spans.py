from pathlib import Path

import adescope
from adescope.cli import make_app, run
from adescope.corpora.catalogue import read_split, write_train_split
from adescope.corpora.silver import find_spans
from adescope.loading import configure

FAINTEST = 0.1

app = make_app()


@app.command()
def main(model: str, converted: Path, name: str) -> None:
    """Mark the reports in a corpus's posts of class A, and save them as NAME_silver."""
    nlp, posts = adescope.load(model, min_score=0), read_split(converted, name, "train")
    configure(nlp, "ade_ner", threshold=FAINTEST)
    count = write_train_split(converted, f"{name}_silver", find_spans(nlp, posts))
    print(f"Found spans in {count} of {len(posts)} posts.")


if __name__ == "__main__":
    run(app)
