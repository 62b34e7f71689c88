from pathlib import Path

from adescope.cli import make_app, run
from adescope.corpora.augment import augment

app = make_app()


@app.command()
def main(converted: Path, names: str) -> None:
    """Write denied and speculated variants of each corpus in NAMES, as NAME_augmented."""
    for name in names.replace(",", " ").split():
        print(augment(converted, name))


if __name__ == "__main__":
    run(app)
