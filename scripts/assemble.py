from pathlib import Path

from adescope.cli import make_app, run
from adescope.corpora.guard import assemble

app = make_app()


@app.command()
def main(converted: Path, train: str, dev: str, output: Path) -> None:
    """Join the corpora named in TRAIN and DEV (comma-separated), without leaks."""
    train_names, dev_names = (names.replace(",", " ").split() for names in (train, dev))
    for line in assemble(converted, train_names, dev_names, output):
        print(line)


if __name__ == "__main__":
    run(app)
