import json
from pathlib import Path

import adescope
from adescope.benchmarks.accuracy import held_out_scores, trade_off
from adescope.benchmarks.behaviour import by_kind
from adescope.benchmarks.plot import plot_trade_off
from adescope.cli import make_app, run
from adescope.tables import save

BEHAVIOUR, CASES = Path("corpus/behaviour"), Path("tests/assertion_cases.jsonl")

app = make_app()


@app.command()
def main(model: str, converted: Path, output: Path) -> None:
    """Score an exported pipeline on the test sets, and plot all models in OUTPUT's folder."""
    nlp = adescope.load(model)
    curve = trade_off(nlp, converted, "snax", "test")
    save([held_out_scores(nlp, converted), by_kind(nlp, BEHAVIOUR, CASES), curve], output)
    curves = {
        path.stem: [row["figures"] for row in json.loads(path.read_text())[curve.title]]
        for path in sorted(output.parent.glob("*.json"))
    }
    plot_trade_off(curves, output.with_name("trade_off.png"))


if __name__ == "__main__":
    run(app)
