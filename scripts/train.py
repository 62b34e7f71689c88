from pathlib import Path
from typing import Any

from spacy.cli.train import train
from spacy.util import dot_to_dict, load_config

from adescope.cli import make_app, run
from adescope.gpu import gpu_settings

ENCODER = "paths.encoder"
ON_A_GPU = {
    ENCODER: "google-bert/bert-base-uncased",
    "training.optimizer.learn_rate.initial_rate": 5e-5,
}

app = make_app()


@app.command()
def main(
    config: Path,
    corpus: Path,
    output: Path,
    steps: int,
    gpu: int = -1,
    encoder: str = "auto",
    recipe: Path | None = None,
) -> None:
    """Run `spacy train`. On a GPU it uses mixed precision and a base-size encoder.

    A recipe is a partial config, whose settings replace those of CONFIG.
    """
    overrides: dict[str, Any] = {f"paths.{s}": str(corpus / f"{s}.spacy") for s in ("train", "dev")}
    overrides["training.max_steps"] = steps
    overrides["training.eval_frequency"] = max(steps // 5, 1)
    if gpu >= 0:
        overrides |= gpu_settings(gpu) | ON_A_GPU
    settings = load_config(config, overrides)
    if recipe:
        settings = settings.merge(load_config(recipe))
    if encoder != "auto":
        settings = settings.merge(dot_to_dict({ENCODER: encoder}))
    output.mkdir(parents=True, exist_ok=True)
    settings.to_disk(output / "config.cfg")
    train(output / "config.cfg", output, use_gpu=gpu)


if __name__ == "__main__":
    run(app)
