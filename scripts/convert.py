from pathlib import Path

from adescope.cli import make_app, run
from adescope.corpora.catalogue import convert, find_corpora

app = make_app()


@app.command()
def main(posts: Path, data: Path, output: Path) -> None:
    """Convert the synthetic posts, and every corpus in the data folder, to OUTPUT/NAME/."""
    corpora = find_corpora(posts, data)
    for name, corpus in corpora.items():
        print(f"{name}: {convert(corpus, output / name)}", flush=True)


if __name__ == "__main__":
    run(app)
