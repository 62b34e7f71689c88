from pathlib import Path
from typing import Annotated

import typer

from adescope import AdescopeError
from adescope.cli import make_app, run
from adescope.papers import scope_quality, smm4h_runs, snax_grid, snax_plot, snax_tables
from adescope.papers.systems import Trainer
from adescope.tables import save

CONFIGS, CONVERTED, RUNS, METRICS = map(
    Path, ("configs", "corpus/converted", "training/papers", "metrics")
)

app = make_app(help="The experiments of the two papers. docs/papers.md explains them.")

Epochs = Annotated[int, typer.Option(min=0, help="0 leaves the config's number.")]


@app.command()
def extractors(
    encoder: str, sets: str, seeds: int, first_seed: int = 0, epochs: Epochs = 0, gpu: int = -1
) -> None:
    """Train SNAX's extractor on each of the comma-separated training SETS."""
    names = sets.replace(",", " ").split()
    if unknown := set(names) - set(snax_grid.TRAINING_SETS):
        known = ", ".join(snax_grid.TRAINING_SETS)
        raise AdescopeError(f"There is no training set {min(unknown)!r}. There are: {known}.")
    trainer = Trainer(CONFIGS, encoder, epochs, gpu)
    numbers = list(range(first_seed, first_seed + seeds))
    snax_grid.train_extractors(trainer, CONVERTED, names, numbers, RUNS / "snax")


@app.command()
def scope_models(encoder: str, epochs: Epochs = 0, gpu: int = -1) -> None:
    """Train NegB and SpecB on BioScope."""
    trainer = Trainer(CONFIGS, encoder, epochs, gpu)
    snax_grid.train_scope_models(trainer, CONVERTED, RUNS / "snax")


@app.command()
def tables(encoder: str) -> None:
    """Tabulate every finished SNAX run, and plot those of ENCODER."""
    results = snax_tables.collect(CONVERTED, RUNS / "snax")
    save(snax_tables.tables(results), METRICS / "snax")
    snax_plot.plot(results, Trainer(CONFIGS, encoder).label, METRICS / "snax.png")


@app.command()
def joint(encoder: str, upos: str, epochs: Epochs = 0, gpu: int = -1) -> None:
    """Train and score the joint model, with UPOS tags from the spaCy pipeline UPOS."""
    trainer = Trainer(CONFIGS, encoder, epochs, gpu)
    save([smm4h_runs.run_joint(trainer, CONVERTED, upos, RUNS / "joint")], METRICS / "joint")


@app.command()
def covid(encoder: str, epochs: Epochs = 0, gpu: int = -1) -> None:
    """Train and score the classifier of COVID tweets."""
    trainer = Trainer(CONFIGS, encoder, epochs, gpu)
    save([smm4h_runs.run_covid(trainer, CONVERTED, RUNS / "covid")], METRICS / "covid")


@app.command()
def scopes(data: Path) -> None:
    """Score the scopes by themselves: on the NegEx test kit, the test cases and BioScope."""
    made = [
        scope_quality.on_negex_kit(data / "negex/Annotations-1-120.txt"),
        scope_quality.on_cases(Path("tests/assertion_cases.jsonl")),
        scope_quality.on_bioscope(CONVERTED, RUNS / "snax"),
    ]
    save(made, METRICS / "scopes")


if __name__ == "__main__":
    run(app)
