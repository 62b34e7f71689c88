from pathlib import Path
from typing import Any

from spacy.cli.train import train

from adescope.cli import make_app, run
from adescope.training.speed import gpu_settings

ENCODER = "paths.encoder"
ON_A_GPU = {
    ENCODER: "google-bert/bert-base-uncased",
    "training.optimizer.learn_rate.initial_rate": 5e-5,
}

app = make_app()


@app.command()
def main(
    config: Path, corpus: Path, output: Path, steps: int, gpu: int = -1, encoder: str = "auto"
) -> None:
    """Run `spacy train`. On a GPU it uses mixed precision and a base-size encoder."""
    overrides: dict[str, Any] = {f"paths.{s}": str(corpus / f"{s}.spacy") for s in ("train", "dev")}
    overrides["training.max_steps"] = steps
    overrides["training.eval_frequency"] = max(steps // 5, 1)
    if gpu >= 0:
        overrides |= gpu_settings(gpu) | ON_A_GPU
    if encoder != "auto":
        overrides[ENCODER] = encoder
    train(config, output, use_gpu=gpu, overrides=overrides)


if __name__ == "__main__":
    run(app)
