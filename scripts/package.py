import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from spacy.cli.package import package

from adescope.cli import make_app, run

app = make_app()


@app.command()
def main(model: Path, output: Path, name: str, version: str) -> None:
    """Build the pipeline's wheel with `spacy package`, and beside it adescope's, which it needs."""
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        package(
            model,
            Path(folder),
            name=name,
            version=version,
            create_sdist=False,
            create_wheel=True,
            silent=False,
        )
        for wheel in Path(folder).glob("*/dist/*.whl"):
            shutil.copy(wheel, output)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-q", "-o", output], check=True)
    print(f"Install with: pip install {output}/*.whl")


if __name__ == "__main__":
    run(app)
