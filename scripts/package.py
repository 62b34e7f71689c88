import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from adescope.cli import make_app, run

app = make_app()


@app.command()
def main(model: Path, output: Path, name: str, version: str) -> None:
    """Build the pipeline's wheel with `spacy package`, and beside it adescope's, which it needs."""
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        options = ["--name", name, "--version", version, "--build", "wheel"]
        for command in (["spacy", "package", model, folder, *options], ["build", "-o", folder]):
            if code := subprocess.call([sys.executable, "-m", *map(str, command)]):
                sys.exit(code)
        wheels = [str(shutil.copy(wheel, output)) for wheel in Path(folder).rglob("*.whl")]
    print("Install with: pip install", *wheels)


if __name__ == "__main__":
    run(app)
