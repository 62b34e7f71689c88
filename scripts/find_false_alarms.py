from pathlib import Path

import adescope
from adescope.cli import make_app, run
from adescope.corpora.catalogue import read_split, write_train_split
from adescope.corpora.silver import find_false_alarms

app = make_app()


@app.command()
def main(model: str, converted: Path, names: list[str]) -> None:
    """Save each corpus's training posts in which the model wrongly finds a report, as NAME_hard."""
    nlp = adescope.load(model, min_score=0)
    for name in names:
        posts = read_split(converted, name, "train")
        count = write_train_split(converted, f"{name}_hard", find_false_alarms(nlp, posts))
        print(f"{name}: false alarms in {count} of {len(posts)} posts.")


if __name__ == "__main__":
    run(app)
