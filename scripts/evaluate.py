import json
from pathlib import Path

from spacy.training import Corpus

import adescope
from adescope.cli import make_app, run

ROWS = {"relaxed": "Relaxed", "unfiltered": "Relaxed, no filter", "strict": "Strict"}

app = make_app()


@app.command()
def main(model: str, gold: Path, output: Path) -> None:
    """Score a pipeline on a .spacy file, as `spacy evaluate` does, and print the event scores."""
    if not gold.is_file():
        raise adescope.AdescopeError(f"There is no file {gold}.")
    nlp = adescope.load(model)
    scores = nlp.evaluate(Corpus(gold)(nlp))
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(json.dumps(scores, indent=2))
    print(f"{model} on {gold}\n{'':20}{'P':>7}{'R':>7}{'F1':>7}")
    for key, name in ROWS.items():
        values = (scores.get(f"ade_{key}_{measure}") for measure in "prf")
        print(f"{name:20}" + "".join("      -" if v is None else f"{100 * v:7.2f}" for v in values))
    per_class = "".join(f", {k} {n}" for k, n in (scores.get("ade_fp_per_class") or {}).items())
    print(f"False positives: {scores.get('ade_fp')}{per_class}")


if __name__ == "__main__":
    run(app)
