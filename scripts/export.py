from pathlib import Path

import adescope
from adescope.cli import make_app, run
from adescope.training.export import export

app = make_app()


@app.command()
def main(trained: Path, output: Path) -> None:
    """Save a trained pipeline with an int8 ONNX Runtime encoder, which needs no torch."""
    export(adescope.load(trained)).to_disk(output)
    print(f"Wrote {output}")


if __name__ == "__main__":
    run(app)
